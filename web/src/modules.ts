// The two WebAssembly modules, and the choice between them. The core module translates dumps and
// captures to SPIR-V and WGSL. The full one does everything, and is loaded when a call needs it.
import * as coreExports from "../generated/core.js";
import * as fullExports from "../generated/full.js";
import { ShaderliftError } from "./error.ts";
import { type Glue, Instance, type WasmSource } from "./instance.ts";
import type { Diagnostic } from "./types.ts";

/** The name of a function that the full module exports. */
export type ExportName = Exclude<keyof typeof fullExports, keyof Glue>;

type Reply<T> = { value: T } | { diagnostics: Diagnostic[] } | { badOption: string };

const core = new Instance(coreExports, () => new URL("../generated/core_bg.wasm", import.meta.url));
const full = new Instance(fullExports, () => new URL("../generated/full_bg.wasm", import.meta.url));

/** Where the WebAssembly is, and how much of it to load. */
export interface InitializeOptions {
  /** The core module, `shaderlift/core.wasm`, if it is not beside the package's scripts. */
  wasm?: WasmSource;
  /** The full module, `shaderlift/full.wasm`, likewise. */
  fullWasm?: WasmSource;
  /** Loads the full module now, and not when a call first needs it. */
  full?: boolean;
}

/**
 * Loads the WebAssembly. Only synchronous calls need this, or files kept in an unusual place.
 *
 * @throws A `TypeError` for an unknown option.
 */
export async function initialize(options: InitializeOptions = {}): Promise<void> {
  const { wasm, fullWasm, full: wantsFull = false, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) throw new TypeError(`bad option: unknown field \`${unknown}\``);
  if (wasm !== undefined) core.locate(wasm);
  if (fullWasm !== undefined) full.locate(fullWasm);
  await (wantsFull ? full : core).load();
}

/** Calls a function of the WebAssembly, in the smallest module that can answer. */
export async function invoke<T>(name: ExportName, ...parameters: unknown[]): Promise<T> {
  if (prefersCore(name)) {
    await core.load();
    const reply = ask<T>(core, name, parameters);
    if (!needsFull(reply)) return unwrap(reply);
  }
  await full.load();
  return unwrap(ask<T>(full, name, parameters));
}

/** The same, with the modules that are loaded or that Node can load on the spot. */
export function invokeSync<T>(name: ExportName, ...parameters: unknown[]): T {
  if (prefersCore(name)) {
    if (!core.loadNow()) throw new Error("a synchronous call needs `await initialize()` first");
    const reply = ask<T>(core, name, parameters);
    if (!needsFull(reply)) return unwrap(reply);
  }
  if (!full.loadNow()) {
    throw new Error("this synchronous call needs `await initialize({ full: true })` first");
  }
  return unwrap(ask<T>(full, name, parameters));
}

function prefersCore(name: ExportName): boolean {
  return name in core.exports && (core.isLoaded || !full.isLoaded);
}

function ask<T>(instance: Instance<Glue>, name: ExportName, parameters: unknown[]): Reply<T> {
  const work = Reflect.get(instance.exports, name) as (...parameters: unknown[]) => Reply<T>;
  return instance.guard(() => work(...parameters));
}

function needsFull(reply: Reply<unknown>): boolean {
  return "diagnostics" in reply && reply.diagnostics.some(({ code }) => code === "feature-missing");
}

function unwrap<T>(reply: Reply<T>): T {
  if ("value" in reply) return reply.value;
  if ("badOption" in reply) throw new TypeError(`bad option: ${reply.badOption}`);
  throw new ShaderliftError(reply.diagnostics);
}
