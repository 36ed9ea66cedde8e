//! Any opcode of the tables, in any encoding, with the modifiers that the decoder accepts.
//!
//! Floats are small multiples of one half, so that every host computes them exactly. A float result is turned
//! into an integer at once, which drops the sign of a zero.

use std::sync::LazyLock;

use shaderlift_amd::isa::{Chip, Decoder, Encoding, Flags, Info, Opcode, Type};

use super::Generator;
use super::assemble::{FIRST_VGPR, LITERAL, operand, scalar_word, short_word, vop3_words};
use crate::script;

pub const FLOATS: &str = "v_bfe_i32 v16, v2, 20, 4; v_cvt_f32_i32 v16, v16; v_mul_f32 v16, 0.5, v16; \
    v_bfe_i32 v17, v2, 27, 3; v_cvt_f32_i32 v17, v17; v_cvt_pkrtz_f16_f32 v19, v16, v17; \
    v_cvt_pkrtz_f16_f32 v20, v17, -0.5";
pub const DOUBLES: &str = "v_cvt_f64_f32 v[22:23], v16; v_cvt_f64_f32 v[24:25], v17";

/// Parts of the names of what hosts may compute differently, and of what is written elsewhere.
const LEFT_OUT: [&str; 18] = [
    "v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos", "v_div_", "trig", "interp", "rel",
    "swap_", "pc_b64", "rfe", "etreg", "version", "waitcnt", "exec",
];
const ACROSS_LANES: [&str; 3] = ["lane", "mbcnt", "cmpx"];

fn opcodes(prefix: &str, keep: impl Fn(&Info) -> bool) -> Vec<&'static Info> {
    let is_wanted = |info: &&Info| {
        info.name.starts_with(prefix)
            && !matches!(info.encoding, Encoding::Sopp | Encoding::Smem)
            && !info.has(Flags::BRANCH)
            && info.src[0] != Type::None
            && !LEFT_OUT.iter().any(|part| info.name.contains(part))
            && keep(info)
    };
    Opcode::ALL.iter().map(|opcode| opcode.info()).filter(is_wanted).collect()
}

fn crosses_lanes(info: &Info) -> bool {
    ACROSS_LANES.iter().any(|part| info.name.contains(part))
}

static SCALAR: LazyLock<Vec<&Info>> = LazyLock::new(|| opcodes("s_", |_| true));
static VECTOR: LazyLock<Vec<&Info>> =
    LazyLock::new(|| opcodes("v_", |info| info.encoding != Encoding::Vopc && !crosses_lanes(info)));
static COMPARISONS: LazyLock<Vec<&Info>> = LazyLock::new(|| opcodes("v_cmp_", |_| true));
static EXEC_COMPARISONS: LazyLock<Vec<&Info>> = LazyLock::new(|| opcodes("v_cmpx_", |_| true));
static WITH_DPP: LazyLock<Vec<&Info>> = LazyLock::new(|| opcodes("v_", |info| info.has(Flags::DPP)));
/// What may take another's result and still be exact, whatever the sign of a zero.
static SECOND_STEPS: LazyLock<Vec<&Info>> = LazyLock::new(|| {
    let has_only_singles = |info: &Info| info.dst == Type::F32 && info.src[0] == Type::F32;
    opcodes("v_", |info| {
        has_only_singles(info) && !["cube", "lit", "mix"].iter().any(|it| info.name.contains(it))
    })
});

/// How one vector instruction is to be made.
#[derive(Clone, Copy, Default)]
struct Request {
    has_dpp: bool,
    /// Whether v5 holds a single that it may read.
    is_second_step: bool,
}

fn reads_floats(info: &Info) -> bool {
    info.src[0].is_float() && info.name != "v_cndmask_b32"
}

