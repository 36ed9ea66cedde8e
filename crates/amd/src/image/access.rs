//! What an image instruction asks for.

use shaderlift_ir::Atomic;

use super::{Access, Level, Operation};
use crate::isa::{Flags, Image, Instruction, Opcode};

pub(crate) fn access(instruction: &Instruction, image: &Image) -> Access {
    let has = |flags: Flags| instruction.info().has(flags);
    let operation = operation(instruction);
    let level = if has(Flags::LOD) {
        Level::Explicit
    } else if has(Flags::GRADIENTS) {
        Level::Gradients
    } else if has(Flags::LOD_ZERO) || !operation.has_sampler() {
        Level::Zero
    } else {
        Level::Implicit
    };
    Access {
        level,
        clamps_level: has(Flags::LOD_CLAMP),
        compares: has(Flags::COMPARE),
        unnormalized: image.unorm,
        dmask: image.dmask.max(1),
        d16: image.d16,
        ..Access::new(operation, image.dim)
    }
}

fn operation(instruction: &Instruction) -> Operation {
    use Opcode::*;
    match instruction.opcode {
        image_load | image_load_mip => Operation::Load,
        image_load_pck | image_load_mip_pck => Operation::LoadBits { signed: false },
        image_load_pck_sgn | image_load_mip_pck_sgn => Operation::LoadBits { signed: true },
        image_msaa_load => Operation::LoadSamples,
        image_store | image_store_mip => Operation::Store,
        image_store_pck | image_store_mip_pck => Operation::StoreBits,
        image_get_resinfo => Operation::QuerySize,
        image_get_lod => Operation::QueryLevel,
        image_gather4h => Operation::GatherRow,
        image_atomic_swap => Operation::Atomic(Atomic::Swap),
        image_atomic_cmpswap => Operation::Atomic(Atomic::CompareSwap),
        image_atomic_add => Operation::Atomic(Atomic::Add),
        image_atomic_sub => Operation::Atomic(Atomic::Sub),
        image_atomic_smin => Operation::Atomic(Atomic::SMin),
        image_atomic_umin => Operation::Atomic(Atomic::UMin),
        image_atomic_smax => Operation::Atomic(Atomic::SMax),
        image_atomic_umax => Operation::Atomic(Atomic::UMax),
        image_atomic_and => Operation::Atomic(Atomic::And),
        image_atomic_or => Operation::Atomic(Atomic::Or),
        image_atomic_xor => Operation::Atomic(Atomic::Xor),
        image_atomic_inc => Operation::Atomic(Atomic::Increment),
        image_atomic_dec => Operation::Atomic(Atomic::Decrement),
        image_atomic_fcmpswap => Operation::Atomic(Atomic::FCompareSwap),
        image_atomic_fmin => Operation::Atomic(Atomic::FMin),
        image_atomic_fmax => Operation::Atomic(Atomic::FMax),
        _ if instruction.info().has(Flags::GATHER) => Operation::Gather,
        _ => Operation::Sample,
    }
}
