//! What surrounds a shader: the registers that a wave starts with, and where its exports go.

pub(crate) mod compute;
mod draw;
mod interpolation;
pub(crate) mod pixel;
mod pixel_input;
pub(crate) mod registers;
pub(crate) mod vertex;

use rustc_hash::FxHashMap;
use shaderlift_input::{Facts, Finding};
use shaderlift_ir::{Builder, Diagnostic, Function, Op, Output, Value, rewrite, simplify};

use crate::lift::{Register, Slot};
pub use draw::{DrawState, draw_state};
pub(crate) use interpolation::Link;
pub(crate) use pixel_input::PixelInput;

/// The most SGPRs that user data fills.
pub(crate) const MAX_USER_SGPRS: u32 = 32;

/// What each stage needs to know beyond its machine.
#[derive(Clone, Debug)]
pub(crate) enum Setup {
    Compute(compute::Compute),
    Vertex(vertex::Vertex),
    Pixel(pixel::Pixel),
    /// A geometry, tessellation or mesh stage.
    Other,
}

/// A stage's side of a shader's registers and exports.
pub(crate) trait Surface {
    /// What a register holds on entry, built in the entry block. With `None` it holds anything.
    /// To leave it for later, give `argument` back.
    fn entry(&mut self, b: &mut Builder, register: Register, argument: Value) -> Option<Value>;

    /// Builds what an export or a message does in the lanes where `guard` holds.
    fn export(&mut self, b: &mut Builder, slot: Slot, guard: Value, value: Value);
}

/// Replaces a freshly lifted function's arguments and outputs, and simplifies it.
pub(crate) fn bind(function: &mut Function, surface: &mut impl Surface) -> Result<(), Diagnostic> {
    rewrite(function, |b, value| {
        let inst = b.function.inst(value);
        match inst.op {
            Op::Argument => {
                let held = surface.entry(b, Register::from_variable(inst.aux()), value);
                Some(held.unwrap_or_else(|| b.function.undef(inst.ty)))
            }
            Op::Output => {
                surface.export(b, Slot::from_number(inst.imm), inst.args[0], inst.args[1]);
                Some(Value::FALSE)
            }
            _ => None,
        }
    });
    simplify(function)
}

/// A program's outputs, each numbered when it is first written.
#[derive(Default)]
pub(crate) struct Outputs {
    pub list: Vec<Output>,
    numbers: FxHashMap<Output, u16>,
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
