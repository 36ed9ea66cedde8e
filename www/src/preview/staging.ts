// Turns a shader and the user's choices into what a player runs.
import {
  type Camera,
  type Constant,
  type Files,
  floatsAt,
  type GpuKind,
  gpuKind,
  orbit,
  type SetUp,
  type Show,
  type Size,
  stage,
  type Translator,
  patched,
  type Patch,
} from "shaderlift/unstable";
import { demoOf } from "../gallery/demos.ts";
import { type Script, scriptOf } from "../gallery/scripts.ts";
import type { Request } from "../state/analysis.ts";
import { type Caller, PackageWorker, sharedWorker } from "../worker/client.ts";
import { type Choices, keyOf } from "./choices.ts";
import { floatOf } from "./numbers.ts";

export interface Staged {
  request: Request;
  setUp: SetUp;
  show: Show;
  gpu: GpuKind;
  /** For a demo. */
  script?: Script;
}

const DEMO_SIZES: Record<GpuKind, Size> = {
  hardware: [640, 360],
  software: [320, 180],
  none: [64, 36],
};

/** The interpreter can take long, so it has a worker of its own. */
const slowWorker = new PackageWorker();

function translatorOn(call: Caller, signal?: AbortSignal): Translator {
  return {
    scene: (...parameters) => call("scene", ...parameters),
    prepare: (...parameters) => call("prepare", ...parameters),
    interpret: (...parameters) => slowWorker.until(signal)("interpret", ...parameters),
  };
}

/** Once `signal` aborts, the show can no longer be run. */
export async function stageRequest(
  request: Request,
  setUp: SetUp,
  signal?: AbortSignal,
): Promise<Staged> {
  const [gpu, demo] = [await gpuKind(), demoOf(request.source)];
  const size = setUp.size ?? (demo && DEMO_SIZES[gpu]);
  const translator = translatorOn(sharedWorker.until(signal), signal);
  const show = await stage(translator, request.bytes, request.options, { ...setUp, size });
  return { request, setUp, show, gpu, script: demo && scriptOf(demo) };
}

/** The constant that the time is written to. A demo's script decides for itself. */
export function clockOf(
  { show: { scene }, script }: Staged,
  { clock }: Choices,
): Constant | undefined {
  if (script || clock === null) return undefined;
  if (clock) return scene.constants.find(({ place }) => keyOf(place) === clock);
  const named = scene.constants.find(({ name, isFloat }) => isFloat && /time/i.test(name ?? ""));
  return named ?? scene.constants[scene.time ?? -1];
}

/** Until the user moves the time, it is what the capture has. */
export function secondsOf(staged: Staged, choices: Choices): number {
  return choices.seconds ?? staged.script?.start ?? floatOf(clockOf(staged, choices)?.bits ?? 0);
}

/** A capture is left as it is, and a mesh is seen from a corner. */
export function cameraOf({ show: { scene } }: Staged, { camera }: Choices): Camera | undefined {
  const usual = { yaw: 0.6, pitch: 0.5, zoom: scene.isProjected ? 1 : 2 };
  return camera ?? (scene.standIns ? usual : undefined);
}

export function editedFiles({ show }: Staged, edits: Choices["edits"]): Files {
  const writes = Object.values(edits).map(({ place, bits }) => ({
    place,
    words: Uint32Array.of(bits),
  }));
  return patched(show.scene.files, writes);
}

/** What changes from frame to frame. A script leaves alone what the user has edited. */
export function motionOf(staged: Staged, choices: Choices, seconds: number): Patch[] {
  const { scene } = staged.show;
  const [clock, camera] = [clockOf(staged, choices), cameraOf(staged, choices)];
  const scripted = staged.script?.motion(seconds, scene.size ?? [1, 1], scene.files) ?? [];
  return [
    ...scripted.filter(({ place }) => !(keyOf(place) in choices.edits)),
    ...(clock ? [floatsAt(clock.place, seconds)] : []),
    ...(camera ? orbit(scene, camera) : []),
  ];
}
