//! Runs the unpacking and packing routines on the CPU, so that they have one definition.

use super::{Layout, pack, unpack};
use crate::{Builder, Function, Op, Value, eval};

/// A conversion of texels, built once and run on each.
#[derive(Clone, Debug)]
pub struct Codec {
    function: Function,
    inputs: [Value; 4],
    outputs: [Value; 4],
    bits: Vec<u64>,
}

impl Codec {
    /// From words to components.
    pub fn unpacking(layout: Layout) -> Self {
        Self::new(|b, words| unpack(b, layout, &words))
    }

    /// From components to words.
    pub fn packing(layout: Layout) -> Self {
        Self::new(|b, texel| pack(b, layout, texel))
    }

    /// From the words of one layout to those of another.
    pub fn converting(from: Layout, to: Layout) -> Self {
        Self::new(|b, words| {
            let texel = unpack(b, from, &words);
            pack(b, to, texel)
        })
    }

    fn new(routine: impl FnOnce(&mut Builder, [Value; 4]) -> [Value; 4]) -> Self {
        let mut function = Function::new(32);
        let mut b = Builder::new(&mut function);
        let inputs = [0, 1, 2, 3].map(|index| b.input(Op::UserData, index));
        let outputs = routine(&mut b, inputs);
        let values = (0..function.value_count() as u32).map(Value);
        let bits = values.map(|value| function.constant(value).unwrap_or(0)).collect();
        Codec { function, inputs, outputs, bits }
    }

    pub fn run(&mut self, inputs: [u32; 4]) -> [u32; 4] {
        for (value, bits) in self.inputs.into_iter().zip(inputs) {
            self.bits[value.index()] = bits.into();
        }
        for value in self.function.instructions() {
            let inst = self.function.inst(value);
            let operands = inst.args.map(|operand| self.bits[operand.index()]);
            let result = eval::apply(inst.op, self.function.ty(inst.args[0]), operands);
            self.bits[value.index()] = result.expect("texel routines are pure");
        }
        self.outputs.map(|value| self.bits[value.index()] as u32)
    }

    /// Runs on up to 16 little-endian bytes.
    pub fn run_on_bytes(&mut self, bytes: &[u8]) -> [u32; 4] {
        let mut words = [0; 4];
        for (index, &byte) in bytes.iter().take(16).enumerate() {
            words[index / 4] |= u32::from(byte) << (index % 4 * 8);
        }
        self.run(words)
    }
}
