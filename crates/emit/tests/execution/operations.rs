//! Every pure operation, with operands from memory and with constant ones.

use shaderlift_ir::{Builder, Class, Op, Type, Value, eval};

use crate::draft::{Draft, GROUP_SIZE, invocation, load_row, store_row};
use crate::hosts::{HOSTS, Host, to_bytes, to_words, tool};
use crate::operands::{edges, float_operands, is_allowed, random};

/// An operation on one type, with some operands constant.
#[derive(Clone, Copy, Debug)]
struct Probe {
    op: Op,
    source: Type,
    constants: [Option<u64>; 3],
}

/// The operations whose first operand can have the type.
fn operations(source: Type) -> impl Iterator<Item = Op> {
    use Op::*;
    Op::ALL.iter().copied().filter(move |&op| match op {
        _ if op.class() != Class::Pure => false,
        Tuple | Extract | LaneBit => false,
        _ if (SDiv..=SLt64).contains(&op) => false,
        Select | And | Or | Xor | Not if source == Type::Bool => true,
        DoubleToF | Low | High => source == Type::B64,
        Exp2 | Log2 | Sin | Cos | FToDouble | FToHalf | FToHalfRtz => source == Type::B32,
        _ => source == Type::B32 || source == Type::B64 && (op == Select || float_operands(op) > 0),
    })
}

impl Probe {
    fn operand_type(self, position: usize) -> Type {
        match (self.op, position) {
            (Op::Select, 0) => Type::Bool,
            (Op::Ldexp, 1) => Type::B32,
            _ => self.source,
        }
    }

    fn runs_on(self, host: Host) -> bool {
        host != Host::Chromium || !matches!(self.op, Op::SToDouble | Op::UToDouble | Op::FToDouble)
    }

    /// Builds the operation on a row of three 64-bit operands.
    fn build(self, b: &mut Builder, row: &[Value; 6]) -> Value {
        let operand = |position: usize| match (self.constants[position], self.operand_type(position)) {
            (Some(bits), ty) => b.function.intern_constant(ty, bits),
            (None, Type::B64) => b.pack(row[position * 2], row[position * 2 + 1]),
            (None, Type::B32) => row[position * 2],
            (None, _) => {
                let bit = b.and_imm(row[position * 2], 1);
                b.ine_imm(bit, 0)
            }
        };
        let operands: Vec<Value> = (0..self.op.arity().unwrap()).map(operand).collect();
        b.pure(self.op, &operands)
    }

    /// WGSL lets a browser simplify `0 * x` and `x / inf` as if there were no NaN or
    /// negative zero, and does not define `exp2` of a NaN.
    fn is_open_in_wgsl(self, operands: [u64; 3], got: u64) -> bool {
        let float = |bits: u64| f32::from_bits(bits as u32);
        let want = float(eval::apply(self.op, self.source, operands).unwrap());
        let is_extreme = |&bits: &u64| float(bits) == 0.0 || float(bits).is_infinite();
        match self.op {
            Op::FMul | Op::FDiv if self.constants.iter().flatten().any(is_extreme) => {
                float(got) == 0.0 && (want == 0.0 || want.is_nan())
            }
            Op::Exp2 => want.is_nan(),
            _ => false,
        }
    }

    fn operands(self, case: [u64; 3]) -> [u64; 3] {
        std::array::from_fn(|position| match (self.constants[position], self.operand_type(position)) {
            (Some(bits), _) => bits,
            (None, Type::B64) => case[position],
            (None, Type::B32) => case[position] & 0xffff_ffff,
            (None, _) => case[position] & 1,
        })
    }
}

/// Gives the shader, and the type of each probe's result.
fn draft(probes: &[Probe], cases: &[[u64; 3]]) -> (Draft, Vec<Type>) {
    let mut draft = Draft::compute();
    let words: Vec<u32> =
        cases.as_flattened().iter().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]).collect();
    let input = draft.storage(&words, false);
    let (mut columns, mut types) = (Vec::new(), Vec::new());
    draft.code(|b| {
        let row = load_row(b, input);
        for probe in probes {
            let result = probe.build(b, &row);
            types.push(b.function.ty(result));
            match b.function.ty(result) {
                Type::B64 => columns.extend([b.low(result), b.high(result)]),
                Type::Bool => columns.push(b.bool_to_word(result)),
                _ => columns.push(result),
            }
        }
    });
    let output = draft.results(cases.len() * columns.len());
    draft.code(|b| store_row(b, output, &columns));
    (draft, types)
}

