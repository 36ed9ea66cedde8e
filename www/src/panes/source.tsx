// One language's text for the shader in view, with its options and downloads.
import type { FunctionComponent, VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Module, Options, Translation } from "shaderlift";
import { analysis, type Request } from "../state/analysis.ts";
import { listing, shaderIndex } from "../state/focus.ts";
import { changeOutput, fates, output, reportDiagnostics } from "../state/output.ts";
import { Checkbox, Select, Spacer, Toolbar } from "../ui/controls.tsx";
import { DownloadButton, stemOf } from "../ui/download.tsx";
import { Busy, Failed, Notice } from "../ui/notice.tsx";
import { PackageWorker, sharedWorker } from "../worker/client.ts";
import { useResult } from "../worker/use-result.ts";
import {
  hasReadableForm,
  LANGUAGES,
  optionsFor,
  type SourcePaneName,
  textOf,
  translated,
} from "./languages.ts";
import { LinkedCode, opcodeHelp } from "./linked-code.tsx";
import { linksOf } from "./links.ts";
import type { PaneProps } from "./registry.ts";
import { RenameDialog } from "./rename-dialog.tsx";
import { useDraft } from "./use-draft.ts";

interface SourceProps {
  name: SourcePaneName;
  request: Request;
}

export function paneFor(name: SourcePaneName): FunctionComponent<PaneProps> {
  return ({ request }) => <SourcePane name={name} request={request} />;
}

function SourcePane({ name, request }: SourceProps): VNode {
  const { title } = LANGUAGES[name];
  const isForeign = listing.value?.shader.isa === "spirv";
  const chosen = { ...output.value, isReadable: output.value.isReadable && !isForeign };
  const [moduleName, setModuleName] = useState<string | undefined>(undefined);
  const [slices, setSlices] = useState<Record<string, string | undefined>>({});
  const sliceKey = `${request.source.id} ${shaderIndex.value}`;
  const usual = optionsFor(name, chosen);
  const slice = usual.readable ? slices[sliceKey] : undefined;
  const options = { ...usual, slice, sourceMap: !isForeign };

  // Naga's WGSL needs only a small module, so it is there to read while the full one loads.
  // The shared worker takes calls in order, and may be waiting for that download.
  const first = useResult(async () => {
    if (name !== "wgsl" || hasFullModule) return undefined;
    const worker = new PackageWorker();
    return translated(worker.call, request, { to: "wgsl" }).finally(() => worker.close());
  }, []);
  const result = useResult(
    (call) => translated(call, request, options),
    [request, JSON.stringify(options)],
  );
  const draft = useDraft(request, name === "ir" ? undefined : options, result.isBusy);
  const translation = draft ?? (result.failure ? undefined : (result.value ?? first.value));
  hasFullModule ||= Boolean(result.value && options.readable);

  const modules = modulesInView(translation);
  const module = modules.find((each) => each.name === moduleName) ?? modules[0];
  const diagnostics = result.isBusy ? undefined : (result.failure ?? result.value?.diagnostics);
  useEffect(() => reportDiagnostics(name, diagnostics), [diagnostics]);
  useEffect(() => {
    const [lines, mappings] = [listing.value?.lines, module?.sourceMap?.instructions];
    if (result.isBusy || draft || slice || modules.length > 1) return;
    if (lines && mappings) fates.value = { lines, mappings };
  }, [module, result.isBusy]);

  return (
    <div class="pane-body" aria-busy={result.isBusy}>
      <Toolbar>
        {module && modules.length > 1 && (
          <Select
            label="Module"
            value={module.name}
            options={modules.map((each) => [each.name, each.name])}
            onChange={setModuleName}
          />
        )}
        {!isForeign && <Choices name={name} />}
        {usual.readable && (slice || (module && module.slices.length > 1)) && (
          <Select
            label="Slice"
            value={slice}
            options={[
              [undefined, "All outputs"],
              ...(module?.slices ?? [slice]).map((each) => [each, `Only ${each}`] as const),
            ]}
            onChange={(each) => setSlices({ ...slices, [sliceKey]: each })}
          />
        )}
        <Spacer />
        {module && !result.isBusy && !draft && (
          <Downloads {...{ name, request, module, options }} />
        )}
      </Toolbar>
      {result.failure && !draft && <Failed title={`No ${title}`} diagnostics={result.failure} />}
      {module && <Code name={name} request={request} module={module} />}
      {translation && !module && <Notice title={`This stage has no ${title} of its own`} />}
      {!translation && !result.failure && <Busy label={`Writing ${title}…`} />}
    </div>
  );
}

