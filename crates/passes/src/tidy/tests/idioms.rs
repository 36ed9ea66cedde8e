use std::f32::consts::TAU;

use shaderlift_ir::{Builder, Builtin, Function, Op, Value};

use super::{tidied, tidied_and_checked};

fn function<const N: usize>(body: impl FnOnce(&mut Builder, [Value; 4]) -> [Value; N]) -> Function {
    let mut function = Function::new(32);
    let b = &mut Builder::new(&mut function);
    let inputs = [0, 1, 2, 3].map(|index| b.input(Op::Varying, index));
    for result in body(b, inputs) {
        b.output(0, Value::TRUE, result);
    }
    function
}

/// The first output as an expression, with the varyings as a, b, c and d.
fn spelt(function: &Function) -> String {
    fn spell(function: &Function, value: Value) -> String {
        let inst = function.inst(value);
        let operands: Vec<String> = function.operands(value).iter().map(|&x| spell(function, x)).collect();
        match inst.op {
            Op::Const => inst.args[0].0.to_string(),
            Op::Varying => "abcd"[usize::from(inst.imm)..][..1].into(),
            Op::Builtin => format!("{:?}", Builtin::ALL[usize::from(inst.imm)]),
            op => format!("{}({})", op.name(), operands.join(", ")),
        }
    }
    let output = function.instructions().find(|&value| function.op(value) == Op::Output).unwrap();
    spell(function, function.operands(output)[1])
}

fn checked<const N: usize>(body: impl FnOnce(&mut Builder, [Value; 4]) -> [Value; N]) -> String {
    spelt(&tidied_and_checked(&function(body), 2000))
}

fn high_product(b: &mut Builder, op: Op, x: Value, factor: u32) -> Value {
    let factor = b.u32(factor);
    b.pure(op, &[x, factor])
}

#[test]
fn an_exact_reciprocal_is_a_division_and_no_other_is() {
    let by = |factor: u32, shift: u32| {
        checked(|b, [x, ..]| {
            let high = high_product(b, Op::UMulHi, x, factor);
            [b.shr_imm(high, shift)]
        })
    };
    assert_eq!(by(0xaaaa_aaab, 1), "udiv(a, 3)");
    assert_eq!(by(0x1062_4dd3, 6), "udiv(a, 1000)");
    assert_eq!(by(0x0066_3d81, 0), "udiv(a, 641)");
    // Right only for dividends below 2³¹, and below 3,435,973,841.
    assert_eq!(by(0x5555_5556, 0), "umul_hi(a, 1431655766)");
    assert_eq!(by(0x9249_2493, 2), "shr(umul_hi(a, 2454267027), 2)");
}

#[test]
fn every_way_to_divide_by_seven_is_found() {
    let wide = checked(|b, [x, ..]| {
        let high = high_product(b, Op::UMulHi, x, 0x2492_4925);
        let rest = b.isub(x, high);
        let half = b.shr_imm(rest, 1);
        let sum = b.iadd(high, half);
        let quotient = b.shr_imm(sum, 2);
        let eightfold = b.shl_imm(quotient, 3);
        let sevenfold = b.isub(eightfold, quotient);
        [b.isub(x, sevenfold)]
    });
    assert_eq!(wide, "urem(a, 7)");
    let rounded_down = checked(|b, [x, ..]| {
        let raised = b.iadd_imm(x, 1);
        let wraps = b.ult(raised, x);
        let saturated = b.select(wraps, Value::ONES, raised);
        let high = high_product(b, Op::UMulHi, saturated, 0x4924_9249);
        [b.shr_imm(high, 1)]
    });
    assert_eq!(rounded_down, "udiv(a, 7)");
    let signed = checked(|b, [x, ..]| {
        let high = high_product(b, Op::SMulHi, x, 0x9249_2493);
        let sum = b.iadd(high, x);
        let (floor, sign) = (b.sar_imm(sum, 2), b.shr_imm(sum, 31));
        [b.iadd(floor, sign)]
    });
    assert_eq!(signed, "sdiv(a, 7)");
}

#[test]
fn a_biased_shift_is_a_signed_division() {
    let found = checked(|b, [x, ..]| {
        let sign = b.sar_imm(x, 31);
        let bias = b.shr_imm(sign, 29);
        let sum = b.iadd(x, bias);
        [b.sar_imm(sum, 3)]
    });
    assert_eq!(found, "sdiv(a, 8)");
}

