//! Writes NV_gpu_program5 assembly from a tree.
//!
//! Every value lives in one component of a typeless `TEMP`. A Boolean is zero or all ones. An
//! operation's result never shares a register with its operands, so it may be written early.
//! These temporaries hold nothing from one operation to the next:
//!
//! | 32 bits | 64 bits | Use |
//! |---|---|---|
//! | `T` | `LT` | Steps on the way. Condition codes are set through `T.x`. |
//! | `A` | `LA` | The vector operand of a texture access or an atomic. |
//! | `P` | | The address or the texel of an access. |
//! | `GX`, `GY` | | Gradients, or pairs of halves. |
//! | `K` | `LK` | Constants that have no literal. |

/// Appends one instruction.
macro_rules! put {
    ($emitter:expr, $($text:tt)*) => { $emitter.instruction(format_args!($($text)*)) };
}

mod arithmetic;
mod atomics;
mod bindings;
mod floats;
mod flow;
mod images;
mod memory;
mod operands;
mod registers;
mod stage;

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use shaderlift_ir::trace::{Mark, Subject};
use shaderlift_ir::{Code, Diagnostic, Function, Interface, Program, Stage, Tree, Value};

use bindings::Bindings;
use registers::Registers;

struct Emitter<'a> {
    stage: Stage,
    function: &'a Function,
    interface: &'a Interface,
    registers: Registers,
    bindings: Bindings,
    options: BTreeSet<&'static str>,
    body: String,
    /// The lines of `body`, and for a source map what they are for.
    lines: u32,
    marks: Option<Vec<Mark>>,
    depth: usize,
    /// How many constants have gone through `K` and `LK`, whose components take turns.
    loaded_constants: u32,
    /// Whether the innermost loop so far has a `BRK`.
    has_break: bool,
    /// Whether `DEAD.x` exists, which is true in a fragment that only serves its neighbours.
    tracks_death: bool,
}

/// Translates a program that has been legalized for
/// [`Capabilities::OPENGL`](shaderlift_ir::Capabilities::OPENGL).
pub fn glasm(program: &Program, tree: &Tree) -> Result<String, Diagnostic> {
    glasm_with_marks(program, tree, false).map(|(text, _)| text)
}

/// With `wants_marks`, also says what each line is for.
pub fn glasm_with_marks(
    program: &Program,
    tree: &Tree,
    wants_marks: bool,
) -> Result<(String, Vec<Mark>), Diagnostic> {
    let Program { stage, function, interface } = program;
    let registers = Registers::allocate(function, tree)?;
    let mut emitter = Emitter {
        stage: *stage,
        function,
        interface,
        bindings: Bindings::new(program, registers.instructions())?,
        registers,
        options: BTreeSet::new(),
        body: String::new(),
        lines: 0,
        marks: wants_marks.then(Vec::new),
        depth: 0,
        loaded_constants: 0,
        has_break: false,
        tracks_death: false,
    };
    let inputs = emitter.start_stage()?;
    emitter.main(&tree.body)?;
    emitter.finish(&inputs)
}

/// An error that names something that GLASM cannot say.
fn lacks(feature: impl fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::UnsupportedByTarget, format!("GLASM lacks {feature}"))
        .help("translate for Vulkan instead")
}

fn write_line(text: &mut String, line: fmt::Arguments) {
    writeln!(text, "{line}").expect("a string takes any text");
}

impl Emitter<'_> {
    fn instruction(&mut self, text: fmt::Arguments) {
        self.body.extend(std::iter::repeat_n(' ', 2 * self.depth));
        write_line(&mut self.body, format_args!("{text};"));
        self.lines += 1;
    }

    /// Notes that the lines after the first `start` are for `subject`.
    fn mark(&mut self, start: u32, subject: Subject) {
        if let Some(marks) = &mut self.marks {
            marks.extend((start + 1..=self.lines).map(|position| Mark { position, subject }));
        }
    }

    fn open(&mut self, text: &str) {
        put!(self, "{text}");
        self.depth += 1;
    }

    fn close(&mut self, text: &str) {
        self.depth -= 1;
        put!(self, "{text}");
    }

    fn finish(mut self, inputs: &str) -> Result<(String, Vec<Mark>), Diagnostic> {
        let mut text = String::from(match self.stage {
            Stage::Compute => "!!NVcp5.0\n",
            Stage::Vertex => "!!NVvp5.0\n",
            Stage::Fragment => "!!NVfp5.0\n",
            other => {
                return Err(Diagnostic::error(
                    Code::Internal,
                    format!("{} is not a host stage", other.name()),
                ));
            }
        });
        text += &self.bindings.comments;
        let uses_longs = self.registers.has_longs;
        self.options.extend(uses_longs.then_some("NV_gpu_program_fp64"));
        self.options.extend(self.bindings.has_storage.then_some("NV_shader_storage_buffer"));
        for option in &self.options {
            write_line(&mut text, format_args!("OPTION {option};"));
        }
        if self.stage == Stage::Compute {
            let [x, y, z] = self.interface.workgroup_size;
            write_line(&mut text, format_args!("GROUP_SIZE {x} {y} {z};"));
        }
        text += &self.bindings.declarations;
        text += inputs;
        text +=
            if self.tracks_death { "TEMP T, A, P, GX, GY, K, DEAD;\n" } else { "TEMP T, A, P, GX, GY, K;\n" };
        text += if uses_longs { "LONG TEMP LT, LA, LK;\n" } else { "" };
        self.registers.declare(&mut text);
        let (mut marks, head) = (self.marks.unwrap_or_default(), text.lines().count() as u32);
        marks.iter_mut().for_each(|mark| mark.position += head);
        Ok((text + &self.body + "END\n", marks))
    }

    /// The error for an instruction that the passes should have replaced.
    #[cold]
    fn unexpected(&self, value: Value) -> Diagnostic {
        let (name, stage) = (self.function.op(value).name(), self.stage.name());
        Diagnostic::error(Code::Internal, format!("a `{name}` is left that a {stage} module cannot hold"))
            .at(self.function.offset(value))
    }
}