fn check(host: Host, probes: &[Probe], cases: &[[u64; 3]]) {
    let probes: Vec<Probe> = probes.iter().copied().filter(|probe| probe.runs_on(host)).collect();
    let (draft, types) = draft(&probes, cases);
    let mut words = draft.dispatch(host, cases.len()).remove(0).into_iter().map(u64::from);
    let mut faults: Vec<(Op, String)> = Vec::new();
    for &case in cases {
        for (probe, &ty) in probes.iter().zip(&types) {
            let got = words.next().unwrap() | if ty == Type::B64 { words.next().unwrap() << 32 } else { 0 };
            let (op, operands) = (probe.op, probe.operands(case));
            let is_new = || faults.iter().filter(|fault| fault.0 == op).count() < 4;
            let is_open = host == Host::Chromium && probe.is_open_in_wgsl(operands, got);
            if !is_open && !is_allowed(op, probe.source, ty, operands, got) && is_new() {
                let want = eval::apply(op, probe.source, operands).unwrap();
                faults.push((op, format!("{probe:x?} on {operands:x?} gave {got:x}, not {want:x}\n")));
            }
        }
    }
    faults.sort();
    assert!(faults.is_empty(), "{host:?}:\n{}", faults.into_iter().map(|fault| fault.1).collect::<String>());
}

/// Every pair of edges, then random operands.
fn cases(source: Type) -> Vec<[u64; 3]> {
    let (rng, firsts) = (&mut fastrand::Rng::with_seed(1), edges(source));
    // The power of `ldexp` is a word.
    let seconds =
        if source == Type::B64 { [firsts.clone(), edges(Type::B32)].concat() } else { firsts.clone() };
    let pairs = firsts.iter().flat_map(|&x| seconds.iter().map(move |&y| (x, y)));
    let mut cases: Vec<_> = pairs.map(|(x, y)| [x, y, firsts[rng.usize(..firsts.len())]]).collect();
    cases.extend((0..1500).map(|_| [(); 3].map(|()| random(rng, source))));
    cases
}

fn on_memory(source: Type) -> Vec<Probe> {
    operations(source).map(|op| Probe { op, source, constants: [None; 3] }).collect()
}

/// Each operation with each constant in each place.
fn on_constants(source: Type, integers: &[u64], floats: &[u64]) -> Vec<Probe> {
    let mut probes = Vec::new();
    for probe in on_memory(source).into_iter().filter(|probe| probe.op.arity() > Some(1)) {
        for position in usize::from(probe.op == Op::Select)..probe.op.arity().unwrap() {
            let is_float = position < float_operands(probe.op) || probe.op == Op::Select;
            for &bits in if is_float { floats } else { integers } {
                let constants = std::array::from_fn(|index| (index == position).then_some(bits));
                probes.push(Probe { constants, ..probe });
            }
        }
    }
    probes
}

const INTEGERS: &[u64] = &[0, 3, 33, 200, 0x8000_0000, 0xffff_ffff];
const FLOATS: &[u64] = &[0, 0x8000_0000, 1, 0x3fc0_0000, 0x7f7f_ffff, 0xff80_0000, 0x7fc0_0000];

fn edges_alone(source: Type) -> Vec<[u64; 3]> {
    edges(source).into_iter().map(|bits| [bits; 3]).collect()
}

#[test]
fn words_and_booleans_from_memory() {
    for host in HOSTS {
        check(host, &[on_memory(Type::B32), on_memory(Type::Bool)].concat(), &cases(Type::B32));
    }
}

#[test]
fn words_with_constants() {
    let probes = on_constants(Type::B32, INTEGERS, FLOATS);
    for host in HOSTS {
        check(host, &probes, &edges_alone(Type::B32));
    }
}

