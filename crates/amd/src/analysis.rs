//! Decodes each shader of an input, and decides the facts that translation relies on.

use std::collections::BTreeMap;

use shaderlift_input::{FactValue, Facts, Finding, Line, Shader, Source, Work};
use shaderlift_ir::guest::{Guest, Region};
use shaderlift_ir::{Code, Diagnostic, Function, Stage, simplify};

use crate::abi::registers::{Registers, factor_ring};
use crate::abi::{MAX_USER_SGPRS, Setup, compute, pixel, vertex};
use crate::flow::{Flow, Surroundings};
use crate::infer;
use crate::isa::{Chip, Decoder};
use crate::lift::{FloatMode, Machine, Start, WaveShader, lift_shader};

const S_ENDPGM: u32 = 0xbf81_0000;
/// `s_mov_b32 vcc_hi, literal`, with which the PS4's compiler starts every shader.
const PS4_PROLOGUE: u32 = 0xbeeb_03ff;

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
    /// Inference lifts a dump, and translation goes on from there.
    lifted: Option<(Start, WaveShader)>,
}

/// `overrides` has the user's values for facts, by name. A faulty instruction is no error yet.
pub fn analyze(source: &Source, overrides: &BTreeMap<String, String>) -> Result<Vec<Analysis>, Diagnostic> {
    (0..source.shaders.len())
        .map(|index| Analysis::new(source, index, Facts::new(overrides.clone())))
        .collect()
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
        format!("{:#05x}", self.0)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let bits = u32::parse(text).ok().filter(|&bits| bits <= FloatMode::BITS);
        bits.map(|bits| FloatMode(bits as u16)).ok_or_else(|| "the low ten bits of the MODE register".into())
    }
}

impl Analysis {
    fn new(source: &Source, index: usize, mut facts: Facts) -> Result<Self, Diagnostic> {
        let shader = &source.shaders[index];
        let registers = registers_of(shader);
        let user_data = match registers {
            Some(registers) => {
                let count = facts.overruled("user-sgprs")?.unwrap_or(registers.user_sgprs());
                registers.user_data(count.min(MAX_USER_SGPRS))
            }
            None => Vec::new(),
        };
        let surroundings = Surroundings {
            address: shader.address,
            memory: source.memory.as_ref().filter(|_| shader.address.is_some()),
            first_user_sgpr: registers.map_or(0, Registers::first_user_sgpr),
            user_data: &user_data,
        };
        let (flow, chip, wave_size) = decode(shader, surroundings, &mut facts)?;
        let stage = decide_stage(shader, &flow, &mut facts)?;
        let machine = decide_machine(Machine::new(chip, stage, wave_size), registers, &flow, &mut facts)?;
        let mut analysis =
            Analysis { facts, flow, machine, setup: Setup::Other, index, user_data, lifted: None };
        analysis.setup = match registers {
            Some(registers) => analysis.read_setup(registers)?,
            None => analysis.infer_setup()?,
        };
        Ok(analysis)
    }

    fn read_setup(&mut self, registers: Registers) -> Result<Setup, Diagnostic> {
        let facts = &mut self.facts;
        Ok(match self.machine.stage {
            Stage::Compute => {
                Setup::Compute(compute::Compute::decide(facts, compute::Findings::from_registers(registers))?)
            }
            Stage::TessControl => Setup::Other,
            Stage::Geometry if !registers.state.bit("VGT_SHADER_STAGES_EN", 13) => Setup::Other,
            Stage::Fragment => {
                Setup::Pixel(pixel::Pixel::decide(facts, pixel::Findings::from_registers(registers))?)
            }
            _ => Setup::Vertex(vertex::Vertex::decide(facts, vertex::Findings::from_registers(registers))?),
        })
    }

