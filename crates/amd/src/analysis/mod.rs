//! Decodes each shader of an input, and decides the facts that translation relies on.

mod machine;

use std::cell::OnceCell;

use shaderlift_input::amd::Ending;
use shaderlift_input::{FactValue, Facts, Finding, GuestMemory, Line, Shader, Source, Work};
use shaderlift_ir::guest::{Guest, Region};
use shaderlift_ir::{Builder, Code, Diagnostic, Function, Stage, simplify};

use crate::abi::registers::{Registers, factor_ring};
use crate::abi::{Evidence, MAX_USER_SGPRS, Setup, compute, pixel, vertex};
use crate::flow::{Flow, Surroundings};
use crate::infer;
use crate::isa::Chip;
use crate::lift::{FloatMode, Machine, Start, Starts, WaveShader, lift_shader};
use machine::{decide_machine, decide_stage, decode};

/// One decoded shader, and what is known of it.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Translation adds what it assumes of resources.
    pub facts: Facts,
    pub(crate) flow: Flow,
    pub(crate) machine: Machine,
    pub(crate) setup: Setup,
    /// Its place in [`Source::shaders`].
    pub(crate) index: usize,
    user_data: Vec<u32>,
    /// The count of user SGPRs, for a stage without a [`Setup`] of its own.
    merged_user_sgprs: u8,
    /// Inference lifts a dump, and translation goes on from there.
    lifted: Option<(Start, WaveShader)>,
    /// What EXEC starts as, unless a workgroup is padded.
    start: Start,
    was_inferred: bool,
    /// Whether a shader that exports positions needs its threads to work together.
    pub(crate) works_in_groups: bool,
}

impl FactValue for Chip {
    fn show(&self) -> String {
        self.name().into()
    }

    fn parse(text: &str) -> Result<Self, String> {
        Chip::from_name(text).ok_or_else(|| format!("one of {}", Chip::ALL.map(Chip::name).join(", ")))
    }
}

impl FactValue for FloatMode {
    fn show(&self) -> String {
        let digit = |place: u16| char::from_digit(u32::from(self.0 >> (4 * place) & 15), 16).unwrap_or('0');
        String::from_iter(['0', 'x', digit(2), digit(1), digit(0)])
    }

    fn parse(text: &str) -> Result<Self, String> {
        let bits = u32::parse(text).ok().filter(|&bits| bits <= FloatMode::BITS);
        bits.map(|bits| FloatMode(bits as u16)).ok_or_else(|| "the low ten bits of the MODE register".into())
    }
}

impl Analysis {
    /// Decodes one of an input's shaders. A faulty instruction is no error yet.
    pub fn new(source: &Source, index: usize, mut facts: Facts) -> Result<Self, Diagnostic> {
        let (shader, registers) = (&source.shaders[index], registers_of(source, index));
        let stated = registers.and_then(Registers::user_sgprs).map(|found| found.value);
        let count = facts.overruled("user-sgprs")?.or(stated).unwrap_or(MAX_USER_SGPRS).min(MAX_USER_SGPRS);
        let captured = registers.filter(|registers| registers.is_captured);
        let user_data = captured.map(|registers| registers.user_data(count)).unwrap_or_default();
        let own_memory = if source.memory.is_none() { own_memory(shader) } else { None };
        let surroundings = Surroundings {
            address: shader.address,
            memory: source.memory.as_ref().or(own_memory.as_ref()).filter(|_| shader.address.is_some()),
            first_user_sgpr: registers.map_or(0, Registers::first_user_sgpr),
            user_data: &user_data,
            is_own_memory: own_memory.is_some(),
            parts: &shader.parts,
        };
        let (flow, chip, wave_size) = decode(shader, registers, surroundings, &mut facts)?;
        let stage = decide_stage(shader, &flow, &mut facts)?;
        let machine = decide_machine(Machine::new(chip, stage, wave_size), registers, &flow, &mut facts)?;
        let mut analysis = Analysis {
            facts,
            flow,
            machine,
            setup: Setup::Other,
            index,
            user_data,
            merged_user_sgprs: count as u8,
            lifted: None,
            start: Start::AllLanes,
            was_inferred: false,
            works_in_groups: false,
        };
        analysis.setup =
            analysis.decide_setup(registers, source.work.is_none() && source.shaders.len() == 1)?;
        Ok(analysis)
    }