#[test]
fn doubles() {
    let doubles = [0.0, -0.0, 1.5, 5e-324, f64::MAX, f64::INFINITY, f64::NAN].map(f64::to_bits);
    for host in [Host::Vulkan, Host::Glasm] {
        check(host, &on_memory(Type::B64), &cases(Type::B64));
        check(host, &on_constants(Type::B64, INTEGERS, &doubles), &edges_alone(Type::B64));
    }
}

#[test]
fn the_text_form_assembles_to_the_same_words() {
    let probes = [on_constants(Type::B32, INTEGERS, FLOATS), on_memory(Type::B64)].concat();
    let words = Host::Vulkan.spirv(&draft(&probes, &[[0; 3]]).0);
    let text = crate::hosts::assembly(&words);
    let assembled = tool("spirv-as", &["-o", "-", "-"], text.as_bytes());
    // The assembler numbers named identifiers afresh.
    let renumbered = |module: &[u8]| to_words(&tool("spirv-opt", &["--compact-ids", "-o", "-", "-"], module));
    assert!(renumbered(&to_bytes(&words))[5..] == renumbered(&assembled)[5..]);
}

/// Each half, and the floats on and beside it and the tie above it.
#[test]
fn every_half_converts_exactly() {
    const HALVES: usize = 1 << 16;
    const NUDGES: [u32; 5] = [u32::MAX, 0, 0xfff, 0x1000, 0x1001];
    let apply = |op: Op, bits: u32| eval::apply(op, Type::B32, [bits.into(), 0, 0]).unwrap() as u32;
    let is_nan = |half: u32| half & 0x7fff > 0x7c00;
    let mut draft = Draft::compute();
    let output = draft.results(HALVES * (1 + NUDGES.len()));
    draft.code(|b| {
        let half = invocation(b);
        let mut columns = vec![b.half_to_f(half)];
        for nudge in NUDGES {
            let float = b.iadd_imm(columns[0], nudge);
            let (nearest, truncated) = (b.f_to_half(float), b.f_to_half_rtz(float));
            let high = b.shl_imm(truncated, 16);
            columns.push(b.or(nearest, high));
        }
        store_row(b, output, &columns);
    });
    for host in HOSTS {
        let rows = draft.dispatch(host, HALVES).remove(0);
        for (half, row) in (0..).zip(rows.chunks(1 + NUDGES.len())) {
            let is_right = if is_nan(half) {
                f32::from_bits(row[0]).is_nan()
            } else {
                row[0] == apply(Op::HalfToF, half)
            };
            assert!(is_right, "{host:?} widened {half:#x} to {:#x}", row[0]);
            for (nudge, &got) in NUDGES.iter().zip(&row[1..]) {
                let float = row[0].wrapping_add(*nudge);
                let want = apply(Op::FToHalf, float) | apply(Op::FToHalfRtz, float) << 16;
                assert_eq!(got, want, "{host:?} on {float:#x}");
            }
        }
    }
}

#[test]
fn integer_bits_stay_out_of_floats() {
    let mut draft = Draft::compute();
    let words: Vec<u32> = [1, 0x7f80_0001, 0xffff_ffff, 0x8000_0001].repeat(GROUP_SIZE as usize / 4);
    let (input, output) = (draft.storage(&words, false), draft.results(words.len() * 2));
    let variable = draft.variable(Type::B32);
    let merged = draft.code(|b| {
        let ([bits], one, index) = (load_row(b, input), b.f32(1.0), invocation(b));
        let (sum, is_real) = (b.fadd(bits, one), b.ult_imm(index, 1000));
        b.select(is_real, bits, sum)
    });
    draft.set(variable, merged);
    let merged = draft.get(variable);
    draft.code(|b| {
        let columns = [b.fneg(merged), b.fmul(merged, merged)];
        store_row(b, output, &columns);
    });
    for host in HOSTS {
        let negated: Vec<u32> =
            draft.dispatch(host, words.len())[0].chunks(2).map(|row| row[0] ^ 1 << 31).collect();
        assert_eq!(negated, words, "{host:?}");
    }
    for host in [Host::Vulkan, Host::Chromium] {
        let text = crate::hosts::assembly(&host.spirv(&draft));
        assert!(!text.contains("OpFNegate"), "{text}");
    }
}
