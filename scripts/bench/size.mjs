// The size of the SPIR-V.
import { samplesOf } from "./native.mjs";
import { comparedShaders, HAS_PEERS, ISAS, paired, PEER_NAMES, TITLES } from "./shaders.mjs";
import { median } from "./table.mjs";

const BOUND = 76;

/** @returns {import("./table.mjs").Result} */
export function size() {
  const inputs = comparedShaders().map(({ input }) => input);
  const shaders = paired(samplesOf(inputs, 1));
  const rows = ISAS.map((isa) => {
    const own = shaders.filter((shader) => shader.isa === isa);
    const ours = median(own.map(({ sample, instructions }) => sample.bytes / instructions));
    const theirs = median(own.map(({ peer, instructions }) => (peer?.bytes ?? NaN) / instructions));
    return {
      name: `${TITLES[isa]}, median SPIR-V bytes for a machine instruction`,
      target: `below ${BOUND}`,
      figure: ours.toFixed(1),
      isMet: ours < BOUND,
      peer: HAS_PEERS ? `${PEER_NAMES[isa]}: ${theirs.toFixed(1)}` : undefined,
      method: "All of a shader's modules, with default options",
    };
  });
  return { rows };
}
