//! Follows code addresses through scalar registers, to find where `s_setpc` and `s_swappc` go.

use shaderlift_input::GuestMemory;

use super::{Surroundings, written_sgprs};
use crate::isa::{Encoding, Fields, Instruction, Opcode, Operand, Salu, Smem, Type};

/// SCC is tracked as one more register.
const SCC: u8 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Word {
    Known(u32),
    /// It comes from a lane of a VGPR, where functions keep their return address.
    Unspilled,
}

/// What a register pair holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pointer {
    Known(u64),
    Unspilled,
    Unknown,
}

/// The registers that something is known of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Addresses(Vec<(u8, Word)>);

impl Addresses {
    pub fn at_entry(surroundings: &Surroundings) -> Self {
        let words = surroundings.user_data.iter().map(|&word| Word::Known(word));
        Addresses((surroundings.first_user_sgpr..SCC).zip(words).collect())
    }

    /// Keeps what `other` agrees with, and says whether that changed anything.
    pub fn meet(&mut self, other: &Self) -> bool {
        let mut changed = false;
        self.0.retain_mut(|(register, word)| {
            let met = other.get(*register).and_then(|theirs| match (*word, theirs) {
                (Word::Known(x), Word::Known(y)) => (x == y).then_some(theirs),
                _ => Some(Word::Unspilled),
            });
            changed |= met != Some(*word);
            *word = met.unwrap_or(*word);
            met.is_some()
        });
        changed
    }

    pub fn pointer(&self, pair: Operand) -> Pointer {
        match [0, 1].map(|index| self.word(pair, Type::B64, index)) {
            [Some(Word::Known(low)), Some(Word::Known(high))] => {
                Pointer::Known((u64::from(high) << 32 | u64::from(low)) & GuestMemory::ADDRESS_MASK)
            }
            [Some(_), Some(_)] => Pointer::Unspilled,
            _ => Pointer::Unknown,
        }
    }

    /// Runs an instruction. `next` is the address of the one after it.
    pub fn step(&mut self, instruction: &Instruction, next: u64, memory: Option<&GuestMemory>) {
        let mut results = [None; 16];
        let mut carry = None;
        let dst = match &instruction.fields {
            Fields::Salu(salu) => {
                carry = self.compute(instruction.opcode, salu, next, &mut results);
                salu.dst
            }
            Fields::Smem(smem) => {
                self.load(instruction, smem, memory, &mut results);
                smem.data
            }
            Fields::Valu(valu) if instruction.opcode == Opcode::v_readlane_b32 => {
                results[0] = Some(Word::Unspilled);
                valu.dst
            }
            _ => Operand::None,
        };
        for register in written_sgprs(instruction) {
            let result = match dst {
                Operand::Sgpr(first) => results.get(usize::from(register.wrapping_sub(first))),
                _ => None,
            };
            self.set(register, result.copied().flatten());
        }
        if may_write_scc(instruction) {
            self.set(SCC, carry.map(|carry| Word::Known(carry.into())));
        }
    }

    /// Fills in the words of the result, and gives the carry if there is one.
    fn compute(&self, opcode: Opcode, salu: &Salu, next: u64, results: &mut [Option<Word>]) -> Option<bool> {
        use Opcode::*;
        match opcode {
            s_getpc_b64 | s_swappc_b64 | s_call_b64 => {
                results[..2]
                    .copy_from_slice(&[next as u32, (next >> 32) as u32].map(|word| Some(Word::Known(word))));
            }
            s_mov_b32 | s_movk_i32 => results[0] = self.word(salu.src[0], Type::B32, 0),
            s_mov_b64 => {
                results[..2].copy_from_slice(&[0, 1].map(|index| self.word(salu.src[0], Type::B64, index)))
            }
            s_sext_i32_i16 => results[0] = Some(Word::Known(self.known(salu.src[0])? as i16 as u32)),
            _ => {
                let [x, y] = [self.known(salu.src[0])?, self.known(salu.src[1])?].map(u64::from);
                let carry_in = || self.known(Operand::Sgpr(SCC)).map(u64::from);
                let wide = match opcode {
                    s_add_u32 | s_add_i32 | s_addk_i32 => x + y,
                    s_addc_u32 => x + y + carry_in()?,
                    s_sub_u32 | s_sub_i32 => x.wrapping_sub(y),
                    s_subb_u32 => x.wrapping_sub(y + carry_in()?),
                    s_and_b32 => x & y,
                    s_or_b32 => x | y,
                    _ => return None,
                };
                results[0] = Some(Word::Known(wide as u32));
                return matches!(opcode, s_add_u32 | s_addc_u32 | s_sub_u32 | s_subb_u32)
                    .then_some(wide >> 32 != 0);
            }
        }
        None
    }

    fn load(
        &self,
        instruction: &Instruction,
        smem: &Smem,
        memory: Option<&GuestMemory>,
        results: &mut [Option<Word>],
    ) {
        use Opcode::*;
        let is_plain = matches!(
            instruction.opcode,
            s_load_dword | s_load_dwordx2 | s_load_dwordx4 | s_load_dwordx8 | s_load_dwordx16
        );
        let (true, Pointer::Known(base), Some(offset), Some(memory)) =
            (is_plain, self.pointer(smem.base), self.known(smem.soffset), memory)
        else {
            return;
        };
        let start = (base + u64::from(offset)).wrapping_add_signed(smem.offset.into()) & !3;
        for (index, result) in (0..instruction.info().dst.dwords(false)).zip(results) {
            *result = memory.word(start.wrapping_add(4 * u64::from(index))).map(Word::Known);
        }
    }

    fn known(&self, operand: Operand) -> Option<u32> {
        match self.word(operand, Type::B32, 0)? {
            Word::Known(word) => Some(word),
            Word::Unspilled => None,
        }
    }

    fn word(&self, operand: Operand, ty: Type, index: u8) -> Option<Word> {
        match operand {
            Operand::Sgpr(first) => self.get(first + index),
            _ => operand.constant(ty).map(|bits| Word::Known((bits >> (32 * index)) as u32)),
        }
    }

    fn get(&self, register: u8) -> Option<Word> {
        self.0.iter().find(|entry| entry.0 == register).map(|entry| entry.1)
    }

    fn set(&mut self, register: u8, word: Option<Word>) {
        self.0.retain(|entry| entry.0 != register);
        self.0.extend(word.map(|word| (register, word)));
    }
}

/// Errs towards yes, but for what compilers put between an addition and its carry.
fn may_write_scc(instruction: &Instruction) -> bool {
    use Opcode::*;
    matches!(instruction.fields, Fields::Salu(_))
        && instruction.encoding != Encoding::Sopp
        && !matches!(instruction.opcode, s_mov_b32 | s_mov_b64 | s_movk_i32 | s_getpc_b64 | s_sext_i32_i16)
}
