//! What arithmetic lifts to, against the same computation in Rust.

use fastrand::Rng;
use shaderlift_maxwell::isa::{Instruction, Modifier, Opcode, Type, assemble, decode};
use shaderlift_maxwell::lift::{Unit, lift_step};

use crate::thread::{MACHINE, Thread};
use crate::words::{generator, of_every_encoding};

/// A number with runs of equal bits, which make carries and ties.
fn operand(rng: &mut Rng) -> u64 {
    let run = u64::MAX >> rng.u32(..64) << rng.u32(..64);
    match rng.u32(..5) {
        0 => run,
        1 => !run,
        2 => rng.u64(..) & run,
        3 => rng.u64(..) | run,
        _ => rng.u64(..) >> rng.u32(..64),
    }
}

/// The code has three numbers in R2 to R7, and leaves one in R0 and R1.
#[track_caller]
fn check(code: &str, expected: impl Fn(u64, u64, u64) -> u64) {
    let words = assemble(code).unwrap().into_iter().enumerate().filter(|(index, _)| index % 4 != 0);
    let instructions: Vec<Instruction> = words.map(|(_, word)| decode(word, 8).unwrap()).collect();
    let mut rng = generator();
    for _ in 0..150 {
        let [x, other, z] = [(); 3].map(|()| operand(&mut rng));
        let y = if rng.u32(..4) == 0 { x & !0xffff_ffff | other >> 32 } else { other };
        let mut thread = Thread::new(&[]);
        thread.variables[2..8]
            .copy_from_slice([x, y, z].map(|number| [number as u32, (number >> 32) as u32]).as_flattened());
        instructions.iter().for_each(|instruction| thread.run(instruction));
        let result = u64::from(thread.variables[0]) | u64::from(thread.variables[1]) << 32;
        assert_eq!(result, expected(x, y, z), "{code} of {x:#x}, {y:#x}, {z:#x}");
    }
}

fn word(value: impl Into<i128>) -> u64 {
    u64::from(value.into() as u32)
}

#[test]
fn carries_make_64_bit_sums() {
    check("IADD R0.CC, R2, R4; IADD.X R1, R3, R5", |x, y, _| x.wrapping_add(y));
    check("IADD R0.CC, R2, -R4; IADD.X R1, R3, -R5", |x, y, _| x.wrapping_sub(y));
    check("IADD R0.CC, -R2, R4; IADD.X R1, -R3, R5", |x, y, _| y.wrapping_sub(x));
    check("IADD3 R0.CC, R2, R4, R6; IADD3.X R1, R3, R5, R7", |x, y, z| x.wrapping_add(y).wrapping_add(z));
    check("IADD3 R0.CC, -R2, -R4, R6; IADD3.X R1, -R3, -R5, R7", |x, y, z| z.wrapping_sub(x).wrapping_sub(y));
    check("IADD3 R0.CC, R2, -R4, -R6; IADD3.X R1, R3, -R5, -R7", |x, y, z| x.wrapping_sub(y).wrapping_sub(z));
    check("IADD3 R0, -R2, -R4, -R6", |x, y, z| word(-i128::from(x) - i128::from(y) - i128::from(z)));
    check("LEA R0.CC, R2, R4, 5; LEA.HI.X R1, R2, R5, R3, 5", |x, y, _| (x << 5).wrapping_add(y));
    check("LEA R0.CC, -R2, R4, 5; LEA.HI.X R1, -R2, R5, R3, 5", |x, y, _| y.wrapping_sub(x << 5));
    check("IADD.SAT R0, R2, -R4", |x, y, _| word((x as i32).saturating_sub(y as i32)));
}