impl Generator {
    fn choose(&mut self, opcodes: &[&'static Info]) -> &'static Info {
        loop {
            let info = self.script.pick(opcodes);
            if info.number(self.chip).is_some() && (self.has_doubles || !info.name.contains("f64")) {
                return info;
            }
        }
    }

    /// The words as a directive, with their disassembly, if the decoder takes them all.
    fn directive(&self, words: &[u32]) -> Option<String> {
        let instruction = Decoder::new(Some(self.chip), self.wave_size == 64).decode(words, 0).ok()?;
        let words = words.get(..usize::from(instruction.length / 4))?;
        let numbers: Vec<String> = words.iter().map(|word| format!("{word:#010x}")).collect();
        Some(format!(".long {} /* {instruction} */", numbers.join(", ")))
    }

    fn code(&self, text: &str) -> u32 {
        operand(&self.widen(text), &mut None).expect("the generator names only operands")
    }

    fn pick_code(&mut self, choices: &[&str]) -> u32 {
        let text = self.script.pick(choices);
        self.code(text)
    }

    fn scalar_source(&mut self, ty: Type) -> u32 {
        let is_wide = ty.dwords(false) > 1;
        match self.script.random.u32(..6) {
            _ if self.is_mischievous() && self.script.one_in(2) => self.pick_code(if is_wide {
                &["vcc", "exec"]
            } else {
                &["vcc_lo", "exec_lo", "scc", "vccz", "execz"]
            }),
            0 => self.script.random.u32(128..=208),
            1 => LITERAL,
            _ if is_wide => self.pick_code(&["s12", "s14"]),
            _ => self.script.random.u32(12..16),
        }
    }

    /// Inside a divergent region, a scalar write lets lanes see each other.
    pub(super) fn scalar_operation(&mut self) {
        let is_lasting = self.levels.is_empty() || self.is_mischievous();
        let (info, literal) = (self.choose(&SCALAR), script::word(&mut self.script.random));
        let directive = loop {
            let dst = match info.dst.dwords(false) {
                _ if !is_lasting => 18,
                2 => self.pick_code(&["s12", "s14"]),
                _ => self.script.random.u32(12..16),
            };
            let [x, y] = [0, 1].map(|index| self.scalar_source(info.src[index]));
            let low = if info.encoding == Encoding::Sopk { literal & 0xffff } else { x | y << 8 };
            let opcode = info.number(self.chip).unwrap_or_default().into();
            if let Some(directive) = self.directive(&[scalar_word(info.encoding, opcode, dst, low), literal])
            {
                break directive;
            }
        };
        let (result, x) = (self.vector(), self.scalar());
        self.emit(match is_lasting {
            true => directive,
            false => format!(
                "s_mov_b64 s[18:19], s[14:15]; s_bitcmp1_b32 {x}, 1; {directive}; s_addc_u32 s18, s18, s19; \
                 v_xor_b32 {result}, s18, {result}"
            ),
        });
    }

    pub(super) fn vector_operation(&mut self, has_dpp: bool) {
        let mut info = self.choose(if has_dpp { &WITH_DPP } else { &VECTOR });
        // Only the PS5 has DPP on comparisons.
        while info.encoding == Encoding::Vopc && self.chip != Chip::Gfx1013 {
            info = self.choose(&WITH_DPP);
        }
        let mut line = self.vector_instruction(info, Request { has_dpp, is_second_step: false });
        if info.dst.is_float() && reads_floats(info) {
            let (before, after) = match info.dst {
                Type::F32 => ("v_mov_b32 v5, v17", String::new()),
                Type::F64 => ("v_mov_b32 v5, v22; v_mov_b32 v6, v23", "v_cvt_f32_f64 v5, v[5:6]; ".into()),
                _ => (
                    "v_mov_b32 v5, v20",
                    "v_lshrrev_b32 v6, 16, v5; v_cvt_f32_f16 v6, v6; v_cvt_f32_f16 v5, v5; v_fma_f32 v5, v6, 4.0, v5; "
                        .into(),
                ),
            };
            if info.dst == Type::F32 && info.name != "v_mullit_f32" && self.script.one_in(2) {
                let second = self.choose(&SECOND_STEPS);
                line += "; ";
                line += &self.vector_instruction(second, Request { has_dpp: false, is_second_step: true });
            }
            let result = self.vector();
            line = format!(
                "{before}; {line}; {after}v_mul_f32 v5, 0x43800000, v5; v_cvt_i32_f32 v5, v5; v_xor_b32 {result}, v5, {result}"
            );
        }
        self.emit(line);
    }

    /// Any comparison into VCC, or into EXEC.
    pub(super) fn random_comparison(&mut self, writes_exec: bool) -> String {
        let info = self.choose(if writes_exec { &EXEC_COMPARISONS } else { &COMPARISONS });
        self.vector_instruction(info, Request::default())
    }

    fn vector_instruction(&mut self, info: &Info, request: Request) -> String {
        let accepted = (0..10_000).find_map(|_| {
            let words = self.vector_words(info, request);
            self.directive(&words)
        });
        accepted.unwrap_or_else(|| panic!("the decoder takes no draft of {}", info.name))
    }

    fn vector_source(&mut self, ty: Type, needs_vgpr: bool, request: Request) -> u32 {
        let is_vgpr = needs_vgpr || !self.script.one_in(3);
        match ty {
            Type::None => 0,
            Type::Mask => self.code("VCC"),
            _ if ty.is_float() && !is_vgpr => {
                self.script.pick(&[128, 240, 241, 242, 243, 244, 245, 246, 247])
            }
            Type::F32 if request.is_second_step => self.pick_code(&["v5", "v5", "v16"]),
            Type::F32 => self.pick_code(&["v16", "v17"]),
            Type::F16 | Type::PkF16 => self.pick_code(&["v19", "v20"]),
            Type::F64 => self.pick_code(&["v22", "v24"]),
            _ if !is_vgpr && ty != Type::B128 => self.scalar_source(ty),
            _ => FIRST_VGPR + self.script.random.u32(1..=5 - u32::from(ty.dwords(false))),
        }
    }

    /// Random bits, one time in three.
    fn seldom(&mut self, bits: u32) -> u32 {
        if self.script.one_in(3) { self.script.random.u32(..1 << bits) } else { 0 }
    }

    /// A draft, which the decoder may reject. It ends with a literal, whether or not it has one.
    fn vector_words(&mut self, info: &Info, request: Request) -> Vec<u32> {
        let is_short = info.encoding.vop3_base().is_some() && !info.name.contains("ldexp");
        let is_short = request.has_dpp || info.has(Flags::NO_VOP3) || is_short && self.script.one_in(2);
        let is_sdwa = is_short && !request.has_dpp && info.has(Flags::SDWA) && self.script.one_in(2);
        let halves = if info.has(Flags::MIX) { self.script.random.u32(..8) } else { 0 };
        let types = [0, 1, 2].map(|index| match info.src[index] {
            _ if halves >> index & 1 != 0 => Type::F16,
            Type::F32 if !reads_floats(info) => Type::B32,
            ty => ty,
        });
        let needs_vgpr = [request.has_dpp, is_short && !is_sdwa, false];
        let mut sources = [0, 1, 2].map(|index| self.vector_source(types[index], needs_vgpr[index], request));
        if info.name.contains("ldexp") {
            sources[1] = self.pick_code(&["0", "1", "2", "-1"]);
        }
        let dst = match info.dst {
            ty if ty.is_float() && reads_floats(info) => 5,
            ty => self.script.random.u32(1..=5 - u32::from(ty.dwords(false).max(1))),
        };
        let literal = match info.dst {
            _ if !info.has(Flags::LITERAL_FACTOR | Flags::LITERAL_ADDEND) => {
                script::word(&mut self.script.random)
            }
            Type::F16 => self.script.pick(&[0x4200, 0xbe00]),
            _ => self.script.pick(&[3.0_f32, -1.5]).to_bits(),
        };
        let (opcode, [x, y, _]) = (info.number(self.chip).unwrap_or_default().into(), sources);
        let short = |first: u32| short_word(info.encoding, opcode, dst, first, y);
        if request.has_dpp && !info.name.contains("ldexp") {
            let (first, second) = self.dpp_words();
            return vec![short(first), second | x & 255];
        }
        if is_sdwa {
            return vec![short(249), self.sdwa_word(info, types, sources)];
        }
        if is_short && !info.name.contains("ldexp") {
            return vec![short(x), literal];
        }
        let [mut low, mut high] = vop3_words(info, opcode, dst, self.code("VCC"), sources);
        if !info.has(Flags::SDST) || info.encoding == Encoding::Vopc {
            low |=
                self.seldom(3) << 8 | self.seldom(4) << 11 & if info.has(Flags::MIX) { 0x3800 } else { !0 };
        }
        let omod_or_halves = if info.has(Flags::MIX) { halves } else { self.seldom(2) };
        low |= self.seldom(1) << 15 | (halves >> 2) << 14;
        high |= (omod_or_halves & 3) << 27 | self.seldom(3) << 29;
        vec![low, high, literal]
    }

    /// The first source's code, and the second word.
    fn dpp_words(&mut self) -> (u32, u32) {
        if self.script.one_in(4) {
            return (self.script.pick(&[233, 234]), self.script.random.u32(..) << 8);
        }
        let masks = if self.script.one_in(2) { 0xff } else { self.script.random.u32(..256) };
        (
            250,
            masks << 24 | self.seldom(4) << 20 | self.seldom(2) << 18 | self.script.random.u32(..0x170) << 8,
        )
    }

    fn sdwa_word(&mut self, info: &Info, types: [Type; 3], sources: [u32; 3]) -> u32 {
        // Any other part of a float would be a denormal, or a NaN.
        let mut part = |ty: Type| match ty {
            Type::F32 | Type::PkF16 => 6,
            Type::F16 => self.script.random.u32(4..7),
            _ => self.script.random.u32(..7),
        };
        let parts = [part(types[0]), part(types[1]), part(info.dst)];
        let mut word = sources[0] & 255;
        for index in (0..2).filter(|&index| types[index] != Type::None) {
            let modifiers = if types[index].is_float() { self.seldom(2) << 4 } else { self.seldom(1) << 3 };
            word |=
                (parts[index] | modifiers | u32::from(sources[index] < FIRST_VGPR) << 7) << (16 + 8 * index);
        }
        if info.encoding != Encoding::Vopc {
            let unused = self.script.pick(if info.dst.is_float() { &[0, 2] } else { &[0, 1, 2] });
            word |= parts[2] << 8 | unused << 11 | self.seldom(1) << 13 | self.seldom(2) << 14;
        }
        word
    }

    /// Moves by an index, by a swap, or in a function.
    pub(super) fn move_registers(&mut self) {
        let (x, y, index) = (self.vector(), self.vector(), self.scalar());
        let line = match self.script.random.u32(..5) {
            0 => format!("s_and_b32 m0, {index}, 3; v_movrels_b32 {x}, v1"),
            1 => format!("s_and_b32 m0, {index}, 3; v_movreld_b32 v1, {x}"),
            2 => format!("s_and_b32 m0, {index}, 3; s_movrels_b32 s17, s12; v_add_nc_u32 {x}, s17, {y}"),
            3 => format!("v_swap_b32 {x}, {y}"),
            _ => {
                let [function, over] = [(); 2].map(|()| self.script.label());
                let call = format!("s_call_b64 s[18:19], {function}");
                format!(
                    "s_branch {over}; {function}:; v_xad_u32 {x}, {x}, {index}, {y}; s_setpc_b64 s[18:19]; {over}:; {call}; {call}"
                )
            }
        };
        self.emit(line);
    }
}
