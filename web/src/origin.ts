// Where a binding comes from in the guest.

/** What a caller binds to a resource. */
export type Origin =
  /** The memory that a buffer descriptor covers. */
  | { type: "buffer"; descriptor: DescriptorSource; range: RangeRecipe }
  /** The constant buffer in a Maxwell slot. */
  | { type: "constantBuffer"; slot: number; range: RangeRecipe }
  /** The memory from an address to the end of its allocation. */
  | { type: "pointer"; pointer: DescriptorSource; range: RangeRecipe }
  /** The host holds the image's texels in `layout`, unless they are compressed. */
  | { type: "image"; descriptor: DescriptorSource; layout: TexelLayout | null }
  | { type: "sampler"; descriptor: DescriptorSource }
  /** One word for each of the recipe's, then zeros. */
  | { type: "parameters"; values: Recipe }
  /** These buffers and pointers, and if pointers lead `anywhere`, all else that they may reach. */
  | { type: "heap"; contents: Origin[]; anywhere: boolean }
  /**
   * Four words for each piece of the heap, in the order of their addresses: the address (low,
   * high), the size in bytes, and the byte offset in the heap, which equals the address modulo 8.
   * Pieces do not overlap. Unused entries are all ones.
   */
  | { type: "heapTable"; entries: number }
  /** Memory of the guest's GPU that has no address and outlives the shader. */
  | { type: "device"; name: string; bytes: number }
  /** A buffer that passes of one plan hand to each other. It starts as zeros. */
  | { type: "internal"; name: string }
  /** A resource of a SPIR-V module that was the input, which says nothing of a guest. */
  | { type: "unknown" };

export interface TexelLayout {
  /** The bits of each component, the lowest first. A missing one has 0. */
  widths: [number, number, number, number];
  numeric: "unorm" | "snorm" | "uscaled" | "sscaled" | "uint" | "sint" | "float" | "srgb";
}

/** The words of a descriptor or a pointer. */
export interface DescriptorSource {
  /** Where they lie, if the shader takes them unchanged from a fixed place. */
  place: Place | null;
  words: Recipe;
  /** The bits that the module is specialised for. With others, translate again. */
  requires: { word: number; mask: number; value: number }[];
}

/**
 * With no `offsets`, the words are the user data from `userData` on. Otherwise that is a pointer.
 * Each offset but the last leads from a pointer to another, and the last leads to the words.
 */
export interface Place {
  userData: number;
  /** The slot of a constant buffer, whose address is then the first pointer in place of user data. */
  constantBuffer?: number;
  /** The high half of the first pointer, if user data has only the low half. */
  high: number | null;
  /** Whether that half is the one of the code's own address, as in AMD's drivers. */
  nearCode?: boolean;
  offsets: number[];
}

/** How to work out, before a shader runs, words that it would compute. */
export interface Recipe {
  steps: RecipeStep[];
  /** The step that gives each word. */
  words: number[];
}

/** An address (low, high) and a size in bytes. All ones means "to the end of the allocation". */
export type RangeRecipe = Recipe;

/** One 32-bit word. `low`, `high`, `offset` and `operands` are the indices of earlier steps. */
export type RecipeStep =
  | { type: "constant"; value: number }
  | { type: "userData"; index: number }
  /** Half of the guest address of the shader's code. */
  | { type: "codeAddress"; high: boolean }
  /** The low (0) or high (1) half of the address of a slot's constant buffer, or its size (2). */
  | { type: "constantBuffer"; slot: number; field: number }
  /** The word at a 48-bit address plus a signed byte offset, rounded down to a multiple of four. */
  | { type: "load"; low: number; high: number; offset: number }
  /** A pure operation, such as `iadd`, `and` or `shr`. */
  | { type: "apply"; op: string; operands: number[] };
