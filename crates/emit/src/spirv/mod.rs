//! Writes SPIR-V from a tree, in one of two profiles.
//!
//! The Vulkan profile is SPIR-V 1.6. The portable profile is the part of SPIR-V 1.3 that naga
//! translates faithfully and whose WGSL browsers accept. Both give every operation its meaning in
//! the IR, bounds checks included.

mod arithmetic;
mod atomics;
mod bounds;
mod flow;
mod forms;
mod images;
mod memory;
mod routines;
mod stage;
mod survey;
mod synchronization;
mod values;
mod writer;

use rspirv::spirv::{Capability, ExecutionMode, ExecutionModel};
use shaderlift_ir::trace::{Mark, Subject};
use shaderlift_ir::{Capabilities, Code, Diagnostic, Function, Interface, Program, Stage, Tree, Value};

#[cfg(feature = "wgsl")]
pub(crate) use synchronization::UNIFORM_LOAD;

pub use atomics::STRONG_SWAP;

use survey::Survey;
use writer::{Id, Kind, Writer};

/// SPIR-V's universal limit.
const MAX_IDS: Id = 4_194_303;
const USUAL_WORDS_FOR_STATEMENT: usize = 9;

struct Emitter<'a> {
    w: Box<Writer>,
    stage: Stage,
    forms: &'static forms::Forms,
    function: &'a Function,
    interface: &'a Interface,
    survey: Survey<'a>,
    values: values::Values,
    /// The tree's variables.
    variables: Vec<(Id, Kind)>,
    resources: Vec<memory::Declared>,
    stage_variables: stage::StageVariables,
    /// The shared word behind [`Op::GroupAny`](shaderlift_ir::Op::GroupAny).
    vote: Option<memory::Array>,
    /// The kinds of memory in which one invocation can see another's writes.
    useful_fences: u16,
    loops: Vec<flow::Loop>,
    /// For a source map, the words of the entry point's code that each subject took.
    spans: Option<Vec<(std::ops::Range<usize>, Subject)>>,
}

/// Translates a program that has been legalized for `capabilities`, which also pick the profile.
///
/// Every resource is declared, whether it is used or not.
pub fn spirv(program: &Program, tree: &Tree, capabilities: &Capabilities) -> Result<Vec<u32>, Diagnostic> {
    spirv_with_marks(program, tree, capabilities, false).map(|(words, _)| words)
}

/// With `wants_marks`, also says what each instruction of the entry point is for, in order.
pub fn spirv_with_marks(
    program: &Program,
    tree: &Tree,
    capabilities: &Capabilities,
    wants_marks: bool,
) -> Result<(Vec<u32>, Vec<Mark>), Diagnostic> {
    let Program { stage, function, interface } = program;
    let mut survey = Survey::new(program, tree, capabilities.portable)?;
    let mut w = Writer::new(capabilities.portable, survey.statements * USUAL_WORDS_FOR_STATEMENT);
    let entry = w.start_function();
    let variables = tree.variables.iter().enumerate().map(|(index, &ty)| {
        let kind = survey.variable_kind(index, ty);
        (w.local(kind), kind)
    });
    let mut emitter = Emitter {
        variables: variables.collect(),
        w,
        stage: *stage,
        forms: if capabilities.portable { &forms::PORTABLE } else { &forms::VULKAN },
        function,
        interface,
        useful_fences: survey.useful_fences(),
        survey,
        values: values::Values::new(function.value_count()),
        resources: Vec::with_capacity(interface.resources.len()),
        stage_variables: stage::StageVariables::default(),
        vote: None,
        loops: Vec::new(),
        spans: wants_marks.then(Vec::new),
    };
    emitter.declare_resources(capabilities)?;
    emitter.declare_outputs();
    emitter.statements(&tree.body)?;
    let model = emitter.execution_modes()?;
    let (words, code_start) = emitter.w.finish(model, entry);
    emitter.w.recycle();
    if words[3] > MAX_IDS {
        let message = format!("the module needs more than SPIR-V's {MAX_IDS} identifiers");
        return Err(Diagnostic::error(Code::LimitExceeded, message));
    }
    let mut marks = Vec::new();
    for (span, subject) in emitter.spans.into_iter().flatten() {
        let starts =
            std::iter::successors(Some(code_start + span.start), |&at| Some(at + (words[at] >> 16) as usize));
        let own = starts.take_while(|&at| at < code_start + span.end);
        marks.extend(own.map(|at| Mark { position: at as u32, subject }));
    }
    Ok((words, marks))
}

impl Emitter<'_> {
    /// Notes that the code since `start` is for `subject`.
    #[inline]
    fn mark(&mut self, start: usize, subject: Subject) {
        if let Some(spans) = &mut self.spans {
            spans.push((start..self.w.code_length(), subject));
        }
    }

    fn execution_modes(&mut self) -> Result<ExecutionModel, Diagnostic> {
        let w = &mut self.w;
        if !w.portable {
            w.require(Capability::SignedZeroInfNanPreserve);
            w.mode(ExecutionMode::SignedZeroInfNanPreserve, &[32]);
            if w.requires(Capability::Float64) {
                w.mode(ExecutionMode::SignedZeroInfNanPreserve, &[64]);
            }
        }
        match self.stage {
            Stage::Compute => {
                w.mode(ExecutionMode::LocalSize, &self.interface.workgroup_size);
                Ok(ExecutionModel::GLCompute)
            }
            Stage::Vertex => Ok(ExecutionModel::Vertex),
            Stage::Fragment => {
                w.mode(ExecutionMode::OriginUpperLeft, &[]);
                if self.interface.early_fragment_tests && !w.portable {
                    w.mode(ExecutionMode::EarlyFragmentTests, &[]);
                }
                Ok(ExecutionModel::Fragment)
            }
            other => Err(Diagnostic::error(Code::Internal, format!("{} is not a host stage", other.name()))),
        }
    }

    /// The error for an instruction that the passes should have replaced.
    #[cold]
    fn unexpected(&self, value: Value) -> Diagnostic {
        let (name, stage) = (self.function.op(value).name(), self.stage.name());
        Diagnostic::error(Code::Internal, format!("a `{name}` is left that a {stage} module cannot hold"))
            .at(self.function.offset(value))
    }
}
