//! Loads, stores and atomics on buffers and shared memory (2.X.4.5). Leaving the bounds is an error.

use crate::Result;
use crate::bindings::Device;
use crate::opcodes::Opcode;
use crate::program::{Base, Instruction, Space};
use crate::registers::{Lanes, lanes_of};
use crate::warp::Warp;

pub(crate) fn load(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub(crate) fn store(bytes: &mut [u8], bits: u64) {
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}

/// Applies an atomic instruction, whose vector operand starts with `x` and `y`. Gives the old value.
pub(crate) fn atomic(instruction: &Instruction, bytes: &mut [u8], x: u64, y: u64) -> u64 {
    let (ty, old) = (instruction.ty, load(bytes));
    let is_less = if ty.base == Base::Signed { ty.signed(x) < ty.signed(old) } else { x < old };
    let new = match instruction.modifiers[0] {
        "ADD" => old.wrapping_add(x),
        "MIN" if is_less => x,
        "MAX" if !is_less => x,
        "IWRAP" if old >= x => 0,
        "IWRAP" => old + 1,
        "DWRAP" if old == 0 || old > x => x,
        "DWRAP" => old - 1,
        "AND" => old & x,
        "OR" => old | x,
        "XOR" => old ^ x,
        "EXCH" => x,
        "CSWAP" if old == x => y,
        _ => old,
    };
    store(bytes, new);
    old
}

impl Warp<'_> {
    /// All four components of an operand, or zeros if there is no such operand.
    pub fn vector(&self, instruction: &Instruction, position: usize) -> [Lanes; 4] {
        let operand = instruction.operands.get(position);
        [0, 1, 2, 3]
            .map(|component| operand.map_or([0; _], |operand| self.registers.read(operand, component)))
    }

    pub fn access_memory(&mut self, instruction: &Instruction, device: &mut Device) -> Result<()> {
        let Some((space, index)) = instruction.memory else { return Ok(()) };
        let memory = match space {
            Space::Shared => &mut device.shared,
            _ => {
                let bound = self.bound.buffers.iter().find(|bound| bound.0 == space);
                &mut device.buffers[bound.ok_or_else(|| format!("nothing is bound to {space:?}"))?.1]
            }
        };
        let is_load = instruction.operands.is_empty();
        let (data, width) = (self.vector(instruction, 0), if instruction.ty.is_long { 8 } else { 4 });
        let size = width * instruction.count;
        for lane in lanes_of(if is_load { self.active } else { self.active & !self.helpers }) {
            let address = self.registers.index(index, lane);
            let start = usize::try_from(address).ok().filter(|start| start % size == 0);
            let bytes = start.and_then(|start| memory.get_mut(start..start + size));
            let bytes =
                bytes.ok_or_else(|| format!("byte {address} of {space:?} is misaligned or out of bounds"))?;
            if is_load {
                for (component, result) in self.result.iter_mut().enumerate() {
                    result[lane] = bytes.chunks(width).nth(component).map_or(0, load);
                }
            } else if matches!(instruction.opcode, Opcode::Stb | Opcode::Sts) {
                bytes.chunks_mut(width).zip(&data).for_each(|(bytes, values)| store(bytes, values[lane]));
            } else {
                self.result[0][lane] = atomic(instruction, bytes, data[0][lane], data[1][lane]);
            }
        }
        Ok(())
    }
}
