// Help on opcodes: of both machines, and of SPIR-V.
import { invoke } from "./modules.ts";
import type { Explanation, Isa } from "./types.ts";

/**
 * Says what an opcode does. `text` is its name, or a whole line of a listing, whose modifiers or
 * SPIR-V scopes and image operands are then explained too. Gives `null` for an unknown opcode.
 */
export function explain(text: string, options: { isa?: Isa } = {}): Promise<Explanation | null> {
  return invoke("explain", text, options.isa);
}
