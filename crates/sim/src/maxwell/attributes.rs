//! The attributes that a warp reads and writes, and the instructions that reach them.

use shaderlift_ir::Stage;
use shaderlift_maxwell::attribute::{AttributeSet, END, POINT_SIZE, POSITION};
use shaderlift_maxwell::isa::{Instruction, Modifier, Opcode, Operand};

use super::not_interpreted;
use super::pixel::Interpolator;
use super::program::Program;
use super::view::PATCH;
use super::warp::Warp;
use crate::Result;
use crate::gpu::Gpu;

const WORDS: usize = END as usize / 4;

/// The attributes of a vertex or of a patch, indexed by their addresses in bytes.
#[derive(Clone)]
pub(super) struct Record([u32; WORDS]);

impl Default for Record {
    /// A vector that nothing has written is 0, 0, 0, 1.
    fn default() -> Self {
        let mut record = Record([0; WORDS]);
        record.set(POINT_SIZE, &[1f32.to_bits()]);
        (0..33).for_each(|vector| record.set(POSITION + 16 * vector + 12, &[1f32.to_bits()]));
        record
    }
}

impl Record {
    pub fn get(&self, address: u32) -> u32 {
        self.0.get(address as usize / 4).copied().unwrap_or(0)
    }

    pub fn floats<const N: usize>(&self, address: u32) -> [f32; N] {
        std::array::from_fn(|index| f32::from_bits(self.get(address + 4 * index as u32)))
    }

    pub fn set(&mut self, address: u32, words: &[u32]) {
        self.0.iter_mut().skip(address as usize / 4).zip(words).for_each(|(to, &word)| *to = word);
    }
}

/// What one warp has.
#[derive(Default)]
pub(super) struct Attributes<'a> {
    /// The vertices of its primitive; in a vertex shader, one for each lane.
    pub inputs: Vec<Record>,
    /// One for each lane.
    pub outputs: Vec<Record>,
    pub patch: Record,
    /// What the first part of a vertex shader has written, which the second reads in place of its inputs.
    pub handed_on: AttributeSet,
    /// Every address that the warp has written.
    pub stored: AttributeSet,
    /// For each lane of a geometry shader, its strips.
    pub strips: Vec<Vec<Vec<Record>>>,
    pub interpolator: Option<Interpolator<'a>>,
}

impl Attributes<'_> {
    /// Runs an instruction of the stage's unit in one lane.
    pub fn run(
        &mut self,
        gpu: &mut Gpu,
        program: &Program,
        warp: &mut Warp,
        lane: usize,
        instruction: &Instruction,
    ) -> Result<()> {
        let address =
            warp.read(instruction.address.base, lane).wrapping_add_signed(instruction.address.offset);
        let words = (0..instruction.types[0].bits() as u8 / 32)
            .map(|word| (word, address.wrapping_add(4 * u32::from(word))));
        let is_in_first_part = program.first_part.is_some_and(|start| instruction.offset >= start);
        let result = match (instruction.opcode, &self.interpolator) {
            (Opcode::ALD, None) => {
                let vertex = warp.read(instruction.c.register(), lane) as usize;
                let stage = program.machine.stage;
                let record = match (instruction.has(Modifier::P), instruction.has(Modifier::O)) {
                    (true, _) => Some(&self.patch),
                    (_, true) => self.outputs.get(if stage == Stage::TessControl { vertex } else { lane }),
                    _ => self.inputs.get(if stage == Stage::Vertex { lane } else { vertex }),
                };
                for (word, address) in words {
                    let is_handed_on = !is_in_first_part && self.handed_on.contains(address);
                    let record = if is_handed_on { self.outputs.get(lane) } else { record };
                    warp.write(
                        instruction.dst.plus(word),
                        lane,
                        record.map_or(0, |record| record.get(address)),
                    );
                }
                return Ok(());
            }
            (Opcode::AST, None) if let Some(own) = self.outputs.get_mut(lane) => {
                let (record, first) =
                    if instruction.has(Modifier::P) { (&mut self.patch, PATCH) } else { (own, 0) };
                for (word, address) in words.filter(|&(_, address)| address < END) {
                    let value = warp.read(instruction.b.register().plus(word), lane);
                    record.set(address, &[value]);
                    gpu.evaluator.journal.export(first + address as u16, lane, value);
                    if is_in_first_part {
                        self.handed_on.insert(address);
                    }
                    self.stored.insert(address);
                }
                return Ok(());
            }
            // Attributes and vertices are not moved, so their numbers serve as handles.
            (Opcode::AL2P | Opcode::ISBERD, _) => {
                warp.set_predicate(instruction.predicate_dst[0], lane, true);
                address
            }
            (Opcode::OUT, None) if lane < self.strips.len() => {
                let stream = match instruction.b.operand {
                    Operand::Register(register) => warp.read(register, lane),
                    Operand::Constant { slot, offset } => program.constant(&gpu.memory, slot, offset as u32),
                    Operand::Immediate(bits) => bits,
                };
                // Only the first stream is drawn.
                if stream == 0 {
                    self.emit(lane, instruction.mode, program.header.max_vertices() as usize);
                }
                warp.read(instruction.a.register(), lane).wrapping_add(1)
            }
            (Opcode::IPA, Some(interpolator)) => {
                interpolator.attribute(program, warp, lane, address, instruction)
            }
            (Opcode::ALD, Some(interpolator)) => {
                words.for_each(|(word, address)| {
                    warp.write(instruction.dst.plus(word), lane, interpolator.flat(address))
                });
                return Ok(());
            }
            (Opcode::PIXLD, Some(interpolator)) => interpolator.sample_state(warp, lane, instruction),
            (other, _) => return Err(not_interpreted(&format!("{} in this stage", other.name()))),
        };
        warp.write(instruction.dst, lane, result);
        Ok(())
    }

    fn emit(&mut self, lane: usize, mode: Modifier, most: usize) {
        let strips = &mut self.strips[lane];
        let has_room = strips.iter().map(Vec::len).sum::<usize>() < most;
        let Some(open) = strips.last_mut() else { return };
        if mode != Modifier::CUT && has_room {
            open.push(self.outputs[lane].clone());
        }
        if mode != Modifier::EMIT && !open.is_empty() {
            strips.push(Vec::new());
        }
    }
}
