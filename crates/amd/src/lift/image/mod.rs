//! Image instructions. Each becomes one pending operation, which waits for its descriptors.

use shaderlift_ir::{Op, Type, Value};

use super::{Lifted, Lifter, unsupported};
use crate::image::{Access, Operands, Operation, PENDING};
use crate::isa::{Dim, Fields, Flags, Image, Instruction, Opcode};

/// What the pending operations of a function refer to.
#[derive(Clone, Debug, Default)]
pub struct Accesses {
    list: Vec<Access>,
}

impl Accesses {
    /// The access of the pending operation with this `aux`.
    pub fn get(&self, aux: u32) -> Access {
        self.list[aux as usize]
    }
}

#[inline(never)]
pub(crate) fn lift(l: &mut Lifter, instruction: &Instruction) -> Lifted {
    let Fields::Image(image) = &instruction.fields else {
        return Err(unsupported(instruction));
    };
    if matches!(instruction.opcode, Opcode::image_bvh_intersect_ray | Opcode::image_bvh64_intersect_ray) {
        super::alu::intersect_ray(l, instruction.opcode, image);
        return Ok(());
    }
    let access = crate::image::access(instruction, image);
    let mut operands = Operands::filled(Value::ZERO);
    operands.guard = l.exec();
    operands.sampler = l.read_words(image.sampler);
    if image.r128 {
        operands.image[..4].copy_from_slice(&l.read_words::<4>(image.resource));
    } else {
        operands.image = l.read_words(image.resource);
    }
    read_addresses(l, instruction, image, access, &mut operands);

    let data = |index: usize| image.data.wrapping_add(index as u8);
    let (op, results) = match access.operation {
        Operation::Atomic(_) => (Op::PendingWrite, if image.cache.glc { access.atomic_words() } else { 0 }),
        operation if operation.writes() => (Op::PendingWrite, 0),
        _ => (Op::PendingRead, access.data_words()),
    };
    if op == Op::PendingWrite {
        for index in 0..access.data_words() {
            operands.data[index] = l.vgpr(data(index));
        }
    }
    let aux = l.images.list.len() as u32;
    l.images.list.push(access);
    let tuple = l.b.list(op, Type::Tuple, PENDING, aux, &operands.to_array());
    for index in 0..results {
        let word = l.b.extract(tuple, index as u16);
        l.set_vgpr(data(index), word);
    }
    // Every texel is resident, so the status says that nothing failed.
    if (image.tfe || image.lwe) && results > 0 {
        l.set_vgpr(data(access.data_words()), Value::ZERO);
    }
    Ok(())
}

/// The address registers that are still to be read.
struct Addresses<'a> {
    registers: std::slice::Iter<'a, u8>,
    are_floats: bool,
}

impl Addresses<'_> {
    fn word(&mut self, l: &mut Lifter) -> Value {
        self.registers.next().map_or(Value::ZERO, |&register| l.vgpr(register))
    }

    /// Fills `values` from whole registers, or from their halves, starting in a new register.
    fn read(&mut self, l: &mut Lifter, halves: bool, values: &mut [Value]) {
        for group in values.chunks_mut(1 + usize::from(halves)) {
            let word = self.word(l);
            for (value, first) in group.iter_mut().zip([0, 16]) {
                *value = match (halves, self.are_floats) {
                    (false, _) => word,
                    (true, false) => l.b.field(word, first, 16),
                    (true, true) => {
                        let half = l.b.shr_imm(word, first);
                        l.b.half_to_f(half)
                    }
                };
            }
        }
    }
}

fn read_addresses(
    l: &mut Lifter,
    instruction: &Instruction,
    image: &Image,
    access: Access,
    operands: &mut Operands<Value>,
) {
    let has = |flags: Flags| instruction.info().has(flags);
    let mut addresses =
        Addresses { registers: image.addresses().iter(), are_floats: access.operation.has_sampler() };
    if has(Flags::OFFSET) {
        let word = addresses.word(l);
        for (offset, first) in operands.offset.iter_mut().zip([0, 8, 16]).take(image.dim.gradients().into()) {
            *offset = l.b.signed_field(word, first, 6);
        }
    }
    if has(Flags::BIAS) {
        addresses.read(l, image.a16, std::slice::from_mut(&mut operands.bias));
    }
    if has(Flags::COMPARE) {
        operands.reference = addresses.word(l);
    }
    if has(Flags::GRADIENTS) {
        for gradient in &mut operands.gradients {
            addresses.read(l, has(Flags::G16), &mut gradient[..image.dim.gradients().into()]);
        }
    }
    let count = if access.operation == Operation::QuerySize { 0 } else { image.dim.coordinates().into() };
    let mut body = [Value::ZERO; 5];
    addresses.read(l, image.a16, &mut body[..count + usize::from(has(Flags::LOD | Flags::LOD_CLAMP))]);
    let [first, second, third, fourth, _] = body;
    (operands.coordinates, operands.level) = match image.dim {
        _ if count == 0 => ([Value::ZERO; 3], first),
        Dim::D1 => ([first, Value::ZERO, Value::ZERO], second),
        Dim::D1Array => ([first, Value::ZERO, second], third),
        Dim::D2 | Dim::D2Msaa => ([first, second, Value::ZERO], third),
        Dim::D3 | Dim::Cube | Dim::D2Array | Dim::D2MsaaArray => ([first, second, third], fourth),
    };
}
