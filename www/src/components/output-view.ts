// Runs a capture or a dump once, and shows each output as a picture or a table.
import { assembleOutput, type Job, type Output, prepareJob, type Run } from "shaderlift/unstable";
import { element } from "../element.ts";
import { canvasContext } from "../gpu.ts";
import { counted } from "../wording.ts";
import { bufferTable } from "./buffer-table.ts";
import { choice } from "./choice.ts";
import { downloadButton } from "./download-button.ts";
import { notice } from "./notice.ts";
import type { Viewport } from "./viewport.ts";

const STAND_INS = "A dump has no constants, textures or vertices, so these are made up.";

export async function showOutputs(viewport: Viewport, run: Run): Promise<void> {
  const { device, signal } = viewport;
  const job = await prepareJob(device, run.job);
  if (signal.aborted) return job.destroy();
  signal.addEventListener("abort", () => job.destroy());
  await job.submit();
  const readbacks = await job.read();

  function show(output: Output): void {
    const bytes = assembleOutput(output, readbacks);
    const picture = pictureOf(output, run.job);
    const tools = [
      run.outputs.length > 1
        ? choice("Output", run.outputs, output, ({ name }) => name, show)
        : element("code", {}, output.name),
      picture ? `${picture.width} × ${picture.height}` : counted(bytes.length, "byte"),
      run.standIns &&
        element("span", { className: "badge assumed", title: STAND_INS }, "stand-in inputs"),
    ];
    const download = downloadButton(".bin", `${output.name}.bin`, () => bytes);
    if (picture) {
      const { texture, ...size } = picture;
      const look = { className: "texels", role: "img", ariaLabel: output.name };
      const canvas = element("canvas", { ...size, ...look });
      job.present(canvasContext(device, canvas), texture);
      viewport.show(canvas, ...tools, element("div", {}, download));
    } else {
      const { root, controls } = bufferTable(bytes);
      viewport.show(root, ...tools, element("div", {}, ...controls, download));
    }
  }

  const first = run.outputs.find((output) => pictureOf(output, run.job)) ?? run.outputs[0];
  if (first) show(first);
  else viewport.show(notice("It ran, and has no output", "It writes to no target and no buffer."));
}

interface Picture {
  texture: number;
  width: number;
  height: number;
}

/** The texture that an output is read from, if it is one layer of floats. */
function pictureOf({ copies: [copy] }: Output, job: Job): Picture | undefined {
  const readback = copy && job.readbacks[copy.readback];
  const texture = readback?.kind === "texture" && job.textures[readback.texture];
  if (!texture || texture.dimension !== "2d" || texture.format.endsWith("int")) return undefined;
  const [width, height, layers] = texture.size;
  return layers === 1 ? { texture: readback.texture, width, height } : undefined;
}
