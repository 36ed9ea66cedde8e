//! Numbers and system registers, written as nvdisasm writes them.

use std::fmt::{self, Display, Write};

/// Hexadecimal, with a sign.
pub struct Signed(pub i64);

impl Display for Signed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        write!(f, "{sign}{:#x}", self.0.unsigned_abs())
    }
}

/// A float to 20 significant digits.
pub struct Float {
    value: f64,
    /// Only a double is ever called signalling.
    is_quiet: bool,
}

impl Float {
    pub fn half(bits: u16) -> Self {
        let magnitude = half::f16::from_bits(bits & 0x7fff).to_f64();
        Self::new(magnitude, bits >> 15 != 0, true)
    }

    pub fn single(bits: u32) -> Self {
        Self::new(f32::from_bits(bits).into(), bits >> 31 != 0, true)
    }

    pub fn double(high: u32) -> Self {
        Self::new(f64::from_bits(u64::from(high) << 32), high >> 31 != 0, high >> 19 & 1 != 0)
    }

    fn new(magnitude: f64, is_negative: bool, is_quiet: bool) -> Self {
        Self { value: magnitude.copysign(if is_negative { -1.0 } else { 1.0 }), is_quiet }
    }
}

/// Room for a float in scientific notation.
#[derive(Default)]
struct Digits {
    bytes: [u8; 32],
    length: usize,
}

impl Write for Digits {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.length + text.len();
        self.bytes.get_mut(self.length..end).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.length = end;
        Ok(())
    }
}

impl Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, is_quiet } = *self;
        let sign = if value.is_sign_negative() { '-' } else { '+' };
        if value.is_nan() {
            return write!(f, "{sign}{}NAN", if is_quiet { 'Q' } else { 'S' });
        } else if value.is_infinite() {
            return write!(f, "{sign}INF");
        } else if value == 0.0 {
            return f.write_str(if sign == '-' { "-0.0" } else { "0" });
        }
        // Large values have a digit more, and keep their zeros.
        let is_large = value.abs() >= 1e9;
        let mut digits = Digits::default();
        write!(digits, "{value:.*e}", 19 + usize::from(is_large))?;
        let text = str::from_utf8(&digits.bytes[..digits.length]).map_err(|_| fmt::Error)?;
        let (mantissa, exponent) = text.split_once('e').ok_or(fmt::Error)?;
        let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
        let trimmed = mantissa.trim_end_matches('0');
        if is_large {
            write!(f, "{mantissa}e{exponent:+03}")
        } else if exponent < -4 {
            write!(f, "{}e{exponent:+03}", trimmed.trim_end_matches('.'))
        } else {
            let fraction = trimmed.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            write!(f, "{value:.*}", (fraction as i32 - exponent).max(0) as usize)
        }
    }
}

/// The first number of each run of system registers, and their names.
#[rustfmt::skip]
const SYSTEM_REGISTERS: &[(u32, &[&str])] = &[
    (0, &["SR_LANEID", "SR_CLOCK", "SR_VIRTCFG", "SR_VIRTID", "SR_PM0", "SR_PM1", "SR_PM2", "SR_PM3", "SR_PM4", "SR_PM5", "SR_PM6", "SR_PM7"]),
    (15, &[
        "SR_ORDERING_TICKET", "SR_PRIM_TYPE", "SR_INVOCATION_ID", "SR_Y_DIRECTION", "SR_THREAD_KILL", "SM_SHADER_TYPE",
        "SR_DIRECTCBEWRITEADDRESSLOW", "SR_DIRECTCBEWRITEADDRESSHIGH", "SR_DIRECTCBEWRITEENABLED",
        "SR_MACHINE_ID_0", "SR_MACHINE_ID_1", "SR_MACHINE_ID_2", "SR_MACHINE_ID_3",
        "SR_AFFINITY", "SR_INVOCATION_INFO", "SR_WSCALEFACTOR_XY", "SR_WSCALEFACTOR_Z",
        "SR_TID", "SR_TID.X", "SR_TID.Y", "SR_TID.Z", "SR_CTA_PARAM", "SR_CTAID.X", "SR_CTAID.Y", "SR_CTAID.Z",
        "SR_NTID", "SR_CirQueueIncrMinusOne", "SR_NLATC",
    ]),
    (48, &[
        "SR_SWINLO", "SR_SWINSZ", "SR_SMEMSZ", "SR_SMEMBANKS", "SR_LWINLO", "SR_LWINSZ", "SR_LMEMLOSZ", "SR_LMEMHIOFF",
        "SR_EQMASK", "SR_LTMASK", "SR_LEMASK", "SR_GTMASK", "SR_GEMASK", "SR_REGALLOC", "SR_CTXADDR",
    ]),
    (64, &["SR_GLOBALERRORSTATUS"]),
    (66, &["SR_WARPERRORSTATUS", "SR_WARPERRORSTATUSCLEAR"]),
    (72, &[
        "SR_PM_HI0", "SR_PM_HI1", "SR_PM_HI2", "SR_PM_HI3", "SR_PM_HI4", "SR_PM_HI5", "SR_PM_HI6", "SR_PM_HI7",
        "SR_CLOCKLO", "SR_CLOCKHI", "SR_GLOBALTIMERLO", "SR_GLOBALTIMERHI",
    ]),
    (96, &["SR_HWTASKID", "SR_CIRCULARQUEUEENTRYINDEX", "SR_CIRCULARQUEUEENTRYADDRESSLOW", "SR_CIRCULARQUEUEENTRYADDRESSHIGH"]),
];

pub struct SystemRegister(pub u32);

impl Display for SystemRegister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = SYSTEM_REGISTERS
            .iter()
            .find_map(|(first, names)| names.get(self.0.checked_sub(*first)? as usize));
        match name {
            Some(name) => f.write_str(name),
            None => write!(f, "SR{}", self.0),
        }
    }
}
