//! A decoded instruction, with the differences between encodings of one operation taken out.

pub use shaderlift_resources::image::Dim;

use super::{Chip, Info, Opcode, Operand};

/// One machine instruction. It prints as LLVM's assembly text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// In bytes, from the start of the code.
    pub offset: u32,
    /// In bytes, literal and extra addresses included.
    pub length: u8,
    pub opcode: Opcode,
    pub encoding: Encoding,
    /// The chip that it was decoded for, if known.
    pub chip: Option<Chip>,
    /// Whether lane masks are register pairs.
    pub wave64: bool,
    pub fields: Fields,
}

impl Instruction {
    pub fn info(&self) -> &'static Info {
        self.opcode.info()
    }

    /// The offset of the next instruction.
    pub fn end(&self) -> u32 {
        self.offset.saturating_add(u32::from(self.length))
    }

    /// The byte offset that a relative branch or call goes to, which may lie outside the code.
    pub fn branch_target(&self) -> Option<i64> {
        match self.fields {
            Fields::Salu(salu) if self.info().has(super::Flags::BRANCH) => {
                Some(i64::from(self.end()) + 4 * i64::from(salu.imm as i16))
            }
            _ => None,
        }
    }
}

/// The bit layout of an instruction. SDWA and DPP are a [`Swizzle`] on VOP1, VOP2 or VOPC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vintrp,
    Ds,
    Mubuf,
    Mtbuf,
    Mimg,
    Flat,
    Scratch,
    Global,
    Exp,
}

impl Encoding {
    /// What is added to the number of one of this encoding's opcodes to give its number in VOP3.
    pub const fn vop3_base(self) -> Option<u16> {
        match self {
            Self::Vopc => Some(0),
            Self::Vop2 => Some(0x100),
            Self::Vop1 => Some(0x180),
            Self::Vintrp => Some(0x200),
            _ => None,
        }
    }
}

/// The operands and modifiers, by the unit that executes the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fields {
    Salu(Salu),
    Smem(Smem),
    Valu(Valu),
    Interp(Interp),
    Ds(Ds),
    Buffer(Buffer),
    Flat(Flat),
    Image(Image),
    Export(Export),
}

/// SOP1, SOP2, SOPK, SOPC and SOPP. [`Info::dst`] and [`Info::src`] give the types.
///
/// SOPK has the operands of its SOP1, SOP2 or SOPC relative, with the immediate extended into an
/// [`Operand::Literal`]: `s_movk_i32` has `src = [imm]`; `s_addk_i32` and `s_mulk_i32` have `[dst, imm]`;
/// `s_cmpk_*` has `[register, imm]` and no `dst`. `s_setreg_*` and `s_waitcnt_*cnt` have `src = [value]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Salu {
    pub dst: Operand,
    pub src: [Operand; 2],
    /// The raw immediate of SOPK and SOPP.
    pub imm: u16,
}

/// A scalar memory access, at `base + soffset + offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Smem {
    /// Written as [`Info::dst`] by a load; read as `Info::src[1]` by a store or an atomic.
    pub data: Operand,
    /// `Info::src[0]`: a pair that holds an address, or four registers that hold a V#.
    pub base: Operand,
    /// In bytes; [`Operand::Null`] if there is none.
    pub soffset: Operand,
    /// In bytes.
    pub offset: i32,
    pub glc: bool,
    pub dlc: bool,
}

