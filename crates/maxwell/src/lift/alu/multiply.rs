//! The integer multiplies, apart from `XMAD`.

use shaderlift_ir::Value;

use super::add::{Addend, add};
use super::operands::{extend, word, write_sum};
use super::pair::Pair;
use crate::isa::{Instruction, Modifier, Type};
use crate::lift::Lifter;

/// `IMUL` and `IMAD`.
pub fn whole(l: &mut Lifter, i: &Instruction) {
    let [x, y, z] = [i.a, i.b, i.c].map(|source| word(l, source));
    let mut product = Addend { value: Value::ZERO, negate: i.a.negate };
    if i.has(Modifier::HI) {
        let mut wide = Pair::product(&mut l.b, [x, y], [i.types[0].is_signed(), i.types[1].is_signed()]);
        if product.negate && !i.has(Modifier::X) {
            (wide, product.negate) = (wide.negate_if(&mut l.b, Value::TRUE), false);
        }
        product.value = wide.high;
    } else {
        product.value = l.b.imul(x, y);
    }
    let (sum, flags) = add(l, i, product, Addend { value: z, negate: i.c.negate });
    write_sum(l, i, sum, flags);
}

/// `IMADSP`, whose operands have 16, 24 or 32 bits.
pub fn pieces(l: &mut Lifter, i: &Instruction) {
    let [x, y, z] = [(i.a, i.types[0]), (i.b, i.types[1]), (i.c, i.types[2])].map(|(source, ty)| {
        let value = word(l, source);
        let first = if matches!(ty, Type::U16H1 | Type::S16H1) { 16 } else { 0 };
        extend(&mut l.b, value, first, ty.bits(), ty.is_signed())
    });
    let product = l.b.imul(x, y);
    let (sum, flags) = add(l, i, Addend::plain(product), Addend::plain(z));
    write_sum(l, i, sum, flags);
}
