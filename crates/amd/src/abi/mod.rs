//! What surrounds a shader: the registers that a wave starts with, and where its exports go.

pub(crate) mod compute;
mod draw;
mod interpolation;
pub(crate) mod pixel;
mod pixel_input;
pub(crate) mod registers;
pub(crate) mod routes;
pub(crate) mod vertex;

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use shaderlift_input::{Facts, Finding};
use shaderlift_ir::{
    Builder, Builtin, Code, Diagnostic, Function, Inst, Op, Output, StartOf, Type, Value, rewrite_only,
    simplify, simplify_flow,
};

use crate::lift::{Register, Slot};
pub use draw::draw_state;
pub(crate) use interpolation::Link;
pub(crate) use pixel_input::PixelInput;
use registers::Registers;

/// The most SGPRs that user data fills.
pub(crate) const MAX_USER_SGPRS: u32 = 32;

/// What each stage needs to know beyond its machine.
#[derive(Clone, Debug)]
pub(crate) enum Setup {
    Compute(compute::Compute),
    /// Any stage that exports positions.
    Vertex(vertex::Vertex),
    Pixel(pixel::Pixel),
    /// A stage that exports nothing, or that cannot run without its registers.
    Other,
}

impl Setup {
    /// What each register starts with, where that is an input and needs no code. Of a shader
    /// that exports positions, that is known only if it `is_host_stage`.
    pub fn starts(&self, wave_size: u32, is_host_stage: bool) -> Option<Box<StartOf>> {
        fn boxed(start_of: impl Fn(Register) -> Start + 'static) -> Box<StartOf> {
            Box::new(move |variable, ty| match start_of(Register::from_variable(variable)) {
                Start::Anything => Some(Inst::new(Op::Undef, ty, 0, &[])),
                Start::Input(op, imm) => Some(Inst::new(op, ty, imm, &[])),
                Start::Constant(bits) => Some(Inst::new(Op::Const, ty, 0, &[Value(bits)])),
                Start::Built => None,
            })
        }
        match self.clone() {
            Setup::Compute(compute) => Some(boxed(move |register| compute.start_of(register))),
            Setup::Pixel(pixel) => Some(boxed(move |register| pixel.start_of(register))),
            Setup::Vertex(vertex) if is_host_stage => {
                Some(boxed(move |register| vertex.start_of(register, wave_size)))
            }
            Setup::Vertex(_) | Setup::Other => None,
        }
    }
}

/// What a register holds on entry.
#[derive(Clone, Copy)]
enum Start {
    Anything,
    Constant(u32),
    /// A word of [`Class::Input`](shaderlift_ir::Class::Input), by its operation and its `imm`.
    Input(Op, u16),
    /// Only [`Surface::entry`] knows.
    Built,
}

impl Start {
    const ZERO: Self = Start::Constant(0);

    const fn builtin(builtin: Builtin) -> Self {
        Start::Input(Op::Builtin, builtin as u16)
    }

    fn value(self, b: &mut Builder, build: impl FnOnce(&mut Builder) -> Option<Value>) -> Option<Value> {
        match self {
            Start::Anything => None,
            Start::Input(op, imm) => Some(b.input(op, imm)),
            Start::Constant(bits) => Some(b.u32(bits)),
            Start::Built => build(b),
        }
    }
}

/// The two sources of a stage's facts. The code is examined only if the registers leave something open.
pub(crate) struct Evidence<'a, Findings> {
    registers: Option<Registers<'a>>,
    code: LazyCell<Findings, Box<dyn FnOnce() -> Findings + 'a>>,
}

impl<'a, Findings> Evidence<'a, Findings> {
    pub fn new(registers: Option<Registers<'a>>, examine: impl FnOnce() -> Findings + 'a) -> Self {
        Evidence { registers, code: LazyCell::new(Box::new(examine)) }
    }

    fn find<T: Clone>(
        &self,
        stated: impl FnOnce(Registers<'a>) -> Option<Finding<T>>,
        shown: impl FnOnce(&Findings) -> &Finding<T>,
    ) -> Finding<T> {
        self.registers.and_then(stated).unwrap_or_else(|| shown(&self.code).clone())
    }
}

/// Words that are numbered after the user SGPRs, and reach a shader as user data does.
#[derive(Clone, Copy, Debug)]
pub(crate) enum UserWord {
    /// s0 and s1 of a merged stage.
    TableLow = MAX_USER_SGPRS as isize,
    TableHigh,
    /// The vertices in each instance of the draw.
    DrawVertices,
    /// The address of the tessellation factors.
    FactorRingLow,
    FactorRingHigh,
}

/// A stage's side of a shader's registers and exports.
pub(crate) trait Surface {
    /// Builds in the entry block what the other methods share.
    fn start(&mut self, _: &mut Builder) {}

    /// What a register holds on entry, built in the entry block. With `None` it holds anything.
    /// To leave it for later, give `argument` back.
    fn entry(&mut self, b: &mut Builder, register: Register, argument: Value) -> Option<Value>;