/// A vector ALU operation in any encoding. [`Info::dst`] and [`Info::src`] give the types.
///
/// What the short encodings imply is explicit. The mask of `v_cndmask_b32` and a carry-in are `src[2]`. An
/// accumulator (`v_mac_*`, `v_fmac_*`, `v_dot*c_*`) is `src[2]`, equal to `dst`. The constant of `v_madmk` and
/// `v_fmamk` is `src[1]` and that of `v_madak` and `v_fmaak` is `src[2]`, so that all compute
/// `src[0] * src[1] + src[2]`. Only the VCC that `v_div_fmas_*` reads stays implicit.
///
/// In the bit sets, bit `n` is for `src[n]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Valu {
    /// A VGPR; a scalar for `v_readlane_b32` and `v_readfirstlane_b32`; none for comparisons.
    pub dst: Operand,
    /// The lane mask written, if any: a carry-out or a comparison's result, which is EXEC for `v_cmpx_*`.
    pub sdst: Operand,
    pub src: [Operand; 3],
    /// Absolute values, taken before negation. `v_fma_mix*` has them here too.
    pub abs: u8,
    /// Negations; of the low halves in a packed operation.
    pub neg: u8,
    /// Negations of the high halves of a packed operation.
    pub neg_hi: u8,
    /// Sources read from their high half, for the low result if packed. Bit 3 writes the high half of `dst`.
    /// `v_permlane*` has fetch-inactive in bit 0 and bound control in bit 1.
    pub op_sel: u8,
    /// VOP3P: sources read from their high half for the high result; for `v_fma_mix*`, sources that are f16.
    /// `v_pk_fmac_f16`, a VOP2, has 7.
    pub op_sel_hi: u8,
    pub clamp: bool,
    pub omod: Omod,
    pub swizzle: Swizzle,
}

/// A factor applied to a float result, before the clamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Omod {
    #[default]
    None,
    Mul2,
    Mul4,
    Div2,
}

/// Which part of a register, or which lane, the operands come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Swizzle {
    #[default]
    None,
    Sdwa(Sdwa),
    /// Applies to `src[0]`.
    Dpp16(Dpp16),
    /// Applies to `src[0]`.
    Dpp8(Dpp8),
}

/// Sub-dword addressing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sdwa {
    /// The parts of `src[0]` and `src[1]` that are read.
    pub src: [Select; 2],
    /// Whether each part is sign-extended.
    pub sext: [bool; 2],
    /// The part of `dst` that is written.
    pub dst: Select,
    pub unused: Unused,
}

/// A part of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Select {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    Dword,
}

impl Select {
    /// The lowest bit and the number of bits.
    pub const fn bits(self) -> (u32, u32) {
        [(0, 8), (8, 8), (16, 8), (24, 8), (0, 16), (16, 16), (0, 32)][self as usize]
    }
}

/// What becomes of the bits of `dst` outside the selected part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unused {
    /// Zero.
    Pad,
    /// The sign above, zero below.
    Sext,
    Preserve,
}

/// A permutation within each row of 16 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp16 {
    pub control: DppControl,
    /// Bit `n` enables writes in row `n`.
    pub row_mask: u8,
    /// Bit `n` enables writes in lanes `4n` to `4n + 3` of each row.
    pub bank_mask: u8,
    /// An invalid source lane reads as zero, instead of disabling the write.
    pub bound_ctrl: bool,
    pub fetch_inactive: bool,
}

/// Which lane of its row a lane reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DppControl {
    /// Two bits for each lane of a quad.
    QuadPerm(u8),
    /// Lane + n, if that is in the row.
    RowShl(u8),
    /// Lane - n, if that is in the row.
    RowShr(u8),
    /// Lane - n, wrapping.
    RowRor(u8),
    /// Lane ^ 15.
    RowMirror,
    /// Lane ^ 7.
    RowHalfMirror,
    /// Lane n.
    RowShare(u8),
    /// Lane ^ n.
    RowXmask(u8),
}

/// A permutation within each group of 8 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp8 {
    /// The lane that each lane reads.
    pub lanes: [u8; 8],
    pub fetch_inactive: bool,
}

/// A `v_interp_*` instruction, from VINTRP or VOP3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interp {
    /// `src[0]` is the barycentric coordinate. `src[1]` is the addend, if any: `dst` for `v_interp_p2_f32`, the
    /// extra operand for `v_interp_p1lv_f16` and `v_interp_p2_f16`. Modifier bits follow this order.
    pub alu: Valu,
    pub attribute: u8,
    pub channel: u8,
    /// For `v_interp_mov_f32`: 0 is P10, 1 is P20 and 2 is P0.
    pub parameter: u8,
    /// Whether a 16-bit attribute is the high half.
    pub high: bool,
}

