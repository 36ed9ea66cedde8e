//! Decodes each shader of an input, and decides the facts that translation relies on.

use shaderlift_input::{FactValue, Facts, Finding, Line, Shader, Source, Work};
use shaderlift_ir::guest::{Guest, Region};
use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::flow::{Flow, Surroundings};
use crate::header::Header;
use crate::infer;
use crate::isa::decode;
use crate::lift::{Machine, WARP_SIZE};
use crate::setup::{Evidence, Setup};
use crate::stages::DRAW_VERTICES;

/// A scheduling word and its three instructions.
const GROUP: usize = 4;
const CONSTANT_BUFFERS: u8 = 32;

/// One decoded shader, and what is known of it.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Translation adds what it assumes of resources.
    pub facts: Facts,
    pub(crate) flow: Flow,
    pub(crate) machine: Machine,
    pub(crate) setup: Setup,
    pub(crate) header: Option<Header>,
    /// Where a vertex shader's first part lies: after the second, so that every offset is one place.
    pub(crate) first_part: Option<u32>,
    /// Its place in [`Source::shaders`].
    pub(crate) index: usize,
}

/// The header if there is one, and the words of the code.
fn split(file: &[u32], may_have_header: bool) -> (Option<Header>, impl Iterator<Item = u64> + Clone) {
    let header = Header::parse(file).filter(|_| may_have_header);
    let halves = file[header.map_or(0, |_| Header::WORDS)..].as_chunks().0.iter();
    (header, halves.map(|&[low, high]| u64::from(low) | u64::from(high) << 32))
}

/// Whether a dump is Maxwell code: it has a header and then an instruction, or an `EXIT` where one can lie.
pub fn recognizes(dump: &Shader) -> bool {
    let (header, words) = split(&dump.code, true);
    let mut instructions = words.enumerate().filter(|(place, _)| place % GROUP != 0).map(|(_, word)| word);
    if header.is_some() && instructions.clone().next().is_some_and(|word| decode(word, 8).is_ok()) {
        return true;
    }
    !dump.has_ps5_trailer && instructions.any(shaderlift_input::maxwell::is_exit)
}

impl Analysis {
    /// Decodes one of an input's shaders. A faulty instruction is no error yet.
    pub fn new(source: &Source, index: usize, mut facts: Facts) -> Result<Self, Diagnostic> {
        let (shader, state) = (&source.shaders[index], source.shaders[index].maxwell.as_ref());
        let (header, words) = split(&shader.code, shader.stage != Some(Stage::Compute));
        let mut words: Vec<u64> = words.collect();
        let has_two_parts =
            !shader.first_part.is_empty() && shader.stage.is_none_or(|stage| stage == Stage::Vertex);
        let first_part = has_two_parts.then(|| {
            words.resize(words.len().next_multiple_of(GROUP) + GROUP, 0);
            let start = 8 * words.len() as u32;
            words.extend(split(&shader.first_part, true).1);
            start
        });
        let surroundings = Surroundings {
            constants: state.zip(source.memory.as_ref()),
            stated: &shader.stated,
            first_part,
            header_bytes: header.map_or(0, |_| Header::BYTES),
            program_offset: shader.address.map(|address| address as u32),
            facts: &mut facts,
        };
        let flow = Flow::new(words, surroundings);
        let stage = decide_stage(shader, header, &flow, &mut facts)?;
        refuse_other_machine(&mut facts)?;
        let machine =
            Machine { stage, texture_handle_slot: decide_handle_slot(shader, stage, &flow, &mut facts)? };
        let draw = source.maxwell.as_ref().map(|pipeline| &pipeline.draw);
        let setup = Evidence {
            flow: &flow,
            machine,
            header,
            state,
            draw,
            first_part,
            is_alone: source.shaders.len() == 1,
            facts: &mut facts,
        }
        .decide()?;
        Ok(Analysis { facts, flow, machine, setup, header, first_part, index })
    }

    pub fn stage(&self) -> Stage {
        self.machine.stage
    }

    pub fn instruction_count(&self) -> usize {
        self.flow.instruction_count()
    }

