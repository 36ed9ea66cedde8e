// The page's own work for workers, where passing each step's result to the page would hold it up.
export { checkBytes, checkShelf } from "../intake/check.ts";
export { sidecarOverrides, sidecarText } from "../intake/sidecars.ts";
export { unpack } from "../intake/unpack.ts";
export { compare, rank } from "../report/ranking.ts";