/// An LDS or GDS access. [`Info::dst`] types `dst`; [`Info::src`] types `address`, `data[0]` and `data[1]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ds {
    pub dst: Operand,
    pub address: Operand,
    pub data: [Operand; 2],
    /// In bytes; or, with [`Flags::TWO_OFFSETS`](super::Flags::TWO_OFFSETS), two counts of elements, the first
    /// in the low byte.
    pub offset: u16,
    pub gds: bool,
}

/// Cache controls. On an atomic, `glc` asks for the old value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cache {
    pub glc: bool,
    pub slc: bool,
    pub dlc: bool,
}

/// MUBUF and MTBUF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buffer {
    /// Written as [`Info::dst`] by a load, or by an atomic with `glc`; read as `Info::src[0]` by a store or an
    /// atomic. None if `lds`.
    pub data: Operand,
    /// The VGPR that holds the index, if `idxen`.
    pub index: Operand,
    /// The VGPR that holds a byte offset, if `offen`.
    pub voffset: Operand,
    /// Four registers that hold a V#.
    pub resource: Operand,
    pub soffset: Operand,
    pub offset: u16,
    /// MTBUF's format, which replaces the V#'s.
    pub format: Option<u8>,
    pub cache: Cache,
    /// The load goes to LDS.
    pub lds: bool,
    /// A status word is written after the data.
    pub tfe: bool,
}

/// FLAT, GLOBAL and SCRATCH; [`Instruction::encoding`] says which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flat {
    /// Of type [`Info::dst`]. None for a store, for an atomic without `glc`, and if `lds`.
    pub dst: Operand,
    /// Of type `Info::src[0]`.
    pub data: Operand,
    /// A 64-bit address for FLAT, and for GLOBAL without `saddr`; otherwise a 32-bit offset, or none.
    pub vaddr: Operand,
    /// A 64-bit base for GLOBAL or a 32-bit offset for SCRATCH, or none.
    pub saddr: Operand,
    pub offset: i16,
    pub cache: Cache,
    /// The load goes to LDS.
    pub lds: bool,
}

/// MIMG. The opcode's [`Flags`](super::Flags) say what the addresses hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// The first VGPR of the data.
    pub data: u8,
    /// How many VGPRs the data covers, given `dmask`, `d16`, and the status word of `tfe` or `lwe`.
    pub data_count: u8,
    /// The VGPR of each address word, with or without NSA; see [`Image::addresses`].
    pub address: [u8; 13],
    pub address_count: u8,
    /// A T#: eight registers, or four with `r128`.
    pub resource: Operand,
    /// Four registers that hold an S#, or none.
    pub sampler: Operand,
    pub dmask: u8,
    pub dim: Dim,
    pub cache: Cache,
    pub unorm: bool,
    pub r128: bool,
    pub a16: bool,
    pub d16: bool,
    pub tfe: bool,
    pub lwe: bool,
    /// Whether the addresses were listed one by one.
    pub nsa: bool,
}

impl Image {
    /// The VGPRs of the address words: offset, bias, reference, gradients, coordinates, then level or clamp.
    pub fn addresses(&self) -> &[u8] {
        &self.address[..usize::from(self.address_count).min(self.address.len())]
    }
}

/// An export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Export {
    pub target: Target,
    /// Bit `n` enables component `n`.
    pub enable: u8,
    /// The VGPR of each component. If `compressed`, `src[0]` holds x and y, and `src[1]` holds z and w.
    pub src: [u8; 4],
    pub compressed: bool,
    pub done: bool,
    /// EXEC says which pixels survive.
    pub valid_mask: bool,
}

/// Where an export goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Colour target 0 to 7.
    Mrt(u8),
    /// Depth, stencil and sample mask.
    MrtZ,
    Null,
    /// Position 0 to 4.
    Pos(u8),
    Prim,
    /// Parameter 0 to 31.
    Param(u8),
}
