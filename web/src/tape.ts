// Builds results from the tape that the WebAssembly writes. web/wasm/src/tape.rs has its format.
// The WebAssembly imports these functions.

const [SINGLE, INTEGER, NAME, TEXT, BYTES, ARRAY] = [0, 1, 2, 3, 4, 5] as const;
const [NULL, FALSE, TRUE, END] = [0 << 3, 1 << 3, 2 << 3, 3 << 3] as const;

const names: string[] = [];
const indices = new Map<string, number>();

/** The number by which tapes may refer to this text from now on. */
export function nameIndex(name: string): number {
  // As a key it is interned, which makes it quick to use as one.
  if (!indices.has(name)) indices.set(name, names.push(Object.keys({ [name]: 0 })[0]!) - 1);
  return indices.get(name)!;
}

const float = new DataView(new ArrayBuffer(8));

class Reader {
  readonly #words: Uint32Array;
  readonly #text: string;
  readonly #bytes: Uint8Array;
  #word = 0;
  #character = 0;
  #byte = 0;

  constructor(words: Uint32Array, text: string, bytes: Uint8Array) {
    this.#words = words;
    this.#text = text;
    this.#bytes = bytes;
  }

  next(): number {
    return this.#words[this.#word++]!;
  }

  value(word: number): unknown {
    switch (word & 7) {
      case SINGLE:
        if (word === NULL) return null;
        return word === TRUE || word === FALSE ? word === TRUE : this.#float();
      case INTEGER:
        return word >>> 3;
      case NAME:
        return names[word >>> 3];
      case TEXT:
        return this.#text.slice(this.#character, (this.#character += this.next()));
      case BYTES:
        return this.#bytes.slice(this.#byte, (this.#byte += this.next()));
      case ARRAY:
        return this.#array();
      default:
        return this.#object();
    }
  }

  #float(): number {
    float.setUint32(0, this.next());
    float.setUint32(4, this.next());
    return float.getFloat64(0);
  }

  #array(): unknown[] {
    const array = [];
    for (let word = this.next(); word !== END; word = this.next()) array.push(this.value(word));
    return array;
  }

  #object(): object {
    let object: Record<string, unknown> = {};
    for (let word = this.next(); word !== END; word = this.next()) {
      const key = this.value(word) as string;
      const value = this.value(this.next());
      // A file may have this name, and assigning to it would make no property.
      if (key === "__proto__") object = { ...object, [key]: value };
      else object[key] = value;
    }
    return object;
  }
}

/** The arrays are views of the WebAssembly's memory, so nothing may keep them. */
export function fromTape(words: Uint32Array, text: string, bytes: Uint8Array): unknown {
  const reader = new Reader(words, text, bytes);
  return reader.value(reader.next());
}

export function success(value: unknown): { value: unknown } {
  return { value };
}

export function setCode(
  translation: { modules: { code: unknown }[] },
  index: number,
  code: unknown,
): void {
  translation.modules[index]!.code = code;
}
