//! Each ALU opcode in each of its encodings, with the code around it that makes its result visible.
//!
//! A [`Record`] lies in v[8:31] for the vector ALU, and in s[20:43] for the scalar ALU.

use shaderlift_amd::isa::Opcode::{self, *};
use shaderlift_amd::isa::{Encoding, Flags, Type};

use super::operands::{FLAG, Record, position};
use super::{assembler_for, registers};
use crate::harness::{Assembler, Kernel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The shortest encoding, without modifiers.
    Plain,
    /// The same, with any bits as its floats, denormals included.
    AnyBits,
    /// The same, with constants for all sources but one.
    Constants,
    /// VOP3 or VOP3P, with every modifier that the opcode takes.
    Modified,
    Sdwa,
    Dpp16,
    Dpp8,
}

#[derive(Clone, Copy)]
enum Source {
    Words { first: usize, count: usize },
    Constant(u128),
}

#[derive(Clone)]
pub struct Case {
    pub opcode: Opcode,
    pub form: Form,
    pub instruction: String,
    sources: [Source; 3],
    /// Where the record holds the destination's old value.
    old: usize,
    before: String,
    after: String,
    /// The registers that hold the destination, then any flag, then any EXEC that a scalar operation left.
    pub results: Vec<String>,
}

/// An instruction's inputs.
#[derive(Clone, Copy)]
pub struct Inputs {
    pub sources: [u128; 3],
    pub old: u64,
    pub flag: bool,
}

pub fn is_scalar(opcode: Opcode) -> bool {
    matches!(opcode.info().encoding, Encoding::Sop1 | Encoding::Sop2 | Encoding::Sopk | Encoding::Sopc)
}

/// Whether the opcode computes, rather than steering the wave, waiting or interpolating.
pub fn is_alu(opcode: Opcode) -> bool {
    let info = opcode.info();
    let steers =
        ["pc_b64", "rfe_", "etreg", "version", "waitcnt"].iter().any(|part| info.name.contains(part));
    (is_scalar(opcode) && !steers && !info.has(Flags::BRANCH))
        || (info.name.starts_with("v_") && !info.has(Flags::INTERPOLATE))
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for &opcode in Opcode::ALL.iter().filter(|&&opcode| is_alu(opcode)) {
        let info = opcode.info();
        if is_scalar(opcode) {
            cases.push(scalar(opcode));
            continue;
        }
        let is_short = matches!(info.encoding, Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc);
        // LLVM cannot assemble DPP on a comparison.
        let has_dpp = info.has(Flags::DPP) && info.encoding != Encoding::Vopc;
        let forms = [
            (Form::Plain, true),
            (Form::AnyBits, info.name.contains("class") || info.name.contains("frexp")),
            (Form::Modified, if is_short { !info.has(Flags::NO_VOP3) } else { info.has(Flags::CLAMP) }),
            (Form::Sdwa, info.has(Flags::SDWA)),
            (Form::Dpp16, has_dpp),
            (Form::Dpp8, has_dpp),
        ];
        cases.extend(forms.into_iter().filter(|form| form.1).map(|(form, _)| vector(opcode, form)));
    }
    cases
}

fn words(slot: usize, ty: Type) -> Source {
    Source::Words { first: position(slot, ty), count: ty.dwords(true).into() }
}

impl Source {
    fn text(self, file: char, base: usize) -> String {
        match self {
            Source::Words { first, count } => registers(file, base + first, count),
            Source::Constant(bits) => format!("{bits:#x}"),
        }
    }
}

fn scalar(opcode: Opcode) -> Case {
    let info = opcode.info();
    let (old, width) = (position(2, Type::B64), info.dst.dwords(true).into());
    let mut sources = [0, 1, 2].map(|slot| words(slot, info.src[slot]));
    let mut operands: Vec<_> = (width > 0).then(|| registers('s', 12, width)).into_iter().collect();
    if info.encoding == Encoding::Sopk {
        let immediate = if info.src[0].is_signed() { 0xffff_8000 } else { 0x8000 };
        match (width, info.src[1]) {
            (0, _) => operands.push(sources[0].text('s', 20)),
            _ => sources[0] = words(2, Type::B32),
        }
        sources[usize::from(info.src[1] != Type::None)] = Source::Constant(immediate);
        operands.push("0x8000".into());
    } else {
        let present = (0..2).filter(|&slot| info.src[slot] != Type::None);
        operands.extend(present.map(|slot| sources[slot].text('s', 20)));
    }
    let mut before =
        format!("s_mov_b64 s[12:13], {}; s_cmp_lt_i32 s{}, 0", registers('s', 20 + old, 2), 20 + FLAG);
    let mut after = "s_cselect_b32 s14, 1, 0".to_owned();
    let mut results: Vec<_> = (12..12 + width).chain([14]).map(|number| format!("s{number}")).collect();
    if info.name.contains("exec") {
        sources[1] = words(1, Type::B64);
        before += &format!("; s_mov_b64 exec, {}", sources[1].text('s', 20));
        after += "; s_mov_b64 s[16:17], exec; s_mov_b64 exec, 1";
        results.extend(["s16".into(), "s17".into()]);
    }
    let instruction = format!("{} {}", info.name, operands.join(", "));
    Case { opcode, form: Form::Plain, instruction, sources, old, before, after, results }
}

