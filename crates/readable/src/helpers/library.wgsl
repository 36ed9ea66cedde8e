// A function, since a constant expression may not be infinite, NaN or negative zero.
fn from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn is_nan(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn without_negative_zero(x: f32) -> f32 {
    let bits: u32 = bitcast<u32>(x);
    return bitcast<f32>(select(bits, 0u, (bits & 0x7f800000u) == 0u));
}

// With one NaN, the other operand.
fn min_number(x: f32, y: f32) -> f32 {
    return select(select(min(x, y), x, is_nan(y)), y, is_nan(x));
}

// With one NaN, the other operand.
fn max_number(x: f32, y: f32) -> f32 {
    return select(select(max(x, y), x, is_nan(y)), y, is_nan(x));
}

// A NaN gives 0.
fn saturate_number(x: f32) -> f32 {
    return select(0.0, min(x, 1.0), x > 0.0 && !is_nan(x));
}

// Defined for zero and for negative numbers too.
fn log2_of_any(x: f32) -> f32 {
    return select(bitcast<f32>(select(0x7fc00000u, 0xff800000u, x == 0.0)), log2(x), x > 0.0);
}

// Zero times anything is zero, even times infinity.
fn multiply_legacy(x: f32, y: f32) -> f32 {
    return select(x * y, 0.0, x == 0.0 || y == 0.0);
}

// Anything to the power of zero is one.
fn pow_legacy(x: f32, y: f32) -> f32 {
    return exp2(multiply_legacy(log2(x), y));
}

// Truncates and saturates. A NaN gives 0.
fn to_int(x: f32) -> i32 {
    if (abs(x) < 2147483648.0) { return i32(x); }
    if (x > 0.0) { return 0x7fffffff; }
    return select(0, ~0x7fffffff, x < 0.0);
}

// Truncates and saturates. A NaN gives 0.
fn to_uint(x: f32) -> u32 {
    if (x >= 4294967296.0) { return 0xffffffffu; }
    return select(0u, u32(x), x > 0.0);
}

// Rounds to nearest, which a plain conversion need not.
fn to_float(x: u32) -> f32 {
    return f32(x & 0xffff0000u) + f32(x & 0xffffu);
}

// The half-precision float in the low 16 bits.
fn from_half(bits: u32) -> f32 {
    let magnitude: u32 = bits & 0x7fffu;
    var wide: u32 = (magnitude << 13u) + select(0x38000000u, 0x70000000u, magnitude >= 0x7c00u);
    if (magnitude < 0x400u) { wide = bitcast<u32>(f32(magnitude) / 16777216.0); }
    return bitcast<f32>(wide | ((bits & 0x8000u) << 16u));
}

// The bits of the nearest half-precision float.
fn to_half(x: f32) -> u32 {
    let bits: u32 = bitcast<u32>(x);
    let magnitude: u32 = bits & 0x7fffffffu;
    if (magnitude > 0x7f800000u) { return 0x7e00u; }
    var narrow: u32 = min((magnitude - 0x37fff001u + ((magnitude >> 13u) & 1u)) >> 13u, 0x7c00u);
    if (magnitude < 0x38800000u) { narrow = u32(round(abs(x) * 16777216.0)); }
    return narrow | ((bits >> 16u) & 0x8000u);
}

// The bits of a half-precision float, rounded towards zero.
fn to_half_towards_zero(x: f32) -> u32 {
    let bits: u32 = bitcast<u32>(x);
    let magnitude: u32 = bits & 0x7fffffffu;
    if (magnitude > 0x7f800000u) { return 0x7e00u; }
    var narrow: u32 = min((magnitude - 0x38000000u) >> 13u, select(0x7bffu, 0x7c00u, magnitude == 0x7f800000u));
    if (magnitude < 0x38800000u) { narrow = u32(abs(x) * 16777216.0); }
    return narrow | ((bits >> 16u) & 0x8000u);
}

// Rounds to half precision.
fn as_half(x: f32) -> f32 {
    return from_half(to_half(x));
}

// Cuts to half precision.
fn cut_to_half(x: f32) -> f32 {
    return from_half(to_half_towards_zero(x));
}

// x times two to any power. Denormals are flushed.
fn scale_float(x: f32, power: i32) -> f32 {
    let bits: u32 = bitcast<u32>(x);
    let old: i32 = i32((bits >> 23u) & 255u);
    let exponent: i32 = old + clamp(power, -255, 255);
    if (old == 255) { return x; }
    var magnitude: u32 = (u32(exponent) << 23u) | (bits & 0x7fffffu);
    if (exponent >= 255) { magnitude = 0x7f800000u; }
    if (min(old, exponent) < 1) { magnitude = 0u; }
    return bitcast<f32>(magnitude | (bits & 0x80000000u));
}

// The high word of the product.
fn multiply_high(x: u32, y: u32) -> u32 {
    let first: u32 = (x >> 16u) * (y & 0xffffu) + (((x & 0xffffu) * (y & 0xffffu)) >> 16u);
    let second: u32 = (x & 0xffffu) * (y >> 16u) + (first & 0xffffu);
    return (x >> 16u) * (y >> 16u) + (first >> 16u) + (second >> 16u);
}

fn multiply_high_signed(x: i32, y: i32) -> i32 {
    return i32(multiply_high(u32(x), u32(y))) - select(0, y, x < 0) - select(0, x, y < 0);
}

// Division by zero gives the dividend.
fn divide(x: u32, y: u32) -> u32 {
    return x / max(y, 1u);
}

// Division by zero leaves nothing.
fn remainder(x: u32, y: u32) -> u32 {
    return x % max(y, 1u);
}

// Division by zero, and an overflow, give the dividend.
fn divide_signed(x: i32, y: i32) -> i32 {
    return select(x / select(y, 1, y == 0 || y == -1), -x, y == -1);
}

// It has the sign of the dividend.
fn remainder_signed(x: i32, y: i32) -> i32 {
    return select(x - divide_signed(x, y) * y, 0, y == 0);
}

fn count_bits(x: u32) -> u32 {
    let pairs: u32 = x - ((x >> 1u) & 0x55555555u);
    let nibbles: u32 = (pairs & 0x33333333u) + ((pairs >> 2u) & 0x33333333u);
    return (((nibbles + (nibbles >> 4u)) & 0x0f0f0f0fu) * 0x01010101u) >> 24u;
}

fn reverse_bits(x: u32) -> u32 {
    var reversed: u32 = 0u;
    for (var bit: u32 = 0u; bit < 32u; bit++) { reversed |= ((x >> bit) & 1u) << (31u - bit); }
    return reversed;
}

// All ones for zero.
fn lowest_bit(x: u32) -> u32 {
    return select(count_bits(~x & (x - 1u)), 0xffffffffu, x == 0u);
}

// All ones for zero.
fn highest_bit(x: u32) -> u32 {
    return select(31u - lowest_bit(reverse_bits(x)), 0xffffffffu, x == 0u);
}

// 64-bit integers are pairs of words, the low one first.
fn add64(x: vec2u, y: vec2u) -> vec2u {
    return vec2u(x.x + y.x, x.y + y.y + u32(x.x + y.x < x.x));
}

fn subtract64(x: vec2u, y: vec2u) -> vec2u {
    return vec2u(x.x - y.x, x.y - y.y - u32(x.x < y.x));
}

fn multiply64(x: vec2u, y: vec2u) -> vec2u {
    return vec2u(x.x * y.x, multiply_high(x.x, y.x) + x.x * y.y + x.y * y.x);
}

fn shift_left64(x: vec2u, count: u32) -> vec2u {
    let bits: u32 = count & 31u;
    if ((count & 32u) != 0u) { return vec2u(0u, x.x << bits); }
    return vec2u(x.x << bits, (x.y << bits) | ((x.x >> 1u) >> (31u - bits)));
}

fn shift_right64(x: vec2u, count: u32) -> vec2u {
    let bits: u32 = count & 31u;
    if ((count & 32u) != 0u) { return vec2u(x.y >> bits, 0u); }
    return vec2u((x.x >> bits) | ((x.y << 1u) << (31u - bits)), x.y >> bits);
}

fn shift_right_signed64(x: vec2u, count: u32) -> vec2u {
    if (x.y < 0x80000000u) { return shift_right64(x, count); }
    return ~shift_right64(~x, count);
}

fn less64(x: vec2u, y: vec2u) -> bool {
    return select(x.y < y.y, x.x < y.x, x.y == y.y);
}

fn less_signed64(x: vec2u, y: vec2u) -> bool {
    return select(i32(x.y) < i32(y.y), x.x < y.x, x.y == y.y);
}

// In the first lane that is active, or else in lane 0.
fn read_first_lane(x: u32, is_active: bool) -> u32 {
    let first: u32 = subgroupBallotFindLSB(subgroupBallot(is_active));
    return subgroupShuffle(x, select(0u, first, subgroupAny(is_active)));
}

// With one NaN, the other operand.
fn min_double(x: f64, y: f64) -> f64 {
    return select(select(min(x, y), x, isnan(y)), y, isnan(x));
}

// With one NaN, the other operand.
fn max_double(x: f64, y: f64) -> f64 {
    return select(select(max(x, y), x, isnan(y)), y, isnan(x));
}

// A NaN gives 0.
fn saturate_double(x: f64) -> f64 {
    return select(0.0lf, min(x, 1.0lf), x > 0.0lf);
}

// Some drivers leave the fraction of a large double in trunc.
fn truncate_double(x: f64) -> f64 {
    return select(floor(x), ceil(x), x < 0.0lf);
}

// Some drivers round ties wrongly in roundEven. Adding 2^52 rounds them rightly.
fn round_double(x: f64) -> f64 {
    precise var whole: f64 = abs(x) + 4503599627370496.0lf;
    whole -= 4503599627370496.0lf;
    let bits: vec2u = unpackDouble2x32(whole) | (unpackDouble2x32(x) & vec2u(0u, 0x80000000u));
    return select(x, packDouble2x32(bits), abs(x) < 4503599627370496.0lf);
}

// x times two to any power, in three factors of which only the last rounds.
fn scale_double(x: f64, power: i32) -> f64 {
    precise var scaled: f64 = x;
    var left: i32 = power;
    for (var turn: i32 = 0; turn < 3; turn++) {
        var part: i32 = select(select(0, -969, left < -1022), 1023, left > 1023);
        if (turn == 2) { part = clamp(left, -1022, 1023); }
        scaled *= packDouble2x32(vec2u(0u, u32(part + 1023) << 20u));
        left -= part;
    }
    return scaled;
}

// Truncates and saturates. A NaN gives 0.
fn double_to_int(x: f64) -> i32 {
    return select(i32(clamp(x, -2147483648.0lf, 2147483647.0lf)), 0, isnan(x));
}

// Truncates and saturates. A NaN gives 0.
fn double_to_uint(x: f64) -> u32 {
    return select(0u, u32(min(x, 4294967295.0lf)), x > 0.0lf);
}
