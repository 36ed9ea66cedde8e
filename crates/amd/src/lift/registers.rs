//! Reads and writes of registers and operands.

use shaderlift_ir::{self as ir, Builtin, Code, Diagnostic, Value};

use super::{Lifter, PRIVATE_APERTURE, SHARED_APERTURE};
use crate::isa::{EXEC_HI, EXEC_LO, M0, Operand, Special, Type, VCC_HI, VCC_LO};

/// A part of a wave's state that is one variable in SSA form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    /// By hardware number, below [`EXEC_LO`]: s0 to s105, VCC, the trap temporaries and M0.
    Sgpr(u8),
    Vgpr(u8),
    /// A Boolean for each lane.
    Exec,
    /// A Boolean.
    Scc,
    FlatScratchLow,
    FlatScratchHigh,
    /// A Boolean for each pixel: EXEC at the last export that said which pixels survive.
    Alive,
}

impl Register {
    const OTHERS: [Self; 5] =
        [Self::Exec, Self::Scc, Self::FlatScratchLow, Self::FlatScratchHigh, Self::Alive];
    const FIRST_VGPR: u32 = 128;
    const FIRST_OTHER: u32 = Self::FIRST_VGPR + 256;
    pub const COUNT: u32 = Self::FIRST_OTHER + Self::OTHERS.len() as u32;

    /// Its number among the variables, which is the `aux` of its `Op::Argument`.
    #[inline]
    pub const fn variable(self) -> u32 {
        match self {
            Self::Sgpr(number) => number as u32 & 127,
            Self::Vgpr(number) => Self::FIRST_VGPR + number as u32,
            Self::Exec => Self::FIRST_OTHER,
            Self::Scc => Self::FIRST_OTHER + 1,
            Self::FlatScratchLow => Self::FIRST_OTHER + 2,
            Self::FlatScratchHigh => Self::FIRST_OTHER + 3,
            Self::Alive => Self::FIRST_OTHER + 4,
        }
    }

    /// The inverse of [`Register::variable`].
    pub const fn from_variable(variable: u32) -> Self {
        match variable {
            ..Self::FIRST_VGPR => Self::Sgpr(variable as u8),
            Self::FIRST_VGPR..Self::FIRST_OTHER => Self::Vgpr((variable - Self::FIRST_VGPR) as u8),
            _ => Self::OTHERS[(variable - Self::FIRST_OTHER) as usize],
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self::from_variable)
    }

    pub const fn ty(self) -> ir::Type {
        if matches!(self, Self::Exec | Self::Scc | Self::Alive) { ir::Type::Bool } else { ir::Type::B32 }
    }
}

