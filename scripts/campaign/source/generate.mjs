// Random programs whose result is the same on every right implementation: loops are bounded,
// indices masked, atomics commute, and lanes meet only where all of them arrive.
import { Random } from "../random.mjs";
import { Expressions, interestingWord } from "./expressions.mjs";
import { tree } from "./tree.mjs";

/**
 * @typedef {import("./tree.mjs").Tree} Tree
 * @typedef {import("./expressions.mjs").Scope} Scope
 * @typedef {object} Program
 * @property {import("./operations.mjs").Dialect} dialect
 * @property {"compute" | "fragment" | import("./stages.mjs").EarlyStage} stage
 * @property {number} threads In a workgroup, or in the picture.
 * @property {number} groups
 * @property {number} listLength Of each thread's own array.
 * @property {Record<"data" | "params" | "totals" | "table", number[]>} words
 * @property {Tree} helper The body of a function of two words, `a` and `b`.
 * @property {Tree} body
 * @typedef {object} Place
 * @property {number} depth
 * @property {number} loops How many are around it.
 * @property {boolean} isTogether Whether all threads are sure to arrive at once.
 * @property {string[]} exits The statements that may leave it.
 */

/** The words of `result` that each thread owns. */
export const SLOTS = 8;
export const PICTURE = { width: 16, height: 8 };

const WORDS = ["v0", "v1", "v2", "v3"];
const COMMUTING = ["ADD", "XOR", "MAX", "MIN", "OR", "AND"];
/** @type {Program["stage"][]} */
const STAGES = [
  ...Array(5).fill("compute"),
  ...Array(4).fill("fragment"),
  ...Array(2).fill("vertex"),
  "tess-control",
  "tess-eval",
  "geometry",
];
const MOST_LOOPS = 3;
const statement = tree("statement");

/** What is the same for all threads. The counters belong to loops that all go round together. */
/** @type {Scope} */
const UNIFORM = {
  names: { uint: ["group", "PARAM(0u)", "PARAM(1u)", "PARAM(6u)", "k0", "k1"] },
  lookups: [
    ["PARAM(", " & 15u)"],
    ["data[", " & 255u]"],
  ],
};

class Generator {
  #random;
  #expressions;
  #program;
  #uses;
  #budget;
  #labels = 0;
  /** @type {Scope} */
  #scope;
  /** Uniform until a divergent branch assigns it, which tempts compilers into scalar registers. */
  /** @type {Scope} */
  #scalars = { ...UNIFORM, names: { uint: [...(UNIFORM.names.uint ?? []), "s0", "s1", "i0"] } };