    /// The name of each instruction's opcode.
    pub fn opcodes(&self) -> impl Iterator<Item = &'static str> {
        self.flow.instructions().map(|instruction| instruction.opcode.name())
    }

    /// Every reachable instruction, and every reachable word that is none, by offset.
    pub fn listing(&self) -> Vec<Line> {
        let line = |offset: u32, word: u64, text: String| Line {
            offset,
            words: vec![word as u32, (word >> 32) as u32],
            text,
        };
        let mut lines: Vec<Line> =
            self.flow.instructions().map(|i| line(i.offset, i.word, i.to_string())).collect();
        let faults = self.flow.diagnostics.iter().filter(|fault| fault.code == Code::InvalidInstruction);
        for offset in faults.filter_map(|fault| fault.offset) {
            let word = self.flow.words[offset as usize / 8];
            lines.push(line(offset, word, format!(".quad {word:#018x}")));
        }
        lines.sort_by_key(|line| line.offset);
        lines
    }

    /// The offsets of each block's instructions, and the offsets that follow its last.
    pub fn blocks(&self) -> Vec<(Vec<u32>, Vec<u32>)> {
        let blocks = &self.flow.blocks;
        let describe = |block: &crate::flow::Block| {
            let offsets = self.flow.instructions_of(block).map(|instruction| instruction.offset);
            (offsets.collect(), block.edges.successors().map(|next| blocks[next].offset).collect())
        };
        blocks.iter().map(describe).collect()
    }

    /// Makes translation leave a trace in each function, for a source map.
    pub fn keep_trace(&mut self) {
        self.flow.is_traced = true;
    }

    /// Adds the stage, and the text of the instruction at the diagnostic's offset.
    pub fn annotate(&self, diagnostic: &mut Diagnostic) {
        if *diagnostic.stage.get_or_insert(self.stage()) == self.stage() && diagnostic.instruction.is_none() {
            let instruction = diagnostic.offset.and_then(|offset| self.flow.instruction_at(offset));
            diagnostic.instruction = instruction.map(ToString::to_string);
        }
    }

    /// The buffers and the memory that the shader starts with. Of a dump, nothing is known.
    ///
    /// User data has four words for each vertex attribute: its address (low, high), its size and its stride.
    pub fn guest<'s>(&self, source: &'s Source) -> Guest<'s> {
        let (Some(state), Some(memory)) = (&source.shaders[self.index].maxwell, &source.memory) else {
            return Guest::default();
        };
        let mut user_data = vec![None; DRAW_VERTICES.into()];
        for bound in &state.vertex_attributes {
            let size = memory.tail(bound.address).map_or(0, <[u8]>::len) as u32;
            let words = [bound.address as u32, (bound.address >> 32) as u32, size, bound.stride];
            if let Some(place) = user_data.as_chunks_mut().0.get_mut(usize::from(bound.location)) {
                *place = words.map(Some);
            }
        }
        user_data.push(if let Some(Work::Draw(draw)) = source.work { Some(draw.vertices) } else { None });
        let regions = memory.regions().iter().map(|region| Region {
            address: region.address,
            size: region.bytes.len() as u64,
            data: &region.bytes,
            file: region.file.as_deref(),
        });
        let mut guest = Guest::new(user_data, None, regions.collect());
        let bound = |slot| state.constant_buffer(slot).map(|buffer| (buffer.address, buffer.size));
        guest.constant_buffers = (0..CONSTANT_BUFFERS).map(bound).collect();
        guest
    }
}

/// Options that describe another machine would otherwise change nothing, silently.
fn refuse_other_machine(facts: &mut Facts) -> Result<(), Diagnostic> {
    if let Some(chip) = facts.overruled::<String>("chip")? {
        return Err(Facts::invalid("chip", &chip, "left out for Maxwell code"));
    }
    match facts.decide("wave", Finding::given(WARP_SIZE, "the instruction set"))? {
        WARP_SIZE => Ok(()),
        other => Err(Facts::invalid("wave", &other.show(), "32 for Maxwell code")),
    }
}

fn decide_stage(
    shader: &Shader,
    header: Option<Header>,
    flow: &Flow,
    facts: &mut Facts,
) -> Result<Stage, Diagnostic> {
    let stated = [
        (header.map(|header| header.stage()), "the header"),
        (shader.stage.filter(|_| shader.maxwell.is_some()), "the capture"),
    ];
    let stated = stated.into_iter().filter_map(|(stage, witness)| Some((stage?, witness)));
    let given = stated.clone().chain(shader.stage.map(|stage| (stage, shader.witness()))).next();
    let found = given.map_or_else(|| infer::stage(flow), |(stage, witness)| Finding::given(stage, witness));
    let stage = facts.decide("stage", found)?;
    match stated.into_iter().find(|said| said.0 != stage) {
        Some((said, witness)) => {
            Err(Facts::invalid("stage", stage.name(), &format!("{}, as {witness} says", said.name())))
        }
        None => Ok(stage),
    }
}

/// Without a capture the slot only says where a binding comes from, so the code runs with any.
fn decide_handle_slot(
    shader: &Shader,
    stage: Stage,
    flow: &Flow,
    facts: &mut Facts,
) -> Result<u8, Diagnostic> {
    const NAME: &str = "texture-handle-slot";
    /// That of NVIDIA's own driver, which games use.
    const USUAL: u8 = 2;
    let found = match shader.maxwell.as_ref().and_then(|state| state.texture_handle_slot) {
        Some(slot) => Finding::given(slot.into(), "the capture"),
        None if infer::uses_textures(flow) => match infer::other_driver(flow, stage) {
            Some(evidence) => Finding::assumed(0, evidence),
            None => Finding::assumed(USUAL.into(), "NVIDIA's driver keeps handles there"),
        },
        None => return Ok(USUAL),
    };
    let slot: u32 = facts.decide(NAME, found)?;
    let valid = u8::try_from(slot).ok().filter(|&slot| slot < CONSTANT_BUFFERS);
    valid.ok_or_else(|| Facts::invalid(NAME, &slot.show(), &format!("below {CONSTANT_BUFFERS}")))
}
