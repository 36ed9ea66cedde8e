//! Prints the immediates that pack several fields.

use std::fmt::{Display, Formatter, Result};

use crate::isa::Chip;

/// The counters of `s_waitcnt`.
pub(super) struct Wait(pub u16);

impl Display for Wait {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let imm = self.0;
        let vector = imm & 0xf | imm >> 14 << 4;
        counters(f, &[("vmcnt", vector, 63), ("expcnt", imm >> 4 & 7, 7), ("lgkmcnt", imm >> 8 & 63, 63)])
    }
}

/// The counters of `s_waitcnt_depctr`.
pub(super) struct Dependencies(pub u16, pub Option<Chip>);

impl Display for Dependencies {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let imm = self.0;
        let has_hold = self.1 == Some(Chip::Gfx1030);
        if imm & if has_hold { 0x60 } else { 0xe0 } != 0 {
            return write!(f, "{imm:#x}");
        }
        let fields = [
            ("depctr_hold_cnt", imm >> 7 & 1, 1),
            ("depctr_sa_sdst", imm & 1, 1),
            ("depctr_va_vdst", imm >> 12, 15),
            ("depctr_va_sdst", imm >> 9 & 7, 7),
            ("depctr_va_ssrc", imm >> 8 & 1, 1),
            ("depctr_va_vcc", imm >> 1 & 1, 1),
            ("depctr_vm_vsrc", imm >> 2 & 7, 7),
        ];
        counters(f, &fields[usize::from(!has_hold)..])
    }
}

/// Prints the counters that are not at their limit, or all if none is waited for.
fn counters(f: &mut Formatter<'_>, fields: &[(&str, u16, u16)]) -> Result {
    let waits = fields.iter().any(|(_, value, limit)| value != limit);
    let mut separator = "";
    for (name, value, limit) in fields {
        if value != limit || !waits {
            write!(f, "{separator}{name}({value})")?;
            separator = " ";
        }
    }
    Ok(())
}

/// The bit field of `s_getreg_b32` and `s_setreg_b32`.
pub(super) struct HardwareRegister(pub u16, pub Option<Chip>);

impl Display for HardwareRegister {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        const NAMES: [&str; 30] = [
            "",
            "MODE",
            "STATUS",
            "TRAPSTS",
            "",
            "GPR_ALLOC",
            "LDS_ALLOC",
            "IB_STS",
            "",
            "",
            "",
            "",
            "",
            "",
            "",
            "SH_MEM_BASES",
            "TBA_LO",
            "TBA_HI",
            "TMA_LO",
            "TMA_HI",
            "FLAT_SCR_LO",
            "FLAT_SCR_HI",
            "XNACK_MASK",
            "HW_ID1",
            "HW_ID2",
            "POPS_PACKER",
            "",
            "",
            "",
            "SHADER_CYCLES",
        ];
        let (id, offset, width) = (self.0 & 63, self.0 >> 6 & 31, (self.0 >> 11) + 1);
        let lacking = if self.1 == Some(Chip::Gfx1030) { "XNACK_MASK" } else { "SHADER_CYCLES" };
        match NAMES.get(usize::from(id)).filter(|name| **name != lacking) {
            None | Some(&"") => write!(f, "hwreg({id}")?,
            Some(name) => write!(f, "hwreg(HW_REG_{name}")?,
        }
        if (offset, width) != (0, 32) {
            write!(f, ", {offset}, {width}")?;
        }
        f.write_str(")")
    }
}

/// The message of `s_sendmsg`.
pub(super) struct Message(pub u16);

impl Display for Message {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        const NAMES: [&str; 16] = [
            "",
            "INTERRUPT",
            "GS",
            "GS_DONE",
            "SAVEWAVE",
            "STALL_WAVE_GEN",
            "HALT_WAVES",
            "ORDERED_PS_DONE",
            "EARLY_PRIM_DEALLOC",
            "GS_ALLOC_REQ",
            "GET_DOORBELL",
            "GET_DDID",
            "",
            "",
            "",
            "SYSMSG",
        ];
        let (id, operation, stream) = (self.0 & 15, self.0 >> 4 & 7, self.0 >> 8 & 3);
        let name = NAMES[usize::from(id)];
        match (name, operation, stream) {
            ("GS" | "GS_DONE", 1..=3, _) => {
                let operation = ["CUT", "EMIT", "EMIT_CUT"][usize::from(operation) - 1];
                write!(f, "sendmsg(MSG_{name}, GS_OP_{operation}, {stream})")
            }
            ("GS_DONE", 0, 0) => f.write_str("sendmsg(MSG_GS_DONE, GS_OP_NOP)"),
            ("SYSMSG", 1, 0) => f.write_str("sendmsg(MSG_SYSMSG, SYSMSG_OP_ECC_ERR_INTERRUPT)"),
            ("SYSMSG", 2, 0) => f.write_str("sendmsg(MSG_SYSMSG, SYSMSG_OP_REG_RD)"),
            ("SYSMSG", 4, 0) => f.write_str("sendmsg(MSG_SYSMSG, SYSMSG_OP_TTRACE_PC)"),
            (_, 0, 0) if !matches!(name, "" | "GS" | "SYSMSG") => write!(f, "sendmsg(MSG_{name})"),
            _ if self.0 & !0x37f == 0 => write!(f, "sendmsg({id}, {operation}, {stream})"),
            _ => write!(f, "{}", self.0),
        }
    }
}

