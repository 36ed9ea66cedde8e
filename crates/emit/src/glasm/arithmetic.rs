//! Pure operations on bits and integers.

use shaderlift_ir::{Diagnostic, Op, Type, Value};

use super::Emitter;
use super::operands::Kind::{self, F32, F64, S32, U32};
use super::operands::Operand;
use super::registers::COMPONENTS;

/// The one instruction that does an operation: its name, its type and any other modifier.
fn direct(op: Op, source: Type) -> Option<(&'static str, Kind, &'static str)> {
    let float = Kind::float(source);
    let (name, kind) = match op {
        Op::And => ("AND", U32),
        Op::Or => ("OR", U32),
        Op::Xor => ("XOR", U32),
        Op::Not => ("NOT", U32),
        Op::IAdd => ("ADD", U32),
        Op::ISub => ("SUB", U32),
        Op::IMul => ("MUL", U32),
        Op::UMulHi => return Some(("MUL", U32, ".HI")),
        Op::SMulHi => return Some(("MUL", S32, ".HI")),
        Op::UMin => ("MIN", U32),
        Op::UMax => ("MAX", U32),
        Op::SMin => ("MIN", S32),
        Op::SMax => ("MAX", S32),
        Op::BitCount => ("BTC", U32),
        Op::BitReverse => ("BFR", U32),
        Op::FindLsb => ("BTFL", U32),
        Op::FindMsb => ("BTFM", U32),
        Op::IEq => ("SEQ", U32),
        Op::ULt => ("SLT", U32),
        Op::SLt => ("SLT", S32),
        Op::Select => ("CMP", S32),
        // Without `PREC` the driver may fuse and reorder these.
        Op::FAdd => return Some(("ADD", float, ".PREC")),
        Op::FSub => return Some(("SUB", float, ".PREC")),
        Op::FMul => return Some(("MUL", float, ".PREC")),
        Op::FFma => return Some(("MAD", float, ".PREC")),
        Op::FDiv => return Some(("DIV", float, ".PREC")),
        Op::Floor => ("FLR", float),
        Op::Ceil => ("CEIL", float),
        Op::Trunc => ("TRUNC", float),
        Op::RoundEven => ("ROUND", float),
        Op::Rsq => ("RSQ", float),
        Op::Exp2 => ("EX2", F32),
        Op::Log2 => ("LG2", F32),
        Op::Sin => ("SIN", F32),
        Op::Cos => ("COS", F32),
        _ => return None,
    };
    Some((name, kind, ""))
}

/// The types that a `CVT` converts to and from.
fn conversion(op: Op) -> Option<(Kind, Kind)> {
    Some(match op {
        Op::SToF => (F32, S32),
        Op::UToF => (F32, U32),
        Op::SToDouble => (F64, S32),
        Op::UToDouble => (F64, U32),
        Op::FToDouble => (F64, F32),
        Op::DoubleToF => (F32, F64),
        _ => return None,
    })
}

impl Emitter<'_> {
    pub(super) fn pure(&mut self, value: Value) -> Result<(), Diagnostic> {
        let (inst, result) = (self.function.inst(value), self.registers.of(value));
        let [x, y, z] = inst.args;
        match inst.op {
            Op::Tuple | Op::LaneBit => return Err(self.unexpected(value)),
            Op::Extract => {
                let (tuple, component) = (self.registers.of(x), COMPONENTS[usize::from(inst.imm)]);
                put!(self, "MOV.U32 {result}, {tuple}.{component}");
            }
            Op::Select if inst.ty == Type::B64 => {
                self.copy(result, z);
                self.test(x);
                self.copy(format_args!("{result} (NE.x)"), y);
            }
            Op::UDiv => {
                let (x, y) = (self.read(x, U32), self.read(y, U32));
                put!(self, "MAX.U32 T.x, {y}, 1");
                put!(self, "DIV.U32 {result}, {x}, T.x");
            }
            Op::Shl | Op::Shr | Op::Sar => {
                let name = if inst.op == Op::Shl { "SHL" } else { "SHR" };
                let kind = if inst.op == Op::Sar { S32 } else { U32 };
                match (self.read(x, kind), self.read(y, U32)) {
                    (x, Operand::Integer(count)) => put!(self, "{name}.{kind} {result}, {x}, {}", count & 31),
                    (x, count) => {
                        put!(self, "AND.U32 T.x, {count}, 31");
                        put!(self, "{name}.{kind} {result}, {x}, T.x");
                    }
                }
            }
            Op::Pack => {
                self.gather("T", &[x, y]);
                put!(self, "PK64.U {result}, T.xyxy");
            }
            Op::Low | Op::High => {
                let x = self.read_bits(x);
                put!(self, "UP64.U T.xy, {x}");
                put!(self, "MOV.U32 {result}, T.{}", if inst.op == Op::Low { 'x' } else { 'y' });
            }
            op => {
                if let Some((name, kind, suffix)) = direct(op, self.function.ty(x)) {
                    self.plain(value, name, kind, suffix);
                } else if let Some((to, from)) = conversion(op) {
                    let x = self.read_bits(x);
                    put!(self, "CVT.{to}.{from} {result}, {x}");
                } else {
                    return self.float_sequence(value);
                }
            }
        }
        Ok(())
    }

    fn plain(&mut self, value: Value, name: &str, kind: Kind, suffix: &str) {
        let (result, operands) = (self.registers.of(value), self.function.operands(value));
        let x = self.read(operands[0], kind);
        match *operands {
            [_, y] => {
                let y = self.read(y, kind);
                put!(self, "{name}.{kind}{suffix} {result}, {x}, {y}");
            }
            [_, y, z] => {
                let (y, z) = (self.read(y, kind), self.read(z, kind));
                put!(self, "{name}.{kind}{suffix} {result}, {x}, {y}, {z}");
            }
            _ => put!(self, "{name}.{kind}{suffix} {result}, {x}"),
        }
    }
}
