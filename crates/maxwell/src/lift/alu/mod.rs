//! Arithmetic, logic, conversions, predicates and operations across lanes.
//!
//! Each instruction reads all that it needs before it writes anything.

mod add;
mod bits;
mod compare;
mod convert;
mod float;
mod half;
mod lanes;
mod multiply;
mod operands;
mod pair;
mod video;
mod xmad;

use super::{Lifted, Lifter, unsupported};
use crate::isa::{Instruction, Opcode};

pub(super) fn lift(l: &mut Lifter, i: &Instruction) -> Lifted {
    use Opcode::*;
    match i.opcode {
        FADD | FMUL | FFMA | FMNMX | DADD | DMUL | DFMA | DMNMX => float::arithmetic(l, i),
        MUFU => float::function(l, i),
        RRO => float::reduce_range(l, i),
        FCHK => float::check_division(l, i),
        HADD2 | HMUL2 | HFMA2 => half::arithmetic(l, i),
        HSET2 | HSETP2 => half::compare(l, i),

        IADD | ISCADD | LEA => add::two(l, i),
        IADD3 => add::three(l, i),
        IMUL | IMAD => multiply::whole(l, i),
        IMADSP => multiply::pieces(l, i),
        XMAD => xmad::lift(l, i),
        LOP | LOP3 => bits::logic(l, i),
        SHL | SHR => return bits::shift(l, i),
        SHF => return bits::funnel(l, i),
        BFE => bits::extract(l, i),
        BFI => bits::insert(l, i),
        FLO | POPC => bits::count(l, i),
        PRMT => bits::permute(l, i),

        FSET | FSETP | DSET | DSETP | ISET | ISETP | CSET | CSETP | PSET | PSETP | VSETP => {
            compare::set(l, i)
        }
        SEL | FCMP | ICMP => compare::choose(l, i),
        IMNMX => compare::extreme(l, i),
        P2R => compare::predicates_to_register(l, i),
        R2P => compare::register_to_predicates(l, i),

        VABSDIFF | VADD | VMNMX | VSET | VSHL | VSHR => video::two_stages(l, i),
        VMAD => return video::multiply(l, i),
        VABSDIFF4 => video::byte_differences(l, i),

        F2F => return convert::float_to_float(l, i),
        F2I => convert::float_to_integer(l, i),
        I2F => convert::integer_to_float(l, i),
        I2I => convert::integer_to_integer(l, i),

        MOV => lanes::copy(l, i),
        SHFL => lanes::shuffle(l, i),
        VOTE => lanes::vote(l, i),
        FSWZADD => lanes::swizzled_add(l, i),
        _ => return Err(unsupported(i)),
    }
    Ok(())
}