    fn decide_setup(&mut self, registers: Option<Registers>, is_alone: bool) -> Result<Setup, Diagnostic> {
        let stage = self.machine.stage;
        let is_ngg = match (stage, registers) {
            (Stage::Compute | Stage::Fragment, _) => false,
            (Stage::Vertex, None) => self.facts.decide("ngg", infer::vertex::ngg(&self.flow))?,
            (Stage::TessControl, _) | (_, None) => return Ok(Setup::Other),
            (Stage::Geometry, Some(registers)) if !registers.state.bit("VGT_SHADER_STAGES_EN", 13) => {
                return Ok(Setup::Other);
            }
            (_, Some(registers)) => {
                self.facts.decide("ngg", Finding::given(registers.is_merged(), registers.rsrc(1)))?
            }
        };
        self.works_in_groups = matches!(stage, Stage::Geometry | Stage::Mesh)
            || is_ngg && infer::group_work(&self.flow).is_some();
        let start = if stage == Stage::Compute || is_ngg { Start::AllLanes } else { self.graphics_start() };
        self.start = start;
        let (flow, machine, facts, lifted) = (&self.flow, self.machine, &mut self.facts, OnceCell::new());
        let function = || &lifted.get_or_init(|| simplified(flow, machine, start)).function;
        let setup = match stage {
            Stage::Compute => {
                let evidence = Evidence::new(registers, || infer::compute::findings(flow, function()));
                Setup::Compute(compute::Compute::decide(facts, evidence)?)
            }
            Stage::Fragment => {
                let evidence = Evidence::new(registers, || infer::pixel::findings(flow, function()));
                Setup::Pixel(pixel::Pixel::decide(facts, evidence)?)
            }
            _ => {
                let evidence = Evidence::new(registers, || infer::vertex::findings(flow, function(), is_ngg));
                Setup::Vertex(vertex::Vertex::decide(facts, evidence, is_ngg, is_alone)?)
            }
        };
        // A group's prologue needs the entry block, which simplifying has merged away.
        let may_need_prologue = match stage {
            Stage::Compute | Stage::Fragment => false,
            _ => registers.is_some() || infer::group_work(flow).is_some(),
        };
        self.lifted = lifted.into_inner().filter(|_| !may_need_prologue).map(|lifted| (start, lifted));
        self.was_inferred = self.lifted.is_some();
        Ok(setup)
    }

    pub fn ending(&self) -> Ending {
        self.flow.ending
    }

    /// The host hides the lanes that have no vertex or pixel, unless the code looks at other lanes.
    fn graphics_start(&self) -> Start {
        if infer::cross_lane_work(&self.flow).is_some() { Start::LiveLanes } else { Start::AllLanes }
    }

    /// The shader in wave form.
    pub(crate) fn lift(&mut self, feeds_primitive_attributes: bool) -> WaveShader {
        let start = match &self.setup {
            Setup::Compute(compute) if compute.is_padded(self.machine.wave_size) => Start::LiveLanes,
            _ => self.start,
        };
        let kept = self.lifted.take().filter(|kept| kept.0 == start);
        let is_host_stage = !feeds_primitive_attributes && !self.works_in_groups;
        let build = |b: &mut Builder| match &self.setup {
            Setup::Compute(compute) => compute.built_start(b),
            _ => None,
        };
        let starts = || match self.was_inferred {
            // What inference has seen is bound the same way when it is lifted again, for a trace.
            true => Starts::default(),
            false => Starts {
                inputs: self.setup.starts(self.machine.wave_size, is_host_stage),
                built: Some(&build),
            },
        };
        kept.map_or_else(|| lift_shader(&self.flow, self.machine, start, starts()), |kept| kept.1)
    }

