//! Every way in which the decoder may differ from LLVM's disassembler.

use shaderlift_amd::isa::{
    Chip, DecodeError, DecodeErrorKind, Decoder, Dim, Encoding, Fields, Flags, Instruction, Opcode, Operand,
    Swizzle, Type, VCC_LO, Valu,
};

use crate::llvm::Machine;
use crate::samples::Sample;

/// Moves a sample off the words that LLVM crashes on.
pub fn avoid_crash(words: &mut Sample) {
    // It takes the DPP8 selector 255 for a literal's operand code.
    if matches!(words[0] & 0x8000_01ff, 233 | 234) && words[1] >> 8 == 255 {
        words[1] |= 1 << 31;
    }
    // It cannot print the reserved SDWA selector 7.
    if words[0] & 0x8000_01ff == 249 {
        for low in [8, 16, 24] {
            if words[1] >> low & 7 == 7 {
                words[1] ^= 1 << low;
            }
        }
    }
}

/// LLVM rejects some operands by printing a remark in their place.
pub fn is_complaint(text: &str) -> bool {
    text.contains("/*") || text.contains("invalid_")
}

/// Whether LLVM may fail to read an instruction that the decoder accepts.
pub fn only_we_accept(ours: &Instruction, words: &[u32]) -> bool {
    let is_legal = match ours.fields {
        Fields::Image(image) => {
            // LLVM knows only the NSA lengths that compilers use, and none samples a multisampled image.
            let surplus = words.len() > 2 + usize::from(image.address_count - 1).div_ceil(4);
            let multisampled =
                matches!(image.dim, Dim::D2Msaa | Dim::D2MsaaArray) && ours.info().has(Flags::SAMPLER);
            // It wants room for eight registers even when the T# has four.
            let at_end = image.r128 && matches!(image.resource, Operand::Sgpr(100 | 120));
            at_end || image.nsa && (image.address_count == 1 || surplus || multisampled)
        }
        // The hardware ignores these fields, so another compiler may set them.
        Fields::Buffer(buffer) => ours.info().has(Flags::ATOMIC) && buffer.cache.dlc,
        Fields::Valu(Valu { swizzle: Swizzle::Sdwa(sdwa), .. }) => {
            // LLVM has no way to write `sext` on an operand that may be a float.
            let extends_float = (0..2).any(|index| sdwa.sext[index] && ours.info().src[index].is_float());
            extends_float || ours.info().has(Flags::CMPX) && words[1] & 0xff00 != 0
        }
        // LLVM takes only registers as masks.
        Fields::Valu(valu) => {
            !ours.wave64 && ours.info().src[2] == Type::Mask && matches!(valu.src[2], Operand::Literal(_))
        }
        _ => false,
    };
    is_legal || runs_into_vcc(ours) || ours.chip == Some(Chip::Gfx1013) && is_ps5_addition(ours, words)
}

/// LLVM keeps VCC apart, but other compilers take it for s106 and s107.
fn runs_into_vcc(ours: &Instruction) -> bool {
    let info = ours.info();
    let operands = match ours.fields {
        Fields::Smem(smem) => vec![(smem.data, info.dst), (smem.data, info.src[1]), (smem.base, info.src[0])],
        Fields::Buffer(buffer) => vec![(buffer.resource, Type::B128)],
        Fields::Image(image) => {
            vec![
                (image.resource, if image.r128 { Type::B128 } else { Type::B256 }),
                (image.sampler, Type::B128),
            ]
        }
        _ => Vec::new(),
    };
    operands.into_iter().any(|(operand, ty)| matches!(operand, Operand::Sgpr(first @ ..VCC_LO) if first + ty.dwords(false) > VCC_LO))
}

fn is_ps5_addition(ours: &Instruction, words: &[u32]) -> bool {
    let info = ours.info();

    match ours.fields {
        Fields::Image(_) => info.has(Flags::PS5_ONLY),
        Fields::Valu(valu) if ours.opcode == Opcode::v_mov_b32 => valu.abs | valu.neg != 0,
        Fields::Valu(valu) => {
            ours.encoding == Encoding::Vopc && matches!(valu.swizzle, Swizzle::Dpp16(_) | Swizzle::Dpp8(_))
        }
        Fields::Ds(_) => {
            matches!(ours.opcode, Opcode::ds_min_f32 | Opcode::ds_max_f32) && words[1] >> 16 & 0xff != 0
        }

        _ => false,
    }
}

/// Whether LLVM may print `text` for words that the decoder rejects. `again` is what `text` assembles to.
pub fn only_llvm_accepts(machine: Machine, error: DecodeError, text: &str, again: Option<&[u32]>) -> bool {
    let decoder = Decoder::new(Some(machine.chip), machine.wave64);
    match (error.kind, again) {
        // Its disassembler lets through operands that its assembler knows to be illegal.
        (DecodeErrorKind::BadOperand, None) => true,
        // It takes read-only sources for scalar destinations.
        (DecodeErrorKind::BadOperand, _)
            if text.starts_with("v_")
                && text.split(' ').nth(1).is_some_and(|dst| dst.starts_with("src_")) =>
        {
            true
        }
        // It lets EXEC be the base address in a few of the instructions that forbid it.
        (DecodeErrorKind::BadOperand, _) if text.starts_with("global_load") && text.contains(", exec") => {
            true
        }
        // It forgets the status word of `lwe`, which here would lie past the last VGPR.
        (DecodeErrorKind::BadOperand, _) if text.contains("255") && text.contains(" lwe") => true,
        // It rounds misaligned scalar registers down, and so prints another, valid, instruction.
        (DecodeErrorKind::BadOperand, Some(again)) => decoder.decode(again, 0).is_ok() && text.contains('['),
        // It has a DPP form of this, which the manual does not.
        (DecodeErrorKind::BadModifier, _) => {
            text.starts_with("v_nop") && matches!(error.word & 0x1ff, 233 | 234 | 250)
        }
        // It has a name for the zero word, which is no instruction.
        (DecodeErrorKind::UnknownOpcode, _) if error.word == 0 => true,
        // It reads gfx9's encoding of these on every chip.
        (DecodeErrorKind::UnknownOpcode, _) => error.word >> 24 == 0xd3 && text.starts_with("v_fma_mix"),
        _ => false,
    }
}

/// Whether `text` is a known misprint of an instruction. `again` is what `text` assembles to.
pub fn is_misprint(ours: &Instruction, text: &str, again: Option<&[u32]>) -> bool {
    let printed = ours.to_string();
    match ours.fields {
        // Where it has no variant with the right numbers of data and address registers, it prints any.
        // It also forgets the status word of `lwe`.
        Fields::Image(image) => {
            let from_resource = |text: &str| text.find(", s[").into_iter().chain(text.find(", ttmp[")).min();
            let tail = |text: &str| text[from_resource(text).unwrap_or(text.len())..].to_owned();
            let mnemonic = text.split(' ').next();
            (again.is_none() || image.lwe && !image.tfe)
                && mnemonic == Some(ours.opcode.name())
                && tail(text) == tail(&printed)
        }
        // It drops the high half of the literal, which `op_sel` can pick.
        Fields::Valu(valu) if ours.info().has(Flags::MIX) => valu.src.iter().any(|source| {
            let &Operand::Literal(word) = source else { return false };
            let (whole, marked) = (format!("{word:#x}"), format!("lit({word:#x})"));
            let unmarked =
                text.replace(&format!("-{marked}"), &format!("neg({whole})")).replace(&marked, &whole);
            printed == unmarked || printed.replace(&whole, &format!("{:#x}", word as u16)) == text
        }),
        _ => false,
    }
}
