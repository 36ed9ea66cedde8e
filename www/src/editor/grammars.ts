// The tokens of each language, a line at a time. Each group's name is a colour in theme.ts.

export type Language = keyof typeof GRAMMARS;

const NUMBER = /-?\b(?:0x[\da-f]+|\d+(?:\.\d*)?(?:e[+-]?\d+)?)[fhiu]?\b/.source;

export const GRAMMARS = {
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
  ir: grammar({
    comment: /;.*|@0x\w+/.source,
    keyword: /\b(?:switch|case|return|if|else|loop|break|continue)\b/.source,
    operation: /(?<== |^\s+)[a-z][\w.]*\b(?![\w.]*(?::\s*\w+)? =)/.source,
    type: /(?<=:)\w+/.source,
    name: /\bv\d+\b/.source,
    number: NUMBER,
  }),
  /** GLSL, HLSL and MSL. */
  c: grammar({
    comment: /\/\/.*|\/\*.*?\*\//.source,
    keyword:
      /^\s*#\s*\w+|\b(?:break|buffer|case|cbuffer|const|constant|continue|default|device|discard|do|else|flat|for|highp|if|in|inout|kernel|layout|out|precise|precision|readonly|register|return|shared|static|struct|switch|thread|typedef|uniform|using|while)\b/
        .source,
    type: /\b(?:void|(?:bool|u?int|float|half|double)(?:\d(?:x\d)?|\d\d_t)?|[biud]?vec\d|mat\d(?:x\d)?|[iu]?(?:sampler|image)(?:\dD|Cube|Buffer)\w*|sampler|(?:RW)?(?:Texture\w+|ByteAddressBuffer)|Sampler\w*State)\b/
      .source,
    name: /\b(?:gl|SV)_\w+/.source,
    operation: /\b[a-zA-Z_]\w*(?=\()/.source,
    number: `\\b(?:true|false)\\b|${NUMBER}`,
  }),
  glasm: grammar({
    comment: /#.*/.source,
    keyword: /^!!.*|\b(?:OPTION|IF|ELSE|ENDIF|REP|ENDREP|BRK|CONT|RET|KIL|END)\b/.source,
    type: /\b(?:TEMP|PARAM|ATTRIB|OUTPUT|CBUFFER|STORAGE|SHARED|LONG)\b/.source,
    operation: /(?<=^\s*)[A-Z][\w.]*/.source,
    name: /\b[A-Z]\d+\b/.source,
    number: NUMBER,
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
  return new RegExp(groups.join("|"), "g");
}