    pub(crate) fn user_sgprs(&self) -> u8 {
        match &self.setup {
            Setup::Vertex(vertex) => vertex.user_sgprs,
            _ => self.merged_user_sgprs,
        }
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
        let words = self.flow.words();
        let line = |offset: u32, length: u8, text: String| Line {
            offset,
            words: words[offset as usize / 4..][..usize::from(length) / 4].to_vec(),
            text,
        };
        let mut lines: Vec<Line> = self
            .flow
            .instructions()
            .map(|valid| line(valid.offset, valid.length, valid.to_string()))
            .collect();
        let faults = self.flow.diagnostics.iter().filter(|fault| fault.code == Code::InvalidInstruction);
        let invalid = faults.filter_map(|fault| fault.offset);
        lines.extend(
            invalid.map(|offset| line(offset, 4, format!(".long {:#010x}", words[offset as usize / 4]))),
        );
        lines.sort_by_key(|line| line.offset);
        lines
    }

    /// The offsets of each block's instructions, and the offsets that follow its last.
    pub fn blocks(&self) -> Vec<(Vec<u32>, Vec<u32>)> {
        let blocks = self.flow.blocks();
        let describe = |block: &crate::flow::Block| {
            let offsets = self.flow.instructions_of(block).map(|instruction| instruction.offset);
            (offsets.collect(), block.exit.successors().map(|next| blocks[next].offset).collect())
        };
        blocks.iter().map(describe).collect()
    }

    /// Makes translation leave a trace in each function, for a source map.
    pub fn keep_trace(&mut self) {
        (self.flow.is_traced, self.lifted) = (true, None);
    }

    /// Adds the stage, and the text of the instruction at the diagnostic's offset.
    pub fn annotate(&self, diagnostic: &mut Diagnostic) {
        if *diagnostic.stage.get_or_insert(self.stage()) == self.stage() && diagnostic.instruction.is_none() {
            let instruction = diagnostic.offset.and_then(|offset| self.flow.instruction_at(offset));
            diagnostic.instruction = instruction.map(ToString::to_string);
        }
    }

    pub(crate) fn registers<'s>(&self, source: &'s Source) -> Option<Registers<'s>> {
        registers_of(source, self.index)
    }

    /// The user data and the memory that the shader starts with. Of a dump, nothing is known.
    pub fn guest<'s>(&self, source: &'s Source) -> Guest<'s> {
        let mut user_data = Vec::with_capacity(MAX_USER_SGPRS as usize + 5);
        user_data.extend(self.user_data.iter().copied().map(Some));
        if let (Some(registers), Some(Work::Draw(draw))) = (self.registers(source), source.work) {
            // In the order of `UserWord`.
            let control = source.shaders[0].state.as_ref().unwrap_or(registers.state);
            let [low, high] = registers.user_data_address();
            let [ring_low, ring_high] = factor_ring(control);
            user_data.resize(MAX_USER_SGPRS as usize, None);
            user_data.extend([low, high, draw.vertices, ring_low, ring_high].map(Some));
        }
        let regions =
            source.memory.as_ref().map_or(&[][..], GuestMemory::regions).iter().map(|region| Region {
                address: region.address,
                size: region.bytes.len() as u64,
                data: &region.bytes,
                file: region.file.as_deref(),
            });
        let address = source.shaders[self.index].address.filter(|_| source.memory.is_some());
        Guest::new(user_data, address, regions.collect())
    }
}

fn registers_of(source: &Source, index: usize) -> Option<Registers<'_>> {
    let shader = &source.shaders[index];
    Some(Registers::new(shader.state.as_ref()?, shader.stage?, source.memory.is_some()))
}

/// The code and what lies before it, where a container has laid them out.
fn own_memory(shader: &Shader) -> Option<GuestMemory> {
    let address = shader.address?.checked_sub(4 * shader.preceding.len() as u64)?;
    let bytes = shader.preceding.iter().chain(&shader.code).flat_map(|word| word.to_le_bytes()).collect();
    GuestMemory::new(vec![shaderlift_input::Region { address, bytes, ..Default::default() }]).ok()
}

/// Wave form in which inference can see what is used.
fn simplified(flow: &Flow, machine: Machine, start: Start) -> WaveShader {
    let mut lifted = lift_shader(flow, machine, start, Starts::default());
    if let Err(fault) = simplify(&mut lifted.function) {
        lifted.diagnostics.push(fault);
        *lifted.function = Function::new(machine.wave_size);
    }
    lifted
}
