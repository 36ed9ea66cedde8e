// In a worker: finds how shaders fare.
import type { Bytes, Options } from "shaderlift";
import { type Check, check, fingerprint, undecodedCheck } from "shaderlift/unstable";
import type { Stored, Verdict } from "../state/source.ts";

/** The verdict on each of these items of a shelf. */
export async function checkShelf(blob: Blob, items: Stored[]): Promise<Verdict[]> {
  const shelf = new Uint8Array(await blob.arrayBuffer());
  const found = [];
  for (const { path, span, damage, overrides } of items) {
    const options = { fileName: path, isa: overrides?.isa, facts: overrides?.facts };
    const checking = damage ? undecodedCheck([damage]) : check(shelf.subarray(...span), options);
    found.push(verdictOf(await checking));
  }
  return found;
}

/** The verdict on a shader whose options have changed, which changes its fingerprint too. */
export async function checkBytes(bytes: Bytes, options: Options): Promise<Verdict> {
  const verdict = verdictOf(await check(bytes, options));
  return { ...verdict, fingerprint: await fingerprint(bytes, options) };
}

function verdictOf(result: Check): Verdict {
  const { status, shaders, diagnostics } = result;
  const fault = diagnostics.find(({ severity }) => severity === "error")?.message;
  return { status, shaders, fault, check: JSON.stringify(result) };
}
