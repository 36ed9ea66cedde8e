// Colours the tokens of machine code, SPIR-V text and WGSL. Each group's name is a CSS class.
import { element } from "./element.ts";

export type Language = keyof typeof GRAMMARS;

const NUMBER = /-?\b(?:0x[\da-f]+|\d+(?:\.\d*)?(?:e[+-]?\d+)?)[fhiu]?\b/.source;

const GRAMMARS = {
  machine: grammar({
    comment: /;.*/.source,
    keyword:
      /^s_(?:c?branch|endpgm|setpc|swappc)\w*|\b(?:BR[AKX]|CAL|CONT|EXIT|KIL|P?RET|PBK|PCNT|SSY|SYNC)\b/
        .source,
    operation: /(?<=^(?:@!?P\w )?)[a-zA-Z][\w.]*/.source,
    name: /\b[sv](?:\d+\b|\[\d+:\d+\])|\bR(?:\d+|Z)\b/.source,
    type: /\b(?:exec|vcc|scc|m0|null|attr\d+|mrt\w|pos\d|param\d+)(?:_lo|_hi)?\b|@?!?\b(?:P[0-6T]|CC|SR_[\w.]+)\b/
      .source,
    number: NUMBER,
  }),
  spirv: grammar({
    comment: /;.*/.source,
    type: /\bOpType\w+/.source,
    keyword: /\bOp(?:Label|Branch\w*|Switch|\w+Merge|Return\w*|Function\w*|Kill)\b/.source,
    operation: /\bOp\w+/.source,
    name: /%\w+/.source,
    number: `"[^"\n]*"|${NUMBER}`,
  }),
  wgsl: grammar({
    comment: /\/\/.*/.source,
    keyword:
      /\b(?:break|case|const|continu(?:e|ing)|default|discard|else|enable|fn|for|if|let|loop|return|struct|switch|var|while)\b/
        .source,
    type: /\b(?:[fiu](?:16|32)|bool|vec\d\w?|mat\dx\d|array|atomic|ptr|sampler\w*|texture_\w+)\b/
      .source,
    name: /@\w+/.source,
    operation: /\b(?:bitcast|[a-zA-Z_]\w*(?=\())/.source,
    number: `\\b(?:true|false)\\b|${NUMBER}`,
  }),
};

function grammar(tokens: Record<string, string>): RegExp {
  const groups = Object.entries(tokens).map(([name, pattern]) => `(?<${name}>${pattern})`);
  return new RegExp(groups.join("|"), "gm");
}

export function highlight(text: string, language: Language): DocumentFragment {
  const fragment = new DocumentFragment();
  let end = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(GRAMMARS[language])) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    fragment.append(text.slice(end, index), element("span", { className: `token-${kind}` }, token));
    end = index + token.length;
  }
  fragment.append(text.slice(end));
  return fragment;
}