  /**
   * @param {Random} random
   * @param {Omit<Program, "helper" | "body">} program
   */
  constructor(random, program) {
    this.#random = random;
    this.#program = program;
    this.#expressions = new Expressions(random);
    this.#budget = 6 + random.below(22);
    const isCompute = program.stage === "compute";
    const isEarly = !isCompute && program.stage !== "fragment";
    const meets = !isEarly && random.chance(0.4);
    // A pixel's helpers may not store, so they would read back something else.
    const readsBack = (isCompute || !meets) && random.chance(0.4);
    const uses = {
      tile: meets && isCompute && random.chance(0.7),
      lanes: meets && isCompute && program.threads % 32 === 0 && random.chance(0.6),
      derivatives: meets && !isCompute,
      returns: !meets && random.chance(0.6),
      gotos: program.dialect !== "glsl" && random.chance(0.3),
      votes: random.chance(0.25) && (isCompute || !meets),
      // In a draw, the one elected may be a helper pixel.
      elections: isCompute && random.chance(0.15),
      bytes: random.chance(0.2),
      // A stage before the rasteriser writes no buffer.
      stores: !isEarly,
      atomics: !isEarly && random.chance(0.3),
      list: random.chance(0.3),
      crowds: random.chance(0.2),
      readsBack,
    };
    this.#uses = uses;
    /** @type {[boolean, string, string][]} */
    const lookups = [
      [true, "data[", " & 255u]"],
      [random.chance(0.3), "PARAM(", " & 15u)"],
      [random.chance(0.2), "table[", " & 15u]"],
      [random.chance(0.3), "helper(", ", v1)"],
      [random.chance(uses.crowds ? 0.6 : 0.15), "TEXEL(", " & 255u)"],
      [uses.bytes, "DATA_BYTE(", " & 1023u)"],
      [uses.bytes, "DATA_SHORT(", " & 511u)"],
      [uses.list, "list[", ` % ${program.listLength}u]`],
      [uses.tile, "tile[", ` % ${program.threads}u]`],
      [readsBack, "OWN(", " & 3u)"],
    ];
    this.#scope = {
      names: {
        uint: [...WORDS, ...WORDS, "t", "id", "i0", "i1", "s0", "s1", "k0", "PARAM(2u)"],
        bool: ["b0", "b1"],
        small: ["f0", "f1"],
        ulong: ["w0"],
      },
      lookups: lookups.flatMap(([isUsed, before, after]) => (isUsed ? [[before, after]] : [])),
    };
  }

  /** @returns {Tree} */
  helper() {
    const scope = { names: { uint: ["a", "b"] }, lookups: [] };
    const word = () => this.#expressions.make("uint", scope, 1);
    const test = () => this.#expressions.make("bool", scope, 1);
    const leave = () => statement`if (${test()}) return ${word()};`;
    const turn = block([statement`a += ${word()};`, leave()]);
    return block([leave(), statement`for (uint i = b & 3u; i > 0u; i--) ${turn}`]);
  }

  /** @returns {Tree} */
  body() {
    const isFragment = this.#program.stage === "fragment";
    const leaving = isFragment ? ["return;", "DISCARD();"] : ["return;"];
    const place = {
      depth: 0,
      loops: 0,
      isTogether: true,
      exits: this.#uses.returns ? leaving : [],
    };
    const statements = [];
    while (this.#budget > 0) statements.push(this.#statement(place));
    const rest = ["s0 + s1 * 3u + U(b0) + 2u * U(b1)", "U(I(f0 * 4.0f + f1 * 1024.0f))"];
    const kept = [...WORDS, ...rest, "U(w0 >> 32) + U(w0)"];
    return block([
      ...statements,
      ...kept.map((value, slot) => statement`OWN(${slot}u) ^= ${value};`),
      ...(this.#program.stage === "compute" ? [] : [statement`PAINT(F(v0 & 0xffffu), f0);`]),
    ]);
  }

  /** @param {import("./tree.mjs").Type} type */
  #any(type = "uint") {
    return this.#expressions.make(type, this.#scope);
  }

  /**
   * What steers a branch, and the place that it leads to.
   * @param {import("./tree.mjs").Type} type
   * @param {Place} place
   * @returns {[Tree, Place]}
   */
  #steering(type, place) {
    const scope = this.#random.pick([this.#scope, this.#scope, this.#scalars, UNIFORM]);
    const isTogether = place.isTogether && scope === UNIFORM;
    const value = this.#expressions.make(type, scope, 1 + this.#random.below(2));
    return [value, { ...place, depth: place.depth + 1, isTogether }];
  }

  /** @param {Place} place */
  #block(place) {
    return block(Array.from({ length: 1 + this.#random.below(3) }, () => this.#statement(place)));
  }

  /**
   * @param {Place} place
   * @returns {Tree}
   */
  #statement(place) {
    const uses = this.#uses;
    const nests = Number(this.#budget-- > 0 && place.depth < 5);
    const meets = Number(place.isTogether);
    return this.#random.oneOf([
      [8, () => this.#assignment()],
      [1, () => statement`OWN(${this.#any()} & 7u) = ${this.#any()};`],
      [2 * Number(uses.list), () => this.#storeInList()],
      [2 * Number(uses.bytes && uses.stores), () => this.#storeByte()],
      [2 * Number(uses.elections), () => this.#election()],
      [3 * nests * Number(uses.votes), () => this.#vote(place)],
      [2 * Number(uses.atomics), () => this.#atomic()],
      [4 * Number(place.exits.length > 0 && place.depth > 0), () => this.#exit(place)],
      [4 * nests, () => this.#branch(place)],
      [nests, () => this.#switch(place)],
      [6 * nests * Number(uses.crowds), () => this.#crowd(place)],
      [3 * nests * Number(place.loops < MOST_LOOPS), () => this.#loop(place)],
      [2 * nests * Number(uses.gotos && place.loops < MOST_LOOPS), () => this.#gotos(place)],
      [4 * meets * Number(uses.tile), () => this.#exchange()],
      [4 * meets * Number(uses.lanes), () => this.#acrossLanes()],
      [4 * meets * Number(uses.derivatives), () => this.#derivative()],
    ]);
  }

  #assignment() {
    const random = this.#random;
    const has = (/** @type {"small" | "ulong"} */ type) => Number(this.#expressions.has(type));
    const scalar = () => this.#expressions.make("uint", this.#scalars);
    const [word, other, digit] = [random.pick(WORDS), random.pick(WORDS), random.below(2)];
    return random.oneOf([
      [6, () => statement`${word} ${random.pick(["+=", "^=", "-=", "="])} ${this.#any()};`],
      [1, () => statement`{ uint old = ${word}; ${word} = ${other}; ${other} = old; }`],
      [2, () => statement`s${digit} ${random.pick(["+=", "="])} ${scalar()};`],
      [2, () => statement`b${digit} = ${this.#any("bool")};`],
      [3 * has("small"), () => statement`f${digit} = ${this.#any("small")};`],
      [2 * has("ulong"), () => statement`w0 += ${this.#any("ulong")};`],
    ]);
  }

  #storeInList() {
    return statement`list[${this.#any()} % ${this.#program.listLength}u] = ${this.#any()};`;
  }

  #storeByte() {
    return statement`SET_BYTE(id * ${4 * SLOTS}u + (${this.#any()} & 31u), ${this.#any()});`;
  }

  /** One lane adds for those that are with it, so the total is the same however waves are formed. */
  #election() {
    return statement`{ uint votes = COUNT(${this.#any("bool")}); if (IS_FIRST()) ATOMIC_ADD(totals[26], votes); }`;
  }

  /**
   * Games' ways to skip work and to make a value scalar. None depends on which lanes take part.
   * @param {Place} place
   */
  #vote(place) {
    const [flag, word] = [`flag${place.depth}`, this.#random.pick(WORDS)];
    const inner = { ...place, depth: place.depth + 1, isTogether: false };
    const [body, test] = [() => this.#block(inner), () => this.#any("bool")];
    return this.#random.oneOf([
      [
        2,
        () => statement`{ bool ${flag} = ${test()}; if (ANY(${flag})) { if (${flag}) ${body()} } }`,
      ],
      [1, () => statement`{ bool ${flag} = ${test()}; if (!ANY(!${flag}) || ${flag}) ${body()} }`],
      [
        1,
        () =>
          statement`for (uint left = ${this.#any()} & 3u; ANY(left > 0u); ) { if (left > 0u) { left--; ${this.#assignment()} } }`,
      ],
      [
        1,
        () =>
          statement`{ uint own = ${this.#any()} & 15u; for (bool waits = ${test()}; ANY(waits); ) { uint first = FIRST_WHERE(waits, own); if (waits && first == own) { ${word} += PARAM(first); waits = false; } } }`,
      ],
      [
        2,
        () =>
          statement`for (uint own = ${this.#any()} & 15u; ; ) { uint first = FIRST(own); if (first == own) { ${word} += PARAM(first); break; } }`,
      ],
    ]);
  }

  /** Each operation has four words of `totals` to itself. */
  #atomic() {
    const random = this.#random;
    const kind = random.below(COMMUTING.length);
    const either = () => this.#expressions.make("uint", random.pick([this.#scope, UNIFORM]), 1);
    const total = `ATOMIC_${COMMUTING[kind]}(totals[${4 * kind}u + (`;
    const own = "OWN(7u)";
    const word = random.pick(WORDS);
    const readsBack = Number(this.#uses.readsBack);
    return random.oneOf([
      [4, () => statement`${total}${either()} & 3u)], ${either()});`],
      // Each ticket is given out once, to whichever thread.
      [1, () => statement`ATOMIC_ADD(totals[25], ATOMIC_ADD(totals[24], 3u));`],
      [
        readsBack,
        () => statement`${word} += ATOMIC_${random.pick(COMMUTING)}(${own}, ${this.#any()});`,
      ],
      [readsBack, () => statement`${word} += ATOMIC_CAS(${own}, 0u, ${this.#any()});`],
    ]);
  }

  /** @param {Place} place */
  #exit(place) {
    const [test] = this.#steering("bool", place);
    const before = block(this.#random.chance(0.5) ? [this.#assignment()] : []);
    const exit = this.#random.pick(place.exits);
    const mark = /^(return|DISCARD)/.test(exit) ? "OWN(0u) = v0 ^ v1 ^ v2 ^ v3; " : "";
    return statement`if (${test}) { ${before} ${mark}${exit} }`;
  }

  /** @param {Place} place */
  #branch(place) {
    const [test, inner] = this.#steering("bool", place);
    if (this.#random.chance(0.5)) return statement`if (${test}) ${this.#block(inner)}`;
    return statement`if (${test}) ${this.#block(inner)} else ${this.#block(inner)}`;
  }

  /** @param {Place} place */
  #switch(place) {
    const random = this.#random;
    const [selector, { depth }] = this.#steering("uint", place);
    const inner = { ...place, depth, isTogether: false, exits: [...place.exits, "break;"] };
    const labels = [0, 1, 2, 3, 4, 5, 6].filter(() => random.chance(0.6)).map((n) => `case ${n}u`);
    labels.splice(random.below(labels.length + 1), 0, "default");
    const arms = labels.map((label) => {
      const end = random.chance(0.75) ? " break;" : "";
      return statement`${label}: ${block([this.#statement(inner)])}${end}`;
    });
    return statement`switch (${selector} & 7u) ${block(arms)}`;
  }

  /** @param {Place} place */
  #loop(place) {
    const [bound, steered] = this.#steering("uint", place);
    const loops = place.loops + 1;
    if (steered.isTogether && !this.#uses.returns) {
      const k = `k${place.loops}`;
      const body = this.#block({ ...steered, loops, exits: [] });
      return statement`for (${k} = 0u; ${k} <= (${bound} & 3u); ${k}++) ${body}`;
    }
    const exits = [...place.exits, "break;", "continue;"];
    const body = this.#block({ ...steered, loops, isTogether: false, exits });
    const i = `i${place.loops}`;
    return this.#random.oneOf([
      [3, () => statement`for (${i} = 0u; ${i} < (${bound} & 7u); ${i}++) ${body}`],
      [1, () => statement`for (${i} = ${bound} & 0x1248u; ${i} != 0u; ${i} &= ${i} - 1u) ${body}`],
      [1, () => statement`${i} = 0u; do ${body} while (++${i} < 6u && ${this.#any("bool")});`],
      [
        1,
        () => statement`${i} = 0u; while (true) { if (${i}++ > (${bound} & 3u)) break; ${body} }`,
      ],
    ]);
  }

  /**
   * A loop with two entries, and a way out of it from any depth.
   * @param {Place} place
   */
  #gotos(place) {
    const [middle, end] = [`middle${this.#labels}`, `end${this.#labels++}`];
    const [test, { depth }] = this.#steering("bool", place);
    const exits = [...place.exits, `goto ${end};`];
    const inner = { depth, loops: place.loops + 1, isTogether: false, exits };
    const i = `i${place.loops}`;
    const halves = statement`${this.#block(inner)} ${middle}: ${this.#block(inner)}`;
    return statement`${i} = 0u; if (${test}) goto ${middle}; for (; ${i} < 3u; ${i}++) { ${halves} } ${end}:;`;
  }

  /**
   * Keeps more values alive around a block than there are registers, so that compilers spill them,
   * with masks and descriptors. They come out of a loop, or they would be made where they are used.
   * @param {Place} place
   */
  #crowd(place) {
    this.#uses.crowds = false;
    const [count, seed] = this.#random.pick([
      /** @type {const} */ ([96, "s0"]),
      [112, "PARAM(5u)"],
      [112, "group"],
      [260, "v2"],
    ]);
    const each = (/** @type {(n: number) => string} */ text) =>
      Array.from({ length: count }, (_, n) => text(n)).join(" ");
    const start = each((n) => `uint c${n} = ${seed} + ${n}u;`);
    const turn = each((n) => `c${n} ^= c${(n + 1) % count} >> 1;`);
    const end = each((n) => `v0 += c${n} ^ v0;`);
    const inner = { ...place, depth: place.depth + 1 };
    return statement`{ ${start} for (uint n = 0u; n <= (PARAM(7u) & 1u); n++) { ${turn} } ${this.#block(inner)} ${this.#block(inner)} ${end} }`;
  }

  /** Between these, `tile` is only read. */
  #exchange() {
    const random = this.#random;
    const cell = `tile[cell % ${this.#program.threads}u]`;
    const atomic = `if ((cell & 0x300u) != 0u) ATOMIC_${random.pick(COMMUTING)}(${cell}, value);`;
    const write = random.pick([
      "tile[t] = value;",
      "if ((cell & 1u) != 0u) tile[t] += value;",
      atomic,
    ]);
    return statement`{ uint value = ${this.#any()}, cell = ${this.#any()}; SYNC(); ${write} SYNC(); ${random.pick(WORDS)} += ${cell}; }`;
  }

  /** These stay within 32 lanes, so that the size of a wave does not show. */
  #acrossLanes() {
    const random = this.#random;
    const value = random.oneOf([
      [1, () => statement`SHUFFLE(${this.#any()}, ${this.#any()} & 31u)`],
      [1, () => statement`SHUFFLE_XOR(${this.#any()}, ${1 + random.below(31)}u)`],
      [1, () => statement`BALLOT(${this.#any("bool")})`],
      [1, () => statement`SUM_OF_8(${this.#any()})`],
    ]);
    return statement`${random.pick(WORDS)} += ${value};`;
  }

  #derivative() {
    const [word, axis] = [this.#random.pick(WORDS), this.#random.pick(["X", "Y"])];
    return statement`${word} += U(I(D${axis}(F(${this.#any()} & 0xffffu))));`;
  }
}

/**
 * @param {Tree[]} statements
 * @returns {Tree}
 */
function block(statements) {
  return { kind: "block", parts: statements };
}

/**
 * @param {string} seed
 * @param {Program["dialect"]} dialect
 * @returns {Program}
 */
export function generate(seed, dialect) {
  const random = new Random(seed);
  const words = (/** @type {number} */ length) =>
    Array.from({ length }, () => interestingWord(random));
  const stage = dialect === "glsl" ? random.pick(STAGES) : "compute";
  const isDrawn = stage !== "compute";
  /** @type {Omit<Program, "helper" | "body">} */
  const frame = {
    dialect,
    stage,
    threads: isDrawn ? PICTURE.width * PICTURE.height : random.pick([20, 32, 48, 64, 64, 96, 128]),
    groups: isDrawn ? 1 : 2,
    listLength: random.pick([3, 4, 8, 13, 40]),
    words: { data: words(256), params: words(16), totals: words(28), table: words(16) },
  };
  const generator = new Generator(random, frame);
  return { ...frame, helper: generator.helper(), body: generator.body() };
}