    /// Builds what an export or a message does in the lanes where `guard` holds.
    fn export(&mut self, b: &mut Builder, slot: Slot, guard: Value, value: Value) -> Result<(), Diagnostic>;
}

/// Replaces a freshly lifted function's arguments and outputs, and simplifies it.
pub(crate) fn bind(function: &mut Function, surface: &mut dyn Surface) -> Result<(), Diagnostic> {
    bind_leaving_dead_code(function, surface)?;
    simplify(function)
}

/// The same, for a function that goes straight to the resolver, which removes it.
fn bind_leaving_dead_code(function: &mut Function, surface: &mut dyn Surface) -> Result<(), Diagnostic> {
    if function.has_any(&[Op::Argument, Op::Output]) {
        // Inputs are offered first and in the entry block, so there must be one.
        function.undef(Type::B32);
        let (mut has_started, mut fault) = (false, None);
        rewrite_only(function, &[Op::Undef, Op::Argument, Op::Output], |b, value| {
            if !std::mem::replace(&mut has_started, true) {
                surface.start(b);
            }
            match b.function.op(value) {
                Op::Argument => Some(bind_argument(b, surface, value)),
                Op::Output => Some(bind_output(b, surface, value, &mut fault)),
                _ => None,
            }
        });
        fault.map_or(Ok(()), Err)?;
    }
    simplify_flow(function)
}

#[inline(never)]
fn bind_argument(b: &mut Builder, surface: &mut dyn Surface, argument: Value) -> Value {
    let inst = b.function.inst(argument);
    let held = surface.entry(b, Register::from_variable(inst.aux()), argument);
    held.unwrap_or_else(|| b.function.undef(inst.ty))
}

/// Keeps the first refusal in `fault`.
#[inline(never)]
fn bind_output(
    b: &mut Builder,
    surface: &mut dyn Surface,
    output: Value,
    fault: &mut Option<Diagnostic>,
) -> Value {
    let inst = b.function.inst(output);
    if let Err(refusal) = surface.export(b, Slot::from_number(inst.imm), inst.args[0], inst.args[1]) {
        fault.get_or_insert(refusal.at(b.offset));
    }
    Value::FALSE
}

pub(crate) fn stray_export() -> Diagnostic {
    Diagnostic::error(Code::UnsupportedInstruction, "this export or message belongs to another stage")
        .help("check the stage")
}

/// What an SGPR holds in both merged stages.
pub(crate) fn merged_sgpr(b: &mut Builder, number: u8, user_sgprs: u8) -> Option<Value> {
    start_of_merged_sgpr(number, user_sgprs).value(b, |_| None)
}

fn start_of_merged_sgpr(number: u8, user_sgprs: u8) -> Start {
    match (number, number.checked_sub(registers::FIRST_MERGED_USER_SGPR)) {
        (0, _) => Start::Input(Op::UserData, UserWord::TableLow as u16),
        (1, _) => Start::Input(Op::UserData, UserWord::TableHigh as u16),
        // The scratch offset.
        (5, _) => Start::ZERO,
        (_, Some(word)) if word < user_sgprs => Start::Input(Op::UserData, word.into()),
        _ => Start::Anything,
    }
}

/// A program's outputs, each numbered when it is first written.
pub(crate) struct Outputs {
    pub list: Vec<Output>,
    numbers: FxHashMap<Output, u16>,
}

impl Default for Outputs {
    fn default() -> Self {
        const USUAL: usize = 28;
        Outputs {
            list: Vec::with_capacity(USUAL),
            numbers: FxHashMap::with_capacity_and_hasher(USUAL, Default::default()),
        }
    }
}

impl Outputs {
    pub fn declare(&mut self, output: Output) -> u16 {
        *self.numbers.entry(output).or_insert_with(|| {
            self.list.push(output);
            (self.list.len() - 1) as u16
        })
    }

    pub fn write(&mut self, b: &mut Builder, output: Output, guard: Value, value: Value) {
        let number = self.declare(output);
        b.output(number, guard, value);
    }
}

/// Decides how many SGPRs hold user data.
fn decide_user_sgprs(facts: &mut Facts, found: Finding<u32>) -> Result<u8, Diagnostic> {
    const NAME: &str = "user-sgprs";
    match facts.decide(NAME, found)? {
        count @ ..=MAX_USER_SGPRS => Ok(count as u8),
        count => Err(Facts::invalid(NAME, &count.to_string(), &format!("at most {MAX_USER_SGPRS}"))),
    }
}

/// Defines an enumeration that a fact can hold, by its names.
macro_rules! fact_names {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            /// Every variant, each at the index that is its number.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
        }

        impl shaderlift_input::FactValue for $name {
            fn show(&self) -> String {
                [$($text),*][*self as usize].into()
            }

            fn parse(text: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().find(|variant| variant.show() == text);
                found.copied().ok_or_else(|| format!("one of {}", [$($text),*].join(", ")))
            }
        }
    };
}
use fact_names;