fn vector(opcode: Opcode, form: Form) -> Case {
    let info = opcode.info();
    let mut sources = [0, 1, 2].map(|slot| words(slot, info.src[slot]));
    if form == Form::AnyBits {
        sources[0] = Source::Words { first: 0, count: info.src[0].dwords(true).into() };
    }
    let literal = Source::Constant(if info.dst == Type::F16 { 0x4248 } else { 0x4049_0fdb });
    if info.has(Flags::LITERAL_FACTOR | Flags::LITERAL_ADDEND) {
        sources[if info.has(Flags::LITERAL_FACTOR) { 1 } else { 2 }] = literal;
    }
    if matches!(opcode, v_div_scale_f32 | v_div_scale_f64) {
        sources[0] = sources[if form == Form::Plain { 1 } else { 2 }];
    }
    let old = position(2, if info.has(Flags::ACCUMULATE) { info.src[2] } else { Type::F16 });
    let width = info.dst.dwords(true).into();
    let mut before = format!("v_mov_b32 v4, v{}", 8 + old);
    let mut after = String::new();
    let mut results: Vec<_> = (4..4 + width).map(|number| format!("v{number}")).collect();
    let mut operands: Vec<_> = (width > 0).then(|| registers('v', 4, width)).into_iter().collect();
    if info.has(Flags::CMPX) {
        (before, after) = ("v_mov_b32 v3, 0".into(), "v_mov_b32 v3, 1; s_mov_b64 exec, -1".into());
        results.push("v3".into());
    } else if info.has(Flags::SDST) {
        operands.push("vcc".into());
        after = "v_cndmask_b32_e64 v3, 0, 1, vcc".into();
        results.push("v3".into());
    }
    if info.src[2] == Type::Mask || info.name.contains("fmas") {
        before += &format!("; v_cmp_gt_i32 vcc, 0, v{}", 8 + FLAG);
    }
    let count =
        info.src.iter().filter(|&&ty| ty != Type::None).count() - usize::from(info.has(Flags::ACCUMULATE));
    operands.extend((0..count).map(|slot| decorate(opcode, form, slot, sources[slot].text('v', 8))));
    match opcode {
        v_readfirstlane_b32 | v_readlane_b32 => (operands[0], results[0]) = ("s12".into(), "s12".into()),
        v_writelane_b32 => operands[1] = "-7".into(),
        v_permlane16_b32 | v_permlanex16_b32 => operands[3] = "0x9ab0cd1e".into(),
        v_swap_b32 | v_swaprel_b32 => (before, operands[1]) = (before + "; v_mov_b32 v5, v8", "v5".into()),
        _ => {}
    }
    if matches!(opcode, v_readlane_b32 | v_writelane_b32 | v_permlane16_b32 | v_permlanex16_b32) {
        operands[2] = "37".into();
    }
    let suffix = match (form, info.encoding) {
        (Form::Sdwa, _) => "_sdwa",
        (Form::Dpp16 | Form::Dpp8, _) => "_dpp",
        (Form::Modified, Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc) => "_e64",
        _ => "",
    };
    let instruction =
        format!("{}{suffix} {}{}", info.name, operands.join(", "), modifiers(opcode, form, count));
    Case { opcode, form, instruction, sources, old, before, after, results }
}

/// A source with the modifiers that are written around it.
fn decorate(opcode: Opcode, form: Form, slot: usize, register: String) -> String {
    let info = opcode.info();
    let ty = info.src[slot];
    let takes_signs = ty.is_float() && !ty.is_packed() && !info.src[0].is_packed();
    match form {
        _ if ty == Type::Mask => "vcc".into(),
        Form::Modified | Form::Sdwa if takes_signs && (!info.has(Flags::SDST) || info.dst == Type::None) => {
            [format!("-{register}"), format!("|{register}|"), format!("-|{register}|")][slot].clone()
        }
        Form::Sdwa if !ty.is_float() && (opcode as usize + slot).is_multiple_of(2) => {
            format!("sext({register})")
        }
        _ => register,
    }
}