    fn infer_setup(&mut self) -> Result<Setup, Diagnostic> {
        let mut ngg = infer::vertex::ngg(&self.flow);
        ngg.value = self.facts.overruled("ngg")?.unwrap_or(ngg.value);
        let start = match self.machine.stage {
            Stage::Fragment => self.graphics_start(),
            Stage::Vertex if !ngg.value => self.graphics_start(),
            Stage::Compute | Stage::Vertex => Start::AllLanes,
            _ => return Ok(Setup::Other),
        };
        let mut lifted = lift_shader(&self.flow, self.machine, start);
        if let Err(fault) = simplify(&mut lifted.function) {
            lifted.diagnostics.push(fault);
            lifted.function = Function::new(self.machine.wave_size);
        }
        let (flow, function, facts) = (&self.flow, &lifted.function, &mut self.facts);
        let setup = match self.machine.stage {
            Stage::Compute => {
                Setup::Compute(compute::Compute::decide(facts, infer::compute::findings(flow, function))?)
            }
            Stage::Vertex => {
                Setup::Vertex(vertex::Vertex::decide(facts, infer::vertex::findings(flow, function, ngg))?)
            }
            _ => Setup::Pixel(pixel::Pixel::decide(facts, infer::pixel::findings(flow, function))?),
        };
        // A group's prologue needs the entry block, which simplifying has merged away.
        let needs_prologue = self.machine.stage == Stage::Vertex && infer::group_work(flow).is_some();
        self.lifted = (!needs_prologue).then_some((start, lifted));
        Ok(setup)
    }

    /// The host hides the lanes that have no vertex or pixel, unless the code looks at other lanes.
    fn graphics_start(&self) -> Start {
        if infer::cross_lane_work(&self.flow).is_some() { Start::LiveLanes } else { Start::AllLanes }
    }

    /// The shader in wave form.
    pub(crate) fn lift(&mut self) -> WaveShader {
        let start = match &self.setup {
            Setup::Compute(compute) if compute.is_padded(self.machine.wave_size) => Start::LiveLanes,
            Setup::Pixel(_) | Setup::Vertex(vertex::Vertex { ngg: false, .. }) => self.graphics_start(),
            _ => Start::AllLanes,
        };
        let kept = self.lifted.take().filter(|kept| kept.0 == start);
        kept.map_or_else(|| lift_shader(&self.flow, self.machine, start), |kept| kept.1)
    }

    pub(crate) fn user_sgprs(&self) -> u8 {
        match &self.setup {
            Setup::Vertex(vertex) => vertex.user_sgprs,
            _ => self.user_data.len() as u8,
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
        registers_of(&source.shaders[self.index])
    }

    /// The user data and the memory that the shader starts with. Of a dump, nothing is known.
    pub fn guest<'s>(&self, source: &'s Source) -> Guest<'s> {
        let mut user_data: Vec<Option<u32>> = self.user_data.iter().copied().map(Some).collect();
        if let (Some(registers), Some(Work::Draw(draw))) = (self.registers(source), source.work) {
            // In the order of `UserWord`.
            let control = source.shaders[0].state.as_ref().unwrap_or(registers.state);
            let [low, high] = registers.user_data_address();
            let [ring_low, ring_high] = factor_ring(control);
            user_data.resize(MAX_USER_SGPRS as usize, None);
            user_data.extend([low, high, draw.vertices, ring_low, ring_high].map(Some));
        }
        let regions = source.memory.iter().flat_map(|memory| memory.regions()).map(|region| Region {
            address: region.address,
            size: region.bytes.len() as u64,
            data: &region.bytes,
            file: region.file.as_deref(),
        });
        Guest::new(user_data, source.shaders[self.index].address, regions.collect())
    }
}

fn registers_of(shader: &Shader) -> Option<Registers<'_>> {
    Some(Registers::new(shader.state.as_ref()?, shader.stage?))
}

