// The functions that generated expressions call. Each is defined for every argument.

/**
 * @typedef {import("./tree.mjs").Type} Type
 * @typedef {"glsl" | "opencl" | "cuda" | "host"} Dialect
 * @typedef {object} Operation
 * @property {string} name
 * @property {Type} result
 * @property {Type[]} parameters They are named a, b and c.
 * @property {string} family A program draws on only some families, so that each gets its turn.
 * @property {(dialect: Dialect) => string} body
 * @typedef {[signature: string, body: string, spellings?: Partial<Record<Dialect, string>>]} Row
 */

const field = "I(b & 15u), I(c & 15u) + 1";
const fieldMask = "((2u << (c & 15u)) - 1u)";
const signedDivisor = "I((b & 0x8000ffffu) | 1u)";
const halves = (/** @type {(x: string, y: string) => string} */ each) =>
  `((${each("(a & 0xffffu)", "(b & 0xffffu)")}) & 0xffffu) | (${each("(a >> 16)", "(b >> 16)")}) << 16`;
const bytes = (/** @type {(at: number) => string} */ each) => [0, 8, 16, 24].map(each).join(" + ");

/** @type {Record<string, Row[]>} */
const FAMILIES = {
  basic: [
    ["uint add(uint, uint)", "a + b"],
    ["uint subtract(uint, uint)", "a - b"],
    ["uint multiply(uint, uint)", "a * b"],
    ["uint both(uint, uint)", "a & b"],
    ["uint either(uint, uint)", "a | b"],
    ["uint differ(uint, uint)", "a ^ b"],
    ["uint invert(uint)", "~a"],
    ["uint negate(uint)", "0u - a"],
    ["uint shift_left(uint, uint)", "a << (b & 31u)"],
    ["uint shift_right(uint, uint)", "a >> (b & 31u)"],
    ["uint shift_signed(uint, uint)", "U(I(a) >> (b & 31u))"],
    ["uint choose(bool, uint, uint)", "a ? b : c"],
    ["uint count(bool)", "U(a)"],
    ["bool below(uint, uint)", "a < b"],
    ["bool at_least(uint, uint)", "a >= b"],
    ["bool less(uint, uint)", "I(a) < I(b)"],
    ["bool at_most(uint, uint)", "I(a) <= I(b)"],
    ["bool alike(uint, uint)", "(a & 3u) == (b & 3u)"],
    ["bool odd(uint)", "(a & 1u) != 0u"],
    ["bool has_bit(uint, uint)", "(a >> (b & 31u) & 1u) != 0u"],
    ["bool and_also(bool, bool)", "a && b"],
    ["bool or_else(bool, bool)", "a || b"],
    ["bool unlike(bool, bool)", "a != b"],
    ["bool unless(bool)", "!a"],
    ["bool choose_bool(bool, bool, bool)", "a ? b : c"],
  ],
  ranges: [
    ["uint least(uint, uint)", "a < b ? a : b", { glsl: "min(a, b)" }],
    ["uint most(uint, uint)", "a > b ? a : b", { glsl: "max(a, b)" }],
    ["uint least_signed(uint, uint)", "I(a) < I(b) ? a : b", { glsl: "U(min(I(a), I(b)))" }],
    ["uint most_signed(uint, uint)", "I(a) > I(b) ? a : b", { glsl: "U(max(I(a), I(b)))" }],
    ["uint limit(uint)", "U(I(a) < -100 ? -100 : I(a) > 900 ? 900 : I(a))"],
    ["uint magnitude(uint)", "I(a) < 0 ? 0u - a : a"],
    ["uint signum(uint)", "U(I(I(a) > 0) - I(I(a) < 0))", { glsl: "U(sign(I(a)))" }],
    ["uint apart(uint, uint)", "a > b ? a - b : b - a"],
    ["uint add_saturating(uint, uint)", "a + b < a ? 0xffffffffu : a + b"],
    ["uint subtract_saturating(uint, uint)", "a > b ? a - b : 0u"],
  ],
  bits: [
    ["uint ones(uint)", "__builtin_popcount(a)", { glsl: "U(bitCount(a))", cuda: "__popc(a)" }],
    [
      "uint lowest(uint)",
      "a ? __builtin_ctz(a) : ~0u",
      { glsl: "U(findLSB(a))", cuda: "__ffs(a) - 1" },
    ],
    [
      "uint highest(uint)",
      "a ? 31 - __builtin_clz(a) : ~0u",
      { glsl: "U(findMSB(a))", cuda: "31 - __clz(a)" },
    ],
    [
      "uint reversed(uint)",
      "reverse_bits(a)",
      { glsl: "bitfieldReverse(a)", cuda: "__brev(a)", opencl: "__builtin_bitreverse32(a)" },
    ],
    [
      "uint extract(uint, uint, uint)",
      `a >> (b & 15u) & ${fieldMask}`,
      { glsl: `bitfieldExtract(a, ${field})` },
    ],
    [
      "uint extract_signed(uint, uint, uint)",
      "U(I(a << (31u - (b & 15u) - (c & 15u))) >> (31u - (c & 15u)))",
      { glsl: `U(bitfieldExtract(I(a), ${field}))` },
    ],
    [
      "uint insert(uint, uint, uint)",
      `(a & ~(${fieldMask} << (b & 15u))) | (c >> 4 & ${fieldMask}) << (b & 15u)`,
      { glsl: `bitfieldInsert(a, c >> 4, ${field})` },
    ],
    ["uint blend(uint, uint, uint)", "(a & b) | (~a & c)"],
    ["uint turn(uint, uint)", "a << (b & 31u) | a >> ((0u - b) & 31u)"],
    ["uint swap_bytes(uint)", "a << 24 | (a & 0xff00u) << 8 | (a >> 8 & 0xff00u) | a >> 24"],
  ],
  products: [
    ["uint multiply_high(uint, uint)", "U(L(a) * L(b) >> 32)"],
    ["uint multiply_high_signed(uint, uint)", "U(S(I(a)) * S(I(b)) >> 32)"],
    ["uint multiply_24(uint, uint, uint)", "(a & 0xffffffu) * (b & 0xffffffu) + c"],
    ["uint multiply_16(uint, uint, uint)", "U((I(a) >> 16) * (I(b << 16) >> 16)) + c"],
    ["uint dot_bytes(uint, uint)", bytes((at) => `(a >> ${at} & 255u) * (b >> ${at} & 255u)`)],
    ["uint carry(uint, uint, uint)", "c + U(a + b < a)"],
    ["uint borrow(uint, uint, uint)", "c - U(a < b)"],
  ],
  quotients: [
    ["uint divide(uint, uint)", "a / (b >> (b & 31u) | 1u)"],
    ["uint modulo(uint, uint)", "a % ((b & 0xfffu) + 1u)"],
    ["uint divide_signed(uint, uint)", `U(I(a | 1u) / ${signedDivisor})`],
    ["uint seventh(uint)", "a / 7u"],
    ["uint last_digits(uint)", "a % 1000u"],
    ["uint third_signed(uint)", "U(I(a) / 3)"],
    ["uint eighth_signed(uint)", "U(I(a) / 8)"],
  ],
  narrow: [
    ["uint second_byte(uint)", "a >> 8 & 255u"],
    ["uint signed_byte(uint)", "U(I(a << 8) >> 24)"],
    ["uint signed_half(uint)", "U(I(a << 16) >> 16)"],
    ["uint join_halves(uint, uint)", "(a & 0xffffu) | b << 16"],
    ["uint add_8(uint, uint)", "(a + b) & 255u", { glsl: "U(uint8_t(a) + uint8_t(b))" }],
    ["uint times_16(uint, uint)", "a * b & 0xffffu", { glsl: "U(uint16_t(a) * uint16_t(b))" }],
    [
      "uint shift_16(uint, uint)",
      "U(I(a << 16) >> 16 >> (b & 15u))",
      { glsl: "U(I(int16_t(a) >> int16_t(b & 15u)))" },
    ],
    [
      "uint subtract_pairs(uint, uint)",
      halves((x, y) => `${x} - ${y}`),
      { glsl: "pack32(unpack16(a) - unpack16(b))" },
    ],
    [
      "uint most_pairs(uint, uint)",
      halves((x, y) => `${x} > ${y} ? ${x} : ${y}`),
      { glsl: "pack32(max(unpack16(a), unpack16(b)))" },
    ],
    ["bool less_16(uint, uint)", "I(a << 16) < I(b << 16)", { glsl: "int16_t(a) < int16_t(b)" }],
  ],
  longs: [
    ["ulong join(uint, uint)", "L(a) << 32 | L(b)"],
    ["ulong extend(uint)", "L(S(I(a)))"],
    ["ulong multiply_add_long(uint, uint, ulong)", "L(a) * L(b) + c"],
    ["ulong add_long(ulong, ulong)", "a + b"],
    ["ulong subtract_long(ulong, ulong)", "a - b"],
    ["ulong multiply_long(ulong, ulong)", "a * b"],
    ["ulong differ_long(ulong, ulong)", "a ^ ~b"],
    ["ulong shift_left_long(ulong, uint)", "a << (b & 63u)"],
    ["ulong shift_right_long(ulong, uint)", "a >> (b & 63u)"],
    ["ulong shift_signed_long(ulong, uint)", "L(S(a) >> (b & 63u))"],
    ["ulong choose_long(bool, ulong, ulong)", "a ? b : c"],
    ["uint high_word(ulong)", "U(a >> 32)"],
    ["uint fold(ulong)", "U(a >> 32) ^ U(a)"],
    ["bool below_long(ulong, ulong)", "a < b"],
    ["bool at_most_long(ulong, ulong)", "S(a) <= S(b)"],
  ],
  floats: [
    ["small from_byte(uint)", "F(a >> 8 & 255u)"],
    ["small from_signed(uint)", "F(I(a << 21) >> 21) * 0.25f"],
    ["small flip(small)", "-a"],
    ["small size(small)", "ABS(a)"],
    ["small lower(small, small)", "MIN(a, b)"],
    ["small higher(small, small)", "MAX(a, b)"],
    ["small saturated(small)", "MIN(MAX(a, 0.0f), 1.0f)"],
    ["small choose_float(bool, small, small)", "a ? b : c"],
    ["small stepped(small, small)", "b < a ? 0.0f : 1.0f", { glsl: "step(a, b)" }],
    ["small direction(wide)", "a > 0.0f ? 1.0f : a < 0.0f ? -1.0f : 0.0f", { glsl: "sign(a)" }],
    ["small floored(wide)", "MIN(MAX(FLOOR(a), -256.0f), 256.0f)"],
    ["small fraction(small)", "a - FLOOR(a)", { glsl: "fract(a)" }],
    ["small wrapped(wide)", "FLOOR(a - 256.0f * FLOOR(a * 0.00390625f))"],
    ["wide sum(small, small)", "a + b"],
    ["wide doubled(small, small)", "(a - b) * 2.0f"],
    ["wide product(small, small)", "a * b"],
    ["wide fused(small, small, small)", "a * b + c"],
    ["wide between(small, small, small)", "a + (b - a) * c"],
    ["wide ceiling(wide)", "CEIL(a)"],
    ["wide truncated(wide)", "TRUNC(a)"],
    ["wide rounded(wide)", "RINT(a)"],
    ["uint sixteenths(wide)", "U(I(a * 16.0f))"],
    ["uint whole(wide)", "U(ABS(a))"],
    ["uint whole_signed(wide)", "U(I(a))"],
    ["uint float_bits(wide)", "BITS(ABS(a) + 1.0f)"],
    ["bool less_float(wide, wide)", "a < b"],
    ["bool not_more_float(small, small)", "!(a > b)"],
    ["bool is_whole(small)", "FLOOR(a) == a"],
  ],
  halves: [
    [
      "uint half_bits(small)",
      "__builtin_bit_cast(unsigned short, (_Float16)(ABS(a) + 1.0f))",
      { glsl: "packHalf2x16(vec2(ABS(a) + 1.0f, 0))", cuda: "h2_pack(ABS(a) + 1.0f, 0)" },
    ],
    [
      "wide add_halves(small, small)",
      "a + b",
      {
        glsl: "F(float16_t(a) + float16_t(b))",
        opencl: "F((half)a + (half)b)",
        cuda: "h2_high(h2_add(h2_pack(b, a), h2_pack(a, b)))",
      },
    ],
  ],
  doubles: [
    ["uint scale_double(uint, uint)", "U(D(a) * D(b & 255u) * D(0.00390625f))"],
    ["uint mean_double(uint, uint)", "U(I((D(I(a)) + D(I(b))) * D(0.5f)))"],
    ["bool less_double(uint, uint)", "D(a) - D(0.5f) < D(I(b)) * D(2)"],
  ],
};

export const FAMILY_NAMES = Object.keys(FAMILIES);

/** @type {Operation[]} */
export const OPERATIONS = Object.entries(FAMILIES).flatMap(([family, rows]) =>
  rows.map(([signature, body, spellings]) => {
    const [result, name = "", ...parameters] = signature.match(/\w+/g) ?? [];
    return {
      name,
      result: /** @type {Type} */ (result),
      parameters: /** @type {Type[]} */ (parameters),
      family,
      body: (/** @type {Dialect} */ dialect) => spellings?.[dialect] ?? body,
    };
  }),
);
