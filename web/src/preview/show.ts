// Makes any input ready for a player: as a capture if it can be one, and else as a job.

import type { interpret, Interpretation } from "../interpret.ts";
import type { prepare, Run } from "../prepare.ts";
import type { Constant, Scene, scene, SetUp, View } from "../scene.ts";
import type { Bytes, Diagnostic, Options } from "../types.ts";
import type { Job, JobTexture } from "../webgpu/job.ts";
import type { Output } from "../webgpu/output.ts";
import { CAPTURE_FILE, type Files } from "./files.ts";

/** The package's functions, wherever they run. */
export interface Translator {
  scene: typeof scene;
  prepare: typeof prepare;
  interpret: typeof interpret;
}

/** A scene, and the ways to run its files after they have been changed. */
export interface Show {
  scene: Scene;
  prepare(files: Files): Promise<Run>;
  /** These two are absent where the input cannot be made a capture, as SPIR-V cannot. */
  capture?(files: Files): { bytes: Bytes; options: Omit<Options, "to"> };
  interpret?(files: Files): Promise<Interpretation>;
}

/** Stand-ins can make a loop endless, which would hang the GPU. */
const LOOP_LIMIT = 10_000;
/** The codes that say that an input may run, though not as a capture. */
const NO_CAPTURE = new Set(["foreign-input", "unsupported-stage"]);
/** How many words of a job's uniform buffer are offered as constants. */
const JOB_CONSTANTS = 256;

export async function stage(
  translator: Translator,
  bytes: Bytes,
  options: Omit<Options, "to">,
  setUp: SetUp,
): Promise<Show> {
  try {
    return ofCapture(translator, await translator.scene(bytes, options, setUp), options);
  } catch (error) {
    const { diagnostics = [] } = error as { diagnostics?: Diagnostic[] };
    if (!diagnostics.some(({ code }) => NO_CAPTURE.has(code))) throw error;
    return ofJob(await translator.prepare(bytes, { loopLimit: LOOP_LIMIT, ...options }), setUp);
  }
}

function ofCapture(translator: Translator, made: Scene, options: Omit<Options, "to">): Show {
  // Every other fact is in the capture's registers.
  const chip = options.chip ?? (options.facts?.["chip"] as Options["chip"]);
  const capture = ({ [CAPTURE_FILE]: bytes = new Uint8Array(), ...files }: Files) => ({
    bytes,
    options: { fileName: CAPTURE_FILE, files, chip },
  });
  const loopLimit = options.loopLimit ?? (made.standIns ? LOOP_LIMIT : undefined);
  const { form, facts, wave, workgroupSize } = options;
  const overruled = made.standIns ? { form } : { form, facts, wave, workgroupSize };
  return {
    scene: made,
    capture,
    prepare(files) {
      const { bytes, options: plain } = capture(files);
      return translator.prepare(bytes, { ...plain, ...overruled, loopLimit });
    },
    interpret(files) {
      const { bytes, options: plain } = capture(files);
      return translator.interpret(bytes, plain);
    },
  };
}

/** Each buffer and plain texture of the job stands for a file. */
function ofJob(run: Run, { pictures = {} }: SetUp): Show {
  const job = withPictures(run.job, pictures);
  const bound = job.passes.flatMap(({ bindings }) => bindings.map(({ resource }) => resource));
  const files: Record<string, Uint8Array<ArrayBuffer>> = {};
  const names = job.buffers.map(({ label, size, data }, index) => {
    const name = label in files ? `${label}-${index}` : label;
    files[name] = new Uint8Array(size);
    files[name].set(data);
    return name;
  });
  const isUniform = (index: number): boolean =>
    bound.some((resource) => resource.kind === "uniform-buffer" && resource.buffer === index);
  const textures = job.textures.filter(({ data }) => data.length > 0);
  for (const { label, data } of textures) files[`${label} texels`] = data.slice();
  const made: Scene = {
    files,
    standIns: true,
    size: null,
    workgroups: null,
    mesh: null,
    vertices: null,
    varyings: [],
    constants: names.flatMap((name, index) =>
      isUniform(index) ? wordsOf(name, files[name]!) : [],
    ),
    time: null,
    streams: [],
    isProjected: false,
    textures: textures.map((texture) => ({
      name: texture.label,
      view: takesPictures(texture) ? viewOf(`${texture.label} texels`, texture) : null,
    })),
    buffers: names,
    outputs: run.outputs.map((output) => viewOf(output.name, textureOf(output, job))),
  };
  const placements = job.buffers.map(({ size }, buffer) => {
    return { file: names[buffer]!, fileOffset: 0, buffer, bufferOffset: 0, size };
  });
  return {
    scene: made,
    async prepare(changed) {
      const buffers = job.buffers.map((buffer, index) => ({
        ...buffer,
        data: changed[names[index]!]!,
      }));
      return { ...run, job: { ...job, buffers }, placements };
    },
  };
}

function wordsOf(file: string, bytes: Uint8Array<ArrayBuffer>): Constant[] {
  const words = new Uint32Array(bytes.buffer, 0, Math.min(bytes.length >> 2, JOB_CONSTANTS));
  return Array.from(words, (bits, index) => {
    const offset = 4 * index;
    // Stand-in floats are never this small, and stand-in integers always are.
    const isFloat = bits === 0 || bits >= 1 << 23;
    return { group: file, offset, name: null, isFloat, bits, place: { file, offset } };
  });
}

function takesPictures({ format, dimension, size, samples }: JobTexture): boolean {
  return format === "rgba8unorm" && dimension === "2d" && size[2] === 1 && samples === 1;
}

function withPictures(job: Job, pictures: NonNullable<SetUp["pictures"]>): Job {
  const changed = structuredClone(job);
  for (const [index, texture] of changed.textures.entries()) {
    const picture = pictures[texture.label];
    if (!picture || !takesPictures(texture)) continue;
    const { texels, size } = picture;
    const data = new Uint8Array(ArrayBuffer.isView(texels) ? texels.buffer : texels);
    Object.assign(texture, { size: [...size, 1], levels: 1, data });
    for (const { resource } of changed.passes.flatMap(({ bindings }) => bindings)) {
      if ("texture" in resource && resource.texture === index) resource.view.levels = 1;
    }
  }
  return changed;
}

function textureOf({ copies: [copy] }: Output, job: Job): JobTexture | undefined {
  const readback = copy && job.readbacks[copy.readback];
  return readback?.kind === "texture" ? job.textures[readback.texture] : undefined;
}

function viewOf(name: string, texture: JobTexture | undefined): View {
  const [, channels, bits, numeric] =
    /^(depth|[rgba]+)(8|16|32)([a-z]+)$/.exec(texture?.format ?? "") ?? [];
  if (!texture || !channels || !numeric) return { name, surface: null };
  const count = channels === "depth" ? 1 : channels.length;
  const width = (index: number): number => (index < count ? Number(bits) : 0);
  const [across, down] = texture.size;
  const layout = { widths: [width(0), width(1), width(2), width(3)] as const, numeric };
  return {
    name,
    surface: { offset: 0, pitch: (across * count * width(0)) / 8, size: [across, down], layout },
  };
}