/// The microcode version of `s_version`.
pub(super) struct Version(pub u16);

impl Display for Version {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if self.0 & 0x1f00 != 0 {
            return write!(f, "{:#x}", self.0);
        }
        let bits = [(13, "W64"), (14, "W32"), (15, "MDP")];
        for _ in 1..(self.0 >> 13).count_ones() {
            f.write_str("(")?;
        }
        match self.0 & 0xff {
            0 => f.write_str("UC_VERSION_GFX7")?,
            4 => f.write_str("UC_VERSION_GFX10")?,
            6 => f.write_str("UC_VERSION_GFX11")?,
            9 => f.write_str("UC_VERSION_GFX12")?,
            number => write!(f, "{number}")?,
        }
        let mut close = "";
        for (_, name) in bits.iter().filter(|(bit, _)| self.0 >> bit & 1 != 0) {
            write!(f, "{close}|UC_VERSION_{name}_BIT")?;
            close = ")";
        }
        Ok(())
    }
}

/// The offset of `ds_swizzle_b32`, which says what lane each lane reads.
pub(super) struct LanePattern(pub u16);

impl Display for LanePattern {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let imm = self.0;
        let (and, or, xor) = (imm & 31, imm >> 5 & 31, imm >> 10 & 31);
        match imm {
            0xe000.. => write!(f, "swizzle(FFT,{and})"),
            0xc000.. => write!(f, "swizzle(ROTATE,{},{or})", xor & 1),
            0x8100.. => write!(f, "{imm}"),
            0x8000.. => {
                let [a, b, c, d] = [0, 2, 4, 6].map(|low| imm >> low & 3);
                write!(f, "swizzle(QUAD_PERM,{a},{b},{c},{d})")
            }
            _ if and == 31 && or == 0 && xor.is_power_of_two() => write!(f, "swizzle(SWAP,{xor})"),
            _ if and == 31 && or == 0 && xor > 0 && (xor + 1).is_power_of_two() => {
                write!(f, "swizzle(REVERSE,{})", xor + 1)
            }
            _ if and < 31 && (32 - and).is_power_of_two() && or < 32 - and && xor == 0 => {
                write!(f, "swizzle(BROADCAST,{},{or})", 32 - and)
            }
            _ => {
                f.write_str("swizzle(BITMASK_PERM,\"")?;
                for bit in (0..5).rev() {
                    let [zero, one] = [0, 31].map(|lane| ((lane & and | or) ^ xor) >> bit & 1);
                    f.write_str(["0", "p", "i", "1"][usize::from(zero * 2 + one)])?;
                }
                f.write_str("\")")
            }
        }
    }
}

/// The format of a typed buffer access.
pub(super) struct BufferFormat(pub u8);

impl Display for BufferFormat {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        const KINDS: [&str; 7] = ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "FLOAT"];
        let (integers, all, words) = (&KINDS[..6], &KINDS[..], &KINDS[4..]);
        let layouts = [
            ("8", integers),
            ("16", all),
            ("8_8", integers),
            ("32", words),
            ("16_16", all),
            ("10_11_11", all),
            ("11_11_10", all),
            ("10_10_10_2", integers),
            ("2_10_10_10", integers),
            ("8_8_8_8", integers),
            ("32_32", words),
            ("16_16_16_16", all),
            ("32_32_32", words),
            ("32_32_32_32", words),
        ];
        let Some(index) = usize::from(self.0).checked_sub(1) else {
            return f.write_str("[BUF_FMT_INVALID]");
        };
        let mut formats =
            layouts.iter().flat_map(|(layout, kinds)| kinds.iter().map(move |kind| (layout, kind)));
        match formats.nth(index) {
            Some((layout, kind)) => write!(f, "[BUF_FMT_{layout}_{kind}]"),
            None => write!(f, "{}", self.0),
        }
    }
}