let hasFullModule = false;

/** The modules made from the shader in view, and then those that the plan adds. */
function modulesInView(translation: Translation | undefined): Module[] {
  const all = translation?.modules ?? [];
  const count = analysis.value?.listings?.length ?? 0;
  const own = all.filter(({ shader }) => shader === shaderIndex.value);
  return [...own, ...all.filter(({ shader }) => shader === null || shader >= count)];
}

function Choices({ name }: { name: SourcePaneName }): VNode {
  const { isReadable, isWebGl, isPortable } = output.value;
  return (
    <>
      {hasReadableForm(name) && (
        <Checkbox
          label="Readable"
          isChecked={isReadable}
          onChange={(isChecked) => changeOutput({ isReadable: isChecked })}
        />
      )}
      {name === "glsl" && (
        <Select
          label="Version"
          value={isWebGl}
          options={[
            [false, "Desktop"],
            [true, "ES 3.00"],
          ]}
          onChange={(value) => changeOutput({ isWebGl: value })}
        />
      )}
      {(name === "spirv" || name === "ir") && (
        <Select
          label="Target"
          value={isPortable}
          options={[
            [false, "Vulkan"],
            [true, "WebGPU"],
          ]}
          onChange={(value) => changeOutput({ isPortable: value })}
        />
      )}
    </>
  );
}

function Downloads(props: SourceProps & { module: Module; options: Options }): VNode {
  const { name, request, module, options } = props;
  const stem = `${stemOf(request.source.name)}.${module.name}`;
  const { extension } = LANGUAGES[name];
  async function binary(): Promise<BlobPart> {
    const asked = { to: "spv", target: options.target } as const;
    const { modules } = await translated(sharedWorker.call, request, asked);
    return modules.find((each) => each.name === module.name)?.code ?? "";
  }
  return (
    <>
      {name === "spirv" && (
        <DownloadButton label=".spv" fileName={`${stem}.spv`} contents={binary} />
      )}
      <DownloadButton
        label={`.${extension}`}
        fileName={`${stem}.${extension}`}
        contents={() => textOf(module)}
      />
    </>
  );
}

function Code({ name, request, module }: SourceProps & { module: Module }): VNode {
  const { title, grammar } = LANGUAGES[name];
  const [renamed, setRenamed] = useState<string | undefined>(undefined);
  const text = useMemo(() => textOf(module).trimEnd(), [module]);
  const links = useMemo(() => {
    const mappings = module.sourceMap?.instructions ?? [];
    const key = name === "ir" ? "irLines" : "lines";
    return linksOf(mappings.map((each) => [each.offset, each[key].map((line) => line - 1)]));
  }, [module]);
  const generatedName = (word: string): string | undefined =>
    module.names.find((each) => (request.names[each] ?? each) === word);
  return (
    <>
      <LinkedCode
        pane={name}
        label={title}
        language={grammar}
        text={text}
        subject={`${request.source.id} ${module.name}`}
        links={links}
        explain={name === "spirv" ? (word, _, line) => opcodeHelp("spirv", line, word) : undefined}
        onRename={(word) => setRenamed(generatedName(word))}
      />
      {renamed && <RenameDialog name={renamed} onClose={() => setRenamed(undefined)} />}
    </>
  );
}