/// The modifiers that follow the operands. Opcodes take turns with the choices.
fn modifiers(opcode: Opcode, form: Form, sources: usize) -> String {
    let info = opcode.info();
    let turn = opcode as usize;
    let pick = |choices: &[&'static str], salt: usize| choices[(turn + salt) % choices.len()];
    let bits = |name: &str, count: usize, pattern: usize| {
        let list: Vec<_> = (0..count).map(|index| (pattern >> index & 1).to_string()).collect();
        format!(" {name}:[{}]", list.join(","))
    };
    let mut text = String::new();
    match form {
        Form::Plain | Form::AnyBits | Form::Constants => {}
        Form::Modified => {
            if info.src[0].is_packed() {
                text += &(bits("op_sel", sources, 0b001) + &bits("op_sel_hi", sources, 0b110));
                if info.src[0].is_float() {
                    text += &(bits("neg_lo", sources, 0b101) + &bits("neg_hi", sources, 0b010));
                }
            } else if info.has(Flags::OP_SEL) {
                text += &bits("op_sel", sources + 1, 0b101 | 1 << sources);
            }
            if info.has(Flags::CLAMP) && (!info.dst.is_float() || turn.is_multiple_of(2)) {
                text += " clamp";
            }
            if info.has(Flags::OMOD) && info.dst == Type::F32 {
                text += pick(&[" mul:2", " mul:4", " div:2"], 0);
            }
        }
        Form::Sdwa => {
            // A part of a binary32 would be a denormal.
            let part = |ty: Type, salt: usize| match ty {
                Type::F32 | Type::PkF16 => "DWORD",
                Type::F16 => "WORD_1",
                _ => pick(&["BYTE_0", "WORD_1", "BYTE_2", "WORD_0", "BYTE_3", "DWORD", "BYTE_1"], salt),
            };
            if info.dst != Type::None {
                let unused = pick(&["PAD", "PRESERVE", "SEXT"], 0);
                text += &format!(" dst_sel:{} dst_unused:UNUSED_{unused}", part(info.dst, 5));
            }
            for slot in 0..sources.min(2) {
                text += &format!(" src{slot}_sel:{}", part(info.src[slot], 3 * slot));
            }
        }
        Form::Dpp16 => {
            let controls =
                ["quad_perm:[1,3,0,2]", "row_shl:3", "row_shr:5 bound_ctrl:1", "row_ror:7", "row_mirror"];
            text += &format!(" {}", pick(&controls, 0));
        }
        Form::Dpp8 => text += " dpp8:[7,0,5,2,2,4,1,3]",
    }
    text
}

impl Case {
    /// This plain case, with all sources but the one in `slot` taken from `record` as constants.
    pub fn with_constants(&self, slot: usize, record: &Record) -> Self {
        let (file, base, kept) = if is_scalar(self.opcode) { ('s', 20, 50) } else { ('v', 8, 36) };
        let (mut case, values) =
            (Case { form: Form::Constants, ..self.clone() }, self.inputs(record).sources);
        for other in (0..3).filter(|&other| other != slot) {
            let Source::Words { first, count } = self.sources[other] else { continue };
            for (word, value) in record.iter().enumerate().skip(first).take(count) {
                let (register, copy) = (format!("{file}{}", base + word), format!("{file}{}", kept + word));
                case.before += &format!("; {file}_mov_b32 {copy}, {register}");
                case.before += &format!("; {file}_mov_b32 {register}, {value:#x}");
                case.after += &format!("; {file}_mov_b32 {register}, {copy}");
            }
            case.sources[other] = Source::Constant(values[other]);
        }
        case
    }

    pub fn assembler(&self) -> Assembler {
        assembler_for(self.opcode)
    }

    pub fn inputs(&self, record: &Record) -> Inputs {
        let read = |source: Source| match source {
            Source::Constant(bits) => bits,
            Source::Words { first, count } => {
                record[first..first + count].iter().rfold(0, |all, &word| all << 32 | u128::from(word))
            }
        };
        let old = read(Source::Words { first: self.old, count: 2 }) as u64;
        Inputs { sources: self.sources.map(read), old, flag: (record[FLAG] as i32) < 0 }
    }
}

/// A shader that runs each case on each record. Its output has a column for each result, with a word for
/// each record. The cases are for one chip, and all scalar or all vector.
pub fn kernel(cases: &[Case], records: &[Record]) -> Kernel {
    let is_scalar = is_scalar(cases[0].opcode);
    let mut source = "s_mov_b32 m0, 0\n".to_owned();
    source += if is_scalar {
        "s_mov_b64 exec, 1; v_mov_b32 v1, s8; s_mul_i32 s9, s8, 96\n"
    } else {
        "v_lshl_add_u32 v1, s8, 6, v0; v_mul_u32_u24 v2, 96, v1\n"
    };
    source += "v_lshlrev_b32 v1, 2, v1\n";
    for first in (0..24).step_by(4) {
        let offset = 4 * first;
        source += &match is_scalar {
            true => format!(
                "s_buffer_load_dwordx4 {}, s[0:3], s9 offset:{offset}\n",
                registers('s', 20 + first, 4)
            ),
            false => format!(
                "buffer_load_dwordx4 {}, v2, s[0:3], 0 offen offset:{offset}\n",
                registers('v', 8 + first, 4)
            ),
        };
    }
    let mut output_words = 0;
    for case in cases {
        source += &format!("{}\n{}\n{}\n", case.before, case.instruction, case.after);
        for result in &case.results {
            source += &format!("s_mov_b32 s10, {}; v_mov_b32 v2, {result}\n", 4 * output_words);
            source += "buffer_store_dword v2, v1, s[4:7], s10 offen\n";
            output_words += records.len();
        }
    }
    Kernel {
        assembler: cases[0].assembler(),
        groups: (records.len() / if is_scalar { 1 } else { 64 }) as u32,
        input: records.as_flattened().to_vec(),
        output_words: output_words.max(1),
        ..Kernel::new(source)
    }
}