#[test]
fn the_condition_code_compares_64_bits() {
    use std::cmp::Ordering;
    type Holds = fn(Ordering) -> bool;
    let tests: [(&str, Holds); 6] = [
        ("LT", Ordering::is_lt),
        ("EQ", Ordering::is_eq),
        ("LE", Ordering::is_le),
        ("GT", Ordering::is_gt),
        ("NE", Ordering::is_ne),
        ("GE", Ordering::is_ge),
    ];
    for (name, holds) in tests {
        let code = |ty: &str| format!("IADD RZ.CC, R2, -R4; ISET.{name}.{ty}.X.AND R0, R3, R5, PT");
        check(&code("U32"), |x, y, _| word(-i32::from(holds(x.cmp(&y)))));
        check(&code("S32"), |x, y, _| word(-i32::from(holds((x as i64).cmp(&(y as i64))))));
    }
    check("IMNMX.XHI R1.CC, R3, R5, PT; IMNMX.U32.XLO R0, R2, R4, PT", |x, y, _| {
        (x as i64).min(y as i64) as u64
    });
    check("IMNMX.U32.XHI R1.CC, R3, R5, !PT; IMNMX.U32.XLO R0, R2, R4, !PT", |x, y, _| x.max(y));
}

#[test]
fn products_have_their_signs() {
    let unsigned = |x: u64| i64::from(x as u32);
    let signed = |x: u64| i64::from(x as i32);
    check("IMUL R0, R2, R4; IMUL.HI R1, R2, R4", |x, y, _| (signed(x) * signed(y)) as u64);
    check("IMUL R0, R2, R4; IMUL.U32.S32.HI R1, R2, R4", |x, y, _| (unsigned(x) * signed(y)) as u64);
    check("IMAD.U32.U32 R0.CC, R2, R4, R6; IMAD.U32.U32.HI.X R1, R2, R4, R7", |x, y, z| {
        (word(x) * word(y)).wrapping_add(z)
    });
    check("IMAD R0.CC, -R2, R4, R6; IMAD.HI.X R1, -R2, R4, R7", |x, y, z| {
        z.wrapping_sub((signed(x) * signed(y)) as u64)
    });
    check(
        "XMAD R8, R2, R4, RZ; XMAD.U16.S16 R9, R2, R4.H1, RZ; XMAD.S16.S16.CSFU R10, R2.H1, R4.H1, RZ
         XMAD.S16.U16.CHI R8, R2.H1, R4, R8; IADD3.RS R0, R8, R9, R10",
        |x, y, _| word((signed(x) * signed(y)) >> 32),
    );
    check("VMAD.S32.U32.SHR_15.SAT R0, R2, R4, -R6", |x, y, z| {
        word(
            ((i128::from(signed(x) * unsigned(y)) - i128::from(signed(z))) >> 15)
                .clamp(i32::MIN.into(), i32::MAX.into()),
        )
    });
}

#[test]
fn video_instructions_do_not_overflow() {
    check("VADD.UD.S32.U32.SAT R0, R2, -R4, RZ", |x, y, _| {
        word((i64::from(x as i32) - i64::from(y as u32)).max(0))
    });
    check("VADD.S16.U8.SAT.MRG_8B2 R0, R2.H1, R4.B3, R6", |x, y, z| {
        let sum = (i32::from((x >> 16) as i16) + i32::from((y >> 24) as u8)).clamp(-128, 127);
        word(z) & !0xff_0000 | u64::from(sum as u8) << 16
    });
    check("VABSDIFF.S32.U32.SAT R0, R2, R4, RZ", |x, y, _| {
        i64::from(x as i32).abs_diff(word(y) as i64).min(u32::MAX.into())
    });
    check("VSHL.UD.U32.U8.SAT R0, R2, R4, RZ", |x, y, _| {
        (word(x) << (y & 0xff).min(32)).min(u32::MAX.into())
    });
    check("VSHR.S32.U32.W.MAX R0, R2, R4, R6", |x, y, z| word((x as i32 >> (y & 31)).max(z as i32)));
    check("VABSDIFF4.U8.U8.ACC R0, R2, R4, R6", |x, y, z| {
        word(
            (0..4)
                .map(|byte| i128::from(x.to_le_bytes()[byte].abs_diff(y.to_le_bytes()[byte])))
                .sum::<i128>()
                + i128::from(z),
        )
    });
}