fn divide(b: &mut Builder, x: Value, y: Value) -> [Value; 2] {
    let (float, one, scale) = (b.u_to_f(y), b.f32(1.0), b.u32(0x4f7f_fffe));
    let reciprocal = b.fdiv(one, float);
    let scaled = b.fmul(scale, reciprocal);
    let (estimate, negative) = (b.f_to_u(scaled), b.isub(Value::ZERO, y));
    let error = b.imul(negative, estimate);
    let step = b.umul_hi(estimate, error);
    let refined = b.iadd(estimate, step);
    let mut quotient = b.umul_hi(x, refined);
    let product = b.imul(quotient, y);
    let mut rest = b.isub(x, product);
    for _ in 0..2 {
        let (fits, raised, reduced) = (b.ult(rest, y), b.iadd_imm(quotient, 1), b.isub(rest, y));
        (quotient, rest) = (b.select(fits, quotient, raised), b.select(fits, rest, reduced));
    }
    [quotient, rest]
}

#[test]
fn the_division_sequence_keeps_its_answer_for_zero() {
    assert_eq!(
        checked(|b, [x, y, ..]| divide(b, x, y)),
        "select(ieq(b, 0), iadd(umax(a, 1), 1), udiv(a, b))"
    );
    let signed = checked(|b, [x, y, ..]| {
        let y = b.or_imm(y, 1);
        let [top, bottom] = [x, y].map(|operand| {
            let negative = b.isub(Value::ZERO, operand);
            b.smax(operand, negative)
        });
        let ([quotient, rest], signs) = (divide(b, top, bottom), b.xor(x, y));
        [(quotient, signs), (rest, x)].map(|(result, sign)| {
            let (is_negative, negative) = (b.slt(sign, Value::ZERO), b.isub(Value::ZERO, result));
            b.select(is_negative, negative, result)
        })
    });
    assert_eq!(signed, "sdiv(a, or(b, 1))");
}

#[test]
fn words_with_a_carry_are_one_number() {
    let sum = checked(|b, [x, x_high, y, y_high]| {
        let (low, highs) = (b.iadd(x, y), b.iadd(x_high, y_high));
        let wraps = b.ult(low, x);
        let carry = b.bool_to_word(wraps);
        [low, b.iadd(highs, carry)]
    });
    assert_eq!(sum, "low(iadd64(pack(a, b), pack(c, d)))");
    let product = checked(|b, [x, x_high, y, y_high]| {
        let (low, high, first, second) =
            (b.imul(x, y), b.umul_hi(x, y), b.imul(x, y_high), b.imul(x_high, y));
        let crossed = b.iadd(first, second);
        [b.iadd(crossed, high), low]
    });
    assert_eq!(product, "high(imul64(pack(a, b), pack(c, d)))");
    let shift = checked(|b, [low, high, count, _]| {
        let (bit, rest, once) = (b.and_imm(count, 32), b.not(count), b.shl_imm(high, 1));
        let (is_short, kept, spill) = (b.ieq(bit, Value::ZERO), b.shr(low, count), b.shl(once, rest));
        let (short, long, sign) = (b.or(kept, spill), b.sar(high, count), b.sar_imm(high, 31));
        let low = b.select(is_short, short, long);
        [b.select(is_short, long, sign), low]
    });
    assert_eq!(shift, "high(sar64(pack(a, b), c))");
}

#[test]
fn a_field_comes_from_what_was_packed() {
    let found = checked(|b, _| {
        let (x, y) = (b.builtin(Builtin::LocalX), b.builtin(Builtin::LocalY));
        let raised = b.shl_imm(y, 16);
        let packed = b.or(x, raised);
        [b.field(packed, 16, 10), b.field(packed, 0, 16)]
    });
    assert_eq!(found, "LocalY");
}

#[test]
fn an_address_loses_its_shift_only_where_it_cannot_wrap() {
    let index = |element: fn(&mut Builder) -> Value| {
        checked(|b, _| {
            let element = element(b);
            let start = b.shl_imm(element, 5);
            let bytes = b.iadd_imm(start, 24);
            let word = b.shr_imm(bytes, 2);
            [b.load(0, Value::TRUE, word)]
        })
    };
    assert_eq!(index(|b| b.builtin(Builtin::GroupX)), "load(1, iadd(imul(GroupX, 8), 6))");
    assert_eq!(index(|b| b.input(Op::Varying, 0)), "load(1, iadd(shr(shl(a, 5), 2), 6))");
}

#[test]
fn a_sine_of_turns_takes_the_authors_radians() {
    let found = spelt(&tidied(&function(|b, [x, ..]| {
        let (factor, turn) = (b.f32(0.4 * TAU.recip()), b.f32(TAU));
        let turns = b.fmul(factor, x);
        let whole = b.round_even(turns);
        let part = b.fsub(turns, whole);
        let angle = b.fmul(part, turn);
        [b.sin(angle)]
    })));
    assert_eq!(found, format!("sin(fmul(a, {}))", 0.4f32.to_bits()));
}