impl Lifter<'_> {
    /// What a register holds, in every lane.
    #[inline]
    pub fn get(&mut self, register: Register) -> Value {
        self.variables.read(self.b.function, register.variable())
    }

    /// Sets a register in every lane.
    #[inline]
    pub fn set(&mut self, register: Register, value: Value) {
        self.variables.write(register.variable(), value);
    }

    #[inline]
    pub fn exec(&mut self) -> Value {
        self.get(Register::Exec)
    }

    pub fn set_exec(&mut self, active: Value) {
        self.set(Register::Exec, active);
    }

    pub fn scc(&mut self) -> Value {
        self.get(Register::Scc)
    }

    pub fn set_scc(&mut self, condition: Value) {
        self.set(Register::Scc, condition);
    }

    pub fn m0(&mut self) -> Value {
        self.get(Register::Sgpr(M0))
    }

    /// This lane's number in its wave.
    pub fn lane(&mut self) -> Value {
        self.b.builtin(Builtin::Lane)
    }

    /// A scalar register by its hardware number, EXEC's halves included.
    #[inline]
    pub fn sgpr(&mut self, number: u8) -> Value {
        if number < EXEC_LO {
            return self.get(Register::Sgpr(number));
        }
        let exec = self.exec();
        self.b.ballot(exec, u16::from(number != EXEC_LO))
    }

    #[inline]
    pub fn set_sgpr(&mut self, number: u8, value: Value) {
        match number {
            ..EXEC_LO => self.set(Register::Sgpr(number), value),
            EXEC_LO => {
                let high = self.sgpr(EXEC_HI);
                self.write_pair(Operand::EXEC, [value, high]);
            }
            _ if self.wave64() => {
                let low = self.sgpr(EXEC_LO);
                self.write_pair(Operand::EXEC, [low, value]);
            }
            _ => {}
        }
    }

    /// A VGPR as an active lane reads its own. The result is unspecified in the other lanes.
    #[inline]
    pub fn vgpr(&mut self, number: u8) -> Value {
        let (exec, value) = (self.exec(), self.vgpr_raw(number));
        self.b.function.under_guard(exec, value)
    }

    /// A VGPR in every lane, active or not, for an operation that reads across lanes.
    #[inline]
    pub fn vgpr_raw(&mut self, number: u8) -> Value {
        self.get(Register::Vgpr(number))
    }

    /// Writes a VGPR in the active lanes.
    #[inline]
    pub fn set_vgpr(&mut self, number: u8, value: Value) {
        let exec = self.exec();
        self.set_vgpr_where(number, exec, value);
    }

    /// Writes a VGPR in the lanes where `guard` holds, whatever EXEC is.
    #[inline]
    pub fn set_vgpr_where(&mut self, number: u8, guard: Value, value: Value) {
        let is_shared = self.machine.first_shared_vgpr.is_some_and(|first| number >= first);
        if guard == Value::TRUE && !is_shared {
            self.set(Register::Vgpr(number), value);
        } else {
            self.merge_vgpr(number, guard, value, is_shared);
        }
    }

    #[inline(never)]
    fn merge_vgpr(&mut self, number: u8, guard: Value, value: Value, is_shared: bool) {
        let old = self.vgpr_raw(number);
        let merged =
            if is_shared { self.merge_shared(guard, value, old) } else { self.b.select(guard, value, old) };
        let is_partial = guard != Value::TRUE && !self.b.function.is_builtin(guard, Builtin::Live);
        self.variables.write_merged(Register::Vgpr(number).variable(), merged, value, is_partial);
    }

    /// Lanes n and n + 32 write one location of a shared VGPR, the higher lane last.
    fn merge_shared(&mut self, guard: Value, value: Value, old: Value) -> Value {
        let lane = self.lane();
        let writers = [self.b.and_imm(lane, 31), self.b.or_imm(lane, 32)];
        writers.into_iter().zip(0..).fold(old, |merged, (writer, half)| {
            let mask = self.b.ballot(guard, half);
            let wrote = self.b.lane_bit(mask, mask);
            let written = self.b.shuffle(value, writer);
            self.b.select(wrote, written, merged)
        })
    }

    /// The first 32 bits of an operand of type `ty`, which decides the bits of a constant.
    #[inline]
    pub fn read(&mut self, operand: Operand, ty: Type) -> Value {
        self.read_word(operand, ty, 0)
    }

    /// Like [`Lifter::read`], but a VGPR is read in inactive lanes too.
    pub fn read_raw(&mut self, operand: Operand, ty: Type) -> Value {
        match operand {
            Operand::Vgpr(number) => self.vgpr_raw(number),
            _ => self.read(operand, ty),
        }
    }

    /// The low and high words of a 64-bit operand.
    pub fn read_pair(&mut self, operand: Operand, ty: Type) -> [Value; 2] {
        [0, 1].map(|index| self.read_word(operand, ty, index))
    }

    /// The first `N` registers of a wide operand, such as a descriptor.
    pub fn read_words<const N: usize>(&mut self, operand: Operand) -> [Value; N] {
        match operand {
            Operand::Sgpr(first) if usize::from(first) + N <= EXEC_LO.into() => {
                std::array::from_fn(|index| self.get(Register::Sgpr(first + index as u8)))
            }
            _ => std::array::from_fn(|index| self.read_word(operand, Type::B64, index as u8)),
        }
    }

    /// Word `index` of an operand. An absent operand reads as zero.
    #[inline]
    pub fn read_word(&mut self, operand: Operand, ty: Type, index: u8) -> Value {
        let register = match operand {
            Operand::Sgpr(first) if first.saturating_add(index) < EXEC_LO => Register::Sgpr(first + index),
            Operand::Vgpr(first) => Register::Vgpr(first.wrapping_add(index)),
            Operand::None => return Value::ZERO,
            Operand::Int(number) if index == 0 && matches!(ty, Type::B32 | Type::I32) => {
                return self.b.i32(number.into());
            }
            _ => return self.read_any_word(operand, ty, index),
        };
        match self.variables.at_hand(register.variable()) {
            Some(value) if self.b.function.op(value) != ir::Op::Select => value,
            _ => self.read_any_word(operand, ty, index),
        }
    }

    #[inline(never)]
    fn read_any_word(&mut self, operand: Operand, ty: Type, index: u8) -> Value {
        match operand {
            Operand::Sgpr(first) => self.sgpr(first.saturating_add(index)),
            Operand::Vgpr(first) => self.vgpr(first.wrapping_add(index)),
            Operand::Special(special) => self.special(special, index),
            _ => {
                let bits = operand.constant(ty).unwrap_or(0);
                self.b.u32(bits.checked_shr(32 * u32::from(index)).unwrap_or(0) as u32)
            }
        }
    }

    fn special(&mut self, special: Special, index: u8) -> Value {
        let aperture = |low: u32, high: u32| if index == 0 { low } else { high };
        let condition = match special {
            Special::SharedBase => return self.b.u32(aperture(0, SHARED_APERTURE)),
            Special::SharedLimit => return self.b.u32(aperture(u32::MAX, SHARED_APERTURE)),
            Special::PrivateBase => return self.b.u32(aperture(0, PRIVATE_APERTURE)),
            Special::PrivateLimit => return self.b.u32(aperture(u32::MAX, PRIVATE_APERTURE)),
            _ if index != 0 => return Value::ZERO,
            Special::Vccz => self.vccz(),
            Special::Execz => self.execz(),
            Special::Scc => self.scc(),
            Special::PopsExitingWaveId => self.refuse_source("src_pops_exiting_wave_id"),
            Special::LdsDirect => return super::memory::lds_direct(self),
        };
        self.b.bool_to_word(condition)
    }

    fn refuse_source(&mut self, name: &str) -> Value {
        self.report(
            Diagnostic::error(Code::UnsupportedInstruction, format!("the operand {name} is not translated"))
                .help("report this instruction, so that it can be added"),
        );
        Value::FALSE
    }

    /// Whether no lane is active.
    pub fn execz(&mut self) -> Value {
        let exec = self.exec();
        let some = self.b.any(exec);
        self.b.not(some)
    }

    /// Whether no lane's bit of VCC is set.
    pub fn vccz(&mut self) -> Value {
        let low = self.sgpr(VCC_LO);
        let high = if self.wave64() { self.sgpr(VCC_HI) } else { Value::ZERO };
        let bit = self.b.lane_bit(low, high);
        let some = self.b.any(bit);
        self.b.not(some)
    }

    /// This lane's bit of a mask: one scalar in wave32, a pair in wave64.
    pub fn read_mask(&mut self, operand: Operand) -> Value {
        if operand == Operand::EXEC {
            return self.exec();
        }
        let low = self.read_word(operand, Type::Mask, 0);
        let high = if self.wave64() { self.read_word(operand, Type::Mask, 1) } else { Value::ZERO };
        self.b.lane_bit(low, high)
    }

    /// Writes the mask of all the lanes in which `bit` holds, active or not.
    pub fn write_ballot(&mut self, dst: Operand, bit: Value) {
        if dst == Operand::EXEC {
            return self.set_exec(bit);
        }
        for half in 0..(self.wave_size() / 32) as u8 {
            let word = self.b.ballot(bit, half.into());
            self.write_word(dst, half, word);
        }
    }

    /// Writes 32 bits: to a VGPR in the active lanes, to a scalar register always.
    #[inline]
    pub fn write(&mut self, dst: Operand, value: Value) {
        self.write_word(dst, 0, value);
    }

    /// Writes a 64-bit destination. EXEC's halves change at once.
    pub fn write_pair(&mut self, dst: Operand, [low, high]: [Value; 2]) {
        if dst == Operand::EXEC {
            let high = if self.wave64() { high } else { Value::ZERO };
            let active = self.b.lane_bit(low, high);
            return self.set_exec(active);
        }
        self.write_word(dst, 0, low);
        self.write_word(dst, 1, high);
    }

    /// Writes word `index` of a destination. What is not a register discards it.
    #[inline]
    pub fn write_word(&mut self, dst: Operand, index: u8, value: Value) {
        match dst {
            Operand::Sgpr(first) => self.set_sgpr(first.saturating_add(index), value),
            Operand::Vgpr(first) => self.set_vgpr(first.wrapping_add(index), value),
            _ => {}
        }
    }
}