#[test]
fn every_truth_table_is_exact() {
    for table in 0..=255 {
        let mut thread = Thread::new(&[]);
        thread.variables[1..4].copy_from_slice(&[0xf0, 0xcc, 0xaa]);
        thread.run(&decode(assemble(&format!("LOP3.LUT R0, R1, R2, R3, {table}")).unwrap()[1], 8).unwrap());
        assert_eq!(thread.variables[0] & 0xff, table);
    }
}

/// The nearest single, or its neighbour if that lies on the wrong side of the exact value.
fn directed(nearest: f32, to_exact: std::cmp::Ordering, rounding: &str) -> u64 {
    let goes_down = rounding == "RM" || rounding == "RZ" && nearest > 0.0;
    let result = match (rounding, goes_down) {
        ("RN", _) => nearest,
        (_, true) if to_exact.is_gt() => nearest.next_down(),
        (_, false) if to_exact.is_lt() => nearest.next_up(),
        _ => nearest,
    };
    result.to_bits().into()
}

#[test]
fn conversions_round_as_they_are_told() {
    for rounding in ["RN", "RM", "RP", "RZ"] {
        let convert = |x: i128| directed(x as f32, (x as f32 as i128).cmp(&x), rounding);
        check(&format!("I2F.F32.U32.{rounding} R0, R2"), |x, _, _| convert((x as u32).into()));
        check(&format!("I2F.F32.S32.{rounding} R0, R2"), |x, _, _| convert((x as i32).into()));
        check(&format!("I2F.F32.U64.{rounding} R0, R2"), |x, _, _| convert(x.into()));
        check(&format!("I2F.F32.S64.{rounding} R0, R2"), |x, _, _| convert((x as i64).into()));
        check(&format!("I2F.F64.S64 R8, R2; F2F.F32.F64.{rounding} R0, R8"), |x, _, _| {
            convert(x as i64 as f64 as i128)
        });
    }
    check("I2F.F64.U64 R0, R2", |x, _, _| (x as f64).to_bits());
    check("I2F.F64.S64 R8, R2; DMUL R8, R8, 1.5; F2I.S64.F64.FLOOR R0, R8", |x, _, _| {
        (x as i64 as f64 * 1.5).floor() as i64 as u64
    });
    check("I2F.F32.S64 R8, R2; FMUL R8, R8, 2.5; F2I.U64.F32.TRUNC R0, R8", |x, _, _| {
        (x as i64 as f32 * 2.5) as u64
    });
    check("I2F.F16.U16.RP R8, R2; F2I.U32.F16 R0, R8", |x, _, _| {
        let step = 1 << (x as u16 >> 10).max(1).ilog2();
        Some(u64::from(x as u16).next_multiple_of(step)).filter(|&up| up <= 65504).unwrap_or(u32::MAX.into())
    });
}

#[test]
fn all_arithmetic_is_lifted_but_for_what_is_listed() {
    let instructions = of_every_encoding(60).into_iter().filter_map(|word| decode(word, 8).ok());
    for i in instructions.filter(|i| Unit::of(i.opcode) == Unit::Alu) {
        let is_listed = match i.opcode {
            Opcode::SHL | Opcode::SHR | Opcode::SHF => {
                i.has(Modifier::X) || i.has(Modifier::XHI) || i.has(Modifier::L) && i.has(Modifier::HI)
            }
            Opcode::F2F => i.types.contains(&Type::F16) && i.types.contains(&Type::F64),
            Opcode::VMAD => i.has(Modifier::SAT) && i.types == [Type::U32; 3] && (i.a.negate || i.c.negate),
            _ => false,
        };
        assert_eq!(lift_step(&i, MACHINE).is_err(), is_listed, "{i}");
    }
}