/// Gives the code's flow, the chip and the wave size.
fn decode(
    shader: &Shader,
    surroundings: Surroundings,
    facts: &mut Facts,
) -> Result<(Flow, Chip, u32), Diagnostic> {
    let flow_for = |chip: Option<Chip>, wave_size: u32| {
        Flow::new(&shader.code, Decoder::new(chip, wave_size == 64), surroundings)
    };
    let given_chip = facts.overruled("chip")?;
    let given_size = facts.overruled("wave")?.or(registers_of(shader).map(Registers::wave_size));
    let mut flow = flow_for(given_chip, given_size.unwrap_or(32));
    if shader.state.is_none() {
        refuse_foreign_code(shader, &flow)?;
    }
    let found =
        given_size.map_or_else(|| infer::wave_size(&flow), |size| Finding::given(size, "the capture"));
    let wave_size = facts.decide("wave", found)?;
    match wave_size {
        64 if given_size.is_none() => flow.widen_masks(),
        32 | 64 => {}
        _ => return Err(Facts::invalid("wave", &wave_size.show(), "32 or 64")),
    }
    let chip = facts.decide("chip", infer::chip(&flow, shader.has_ps5_trailer))?;
    // Without a chip, a number that the chips disagree on was decoded as the PS5's.
    if flow.instructions().any(|instruction| instruction.info().number(chip).is_none()) {
        flow = flow_for(Some(chip), wave_size);
    }
    Ok((flow, chip, wave_size))
}

fn refuse_foreign_code(shader: &Shader, flow: &Flow) -> Result<(), Diagnostic> {
    let is_invalid = |fault: &&Diagnostic| fault.code == Code::InvalidInstruction;
    let Some(fault) = flow.diagnostics.iter().find(is_invalid).filter(|_| !shader.has_ps5_trailer) else {
        return Ok(());
    };
    let what = match shader.code[0] {
        PS4_PROLOGUE => "this looks like PS4 code, and only RDNA code is read",
        _ if !shader.code.contains(&S_ENDPGM) => "this is not RDNA code: it has no s_endpgm",
        _ => return Ok(()),
    };
    let offset = fault.offset.unwrap_or(0);
    Err(Diagnostic::error(Code::ForeignInput, format!("{what}; at {offset:#x}, {}", fault.message))
        .help("bring a dump of a shader's machine code that starts at its entry point"))
}

fn decide_stage(shader: &Shader, flow: &Flow, facts: &mut Facts) -> Result<Stage, Diagnostic> {
    let found = match (shader.stage, &shader.state) {
        (Some(stage), Some(_)) => Finding::given(stage, "the capture"),
        (Some(stage), None) => Finding::given(stage, "the file's name"),
        (None, _) => infer::stage(flow),
    };
    match (facts.decide("stage", found)?, shader.stage) {
        (stage, Some(captured)) if shader.state.is_some() && stage != captured => {
            Err(Facts::invalid("stage", stage.name(), &format!("{}, as the capture says", captured.name())))
        }
        (stage, _) => Ok(stage),
    }
}

fn decide_machine(
    mut machine: Machine,
    registers: Option<Registers>,
    flow: &Flow,
    facts: &mut Facts,
) -> Result<Machine, Diagnostic> {
    const SHARED: &str = "first-shared-vgpr";
    let float_mode = match registers {
        Some(registers) => Finding::given(registers.float_mode(), registers.rsrc(1)),
        None => Finding::assumed(FloatMode::USUAL, "the usual mode"),
    };
    machine.float_mode = facts.decide("float-mode", float_mode)?;
    machine.vgpr_count =
        registers.map_or(machine.vgpr_count, |registers| registers.vgpr_count(machine.wave_size));
    let shared = match (facts.overruled(SHARED)?, registers) {
        (Some(first), _) => Some(Finding::given(first, "an option")),
        (None, Some(registers)) => {
            registers.first_shared_vgpr().map(|first| Finding::given(first, "SHARED_VGPR_CNT"))
        }
        (None, None) => infer::first_shared_vgpr(flow),
    };
    if let Some(found) = shared.filter(|_| machine.wave_size == 64) {
        machine.first_shared_vgpr = u8::try_from(facts.decide(SHARED, found)?).ok();
    }
    Ok(machine)
}
