//! What a pixel wave starts with, and where colours and depth go.

use shaderlift_input::{Facts, Finding};
use shaderlift_ir::{
    Builder, Builtin, Code, Diagnostic, Function, Interface, Op, Output, Program, SampleType, Stage, Value,
};

use super::interpolation;
use super::registers::Registers;
use super::routes::Routes;
use super::{
    Evidence, Link, Outputs, PixelInput, Start, Surface, bind, decide_user_sgprs, fact_names, stray_export,
};
use crate::isa::Target;
use crate::lift::{Register, Slot};

fact_names! {
    /// How a colour export is encoded, numbered as in `SPI_SHADER_COL_FORMAT`.
    ColorFormat {
        /// The target gets nothing, and no export is numbered for it.
        Off = "off",
        R32 = "r32",
        Rg32 = "rg32",
        /// Alpha is in the second VGPR.
        Ra32 = "ra32",
        Float16 = "float16",
        Unorm16 = "unorm16",
        Snorm16 = "snorm16",
        Uint16 = "uint16",
        Sint16 = "sint16",
        Float32 = "float32",
        /// The register has no numbers for these two: the words are the same, but not the host's type.
        Uint32 = "uint32",
        Sint32 = "sint32",
    }
}

impl ColorFormat {
    fn sample_type(self) -> SampleType {
        match self {
            Self::Uint16 | Self::Uint32 => SampleType::Uint,
            Self::Sint16 | Self::Sint32 => SampleType::Sint,
            _ => SampleType::Float,
        }
    }

    /// The 32-bit value of 16 exported bits.
    fn widen(self, b: &mut Builder, bits: Value) -> Value {
        match self {
            Self::Uint16 | Self::Uint32 => bits,
            Self::Sint16 | Self::Sint32 => b.signed_field(bits, 0, 16),
            Self::Unorm16 => {
                let (number, range) = (b.u_to_f(bits), b.f32(65535.0));
                b.fdiv(number, range)
            }
            Self::Snorm16 => {
                let signed = b.signed_field(bits, 0, 16);
                let (number, range, lowest) = (b.s_to_f(signed), b.f32(32767.0), b.f32(-1.0));
                let scaled = b.fdiv(number, range);
                b.fmax(scaled, lowest)
            }
            _ => b.half_to_f(bits),
        }
    }
}

/// What the code shows.
pub(crate) struct Findings {
    pub user_sgprs: Finding<u32>,
    pub inputs: Finding<Vec<PixelInput>>,
    /// Whether the front face is the integer 1 or 0, and not 1.0 or -1.0.
    pub integer_face: Finding<bool>,
    pub color_formats: Finding<Vec<ColorFormat>>,
    pub early_tests: Finding<bool>,
}

fn stated_inputs(registers: Registers) -> Option<Finding<Vec<PixelInput>>> {
    registers.finding("SPI_PS_INPUT_ADDR", |word| {
        PixelInput::ALL.iter().copied().filter(|&input| word >> input as u32 & 1 != 0).collect()
    })
}

fn stated_formats(registers: Registers) -> Option<Finding<Vec<ColorFormat>>> {
    registers.finding("SPI_SHADER_COL_FORMAT", |word| {
        let format = |target: u32| ColorFormat::ALL[(word >> (4 * target) & 15).min(9) as usize];
        (0..8 - word.leading_zeros() / 4).map(format).collect()
    })
}

#[derive(Clone, Debug)]
pub(crate) struct Pixel {
    user_sgprs: u8,
    inputs: Vec<PixelInput>,
    integer_face: bool,
    color_formats: Vec<ColorFormat>,
    early_tests: bool,
}

impl Pixel {
    pub fn decide(facts: &mut Facts, evidence: Evidence<Findings>) -> Result<Self, Diagnostic> {
        let flag =
            |register, bit: u32| move |from: Registers| from.finding(register, |word| word >> bit & 1 != 0);
        let user_sgprs =
            decide_user_sgprs(facts, evidence.find(Registers::user_sgprs, |code| &code.user_sgprs))?;
        let inputs = facts.decide("pixel-inputs", evidence.find(stated_inputs, |code| &code.inputs))?;
        let integer_face = inputs.contains(&PixelInput::FrontFace)
            && facts.decide(
                "integer-face",
                evidence.find(flag("SPI_BARYC_CNTL", 24), |code| &code.integer_face),
            )?;
        let color_formats =
            facts.decide("color-formats", evidence.find(stated_formats, |code| &code.color_formats))?;
        let early_tests = facts
            .decide("early-tests", evidence.find(flag("DB_SHADER_CONTROL", 12), |code| &code.early_tests))?;
        Ok(Pixel { user_sgprs, inputs, integer_face, color_formats, early_tests })
    }

    /// Also gives what the vertex shader must pass. Without one, attribute n comes from location n.
    pub fn program(
        &self,
        mut function: Box<Function>,
        registers: Option<Registers>,
        routes: &Routes,
    ) -> Result<(Program, Vec<Link>), Diagnostic> {
        let accepted =
            registers.and_then(|registers| registers.word("DB_SHADER_CONTROL")).unwrap_or(u32::MAX);
        let mut surface = PixelSurface { pixel: self, accepted, outputs: Outputs::default() };
        bind(&mut function, &mut surface)?;

        let links = interpolation::recover(&mut function, &self.inputs, routes)?;
        let interface = Interface {
            inputs: links.iter().map(|link| link.varying).collect(),
            outputs: surface.outputs.list,
            early_fragment_tests: self.early_tests,
            ..Interface::default()
        };
        Ok((Program { stage: Stage::Fragment, function, interface }, links))
    }

    fn input_in(&self, register: Register) -> Option<(PixelInput, usize)> {
        let Register::Vgpr(number) = register else { return None };
        PixelInput::in_vgpr(&self.inputs, number)
    }

    pub(super) fn start_of(&self, register: Register) -> Start {
        match register {
            Register::Sgpr(number) if number < self.user_sgprs => Start::Input(Op::UserData, number.into()),
            // The word for M0, whose clear top bit says that centroids are computed; then the scratch offset.
            Register::Sgpr(number) if number - self.user_sgprs < 2 => Start::ZERO,
            _ => self.input_in(register).map_or(Start::Anything, |_| Start::Built),
        }
    }

    fn system_value(&self, b: &mut Builder, input: PixelInput) -> Option<Value> {
        Some(match input {
            PixelInput::X => b.builtin(Builtin::FragX),
            PixelInput::Y => b.builtin(Builtin::FragY),
            PixelInput::Z => b.builtin(Builtin::FragZ),
            PixelInput::W => {
                let (one, reciprocal) = (b.f32(1.0), b.builtin(Builtin::FragW));
                b.fdiv(one, reciprocal)
            }
            PixelInput::FrontFace => {
                let (front, back) =
                    if self.integer_face { (b.u32(1), Value::ZERO) } else { (b.f32(1.0), b.f32(-1.0)) };
                let is_front = b.builtin(Builtin::FrontFacing);
                b.select(is_front, front, back)
            }
            PixelInput::Ancillary => {
                let sample = b.builtin(Builtin::SampleIndex);
                let sample = b.and_imm(sample, 15);
                b.shl_imm(sample, 8)
            }
            PixelInput::Coverage => b.builtin(Builtin::SampleMask),
            PixelInput::PackedPosition => {
                let [x, y] = [Builtin::FragX, Builtin::FragY].map(|axis| {
                    let centre = b.builtin(axis);
                    let pixel = b.f_to_u(centre);
                    b.and_imm(pixel, 0xffff)
                });
                let y = b.shl_imm(y, 16);
                b.or(x, y)
            }
            _ => return None,
        })
    }
}

struct PixelSurface<'a> {
    pixel: &'a Pixel,
    /// `DB_SHADER_CONTROL`. Where that is not known, whatever is exported counts.
    accepted: u32,
    outputs: Outputs,
}

impl PixelSurface<'_> {
    fn accepts(&self, bit: u32) -> bool {
        self.accepted >> bit & 1 != 0
    }

    fn color(
        &mut self,
        b: &mut Builder,
        export: u8,
        component: u8,
        compressed: bool,
        guard: Value,
        value: Value,
    ) {
        let mut targets =
            (0..8).zip(&self.pixel.color_formats).filter(|&(_, &format)| format != ColorFormat::Off);
        let Some((location, &format)) = targets.nth(export.into()) else { return };
        let component = match (format, component) {
            (ColorFormat::R32, 1..) | (ColorFormat::Rg32 | ColorFormat::Ra32, 2..) => return,
            (ColorFormat::Ra32, 1) => 3,
            _ => component,
        };
        let value = if compressed { format.widen(b, value) } else { value };
        self.outputs.write(
            b,
            Output::Color { location, component, sample_type: format.sample_type() },
            guard,
            value,
        );
    }
}

impl Surface for PixelSurface<'_> {
    fn entry(&mut self, b: &mut Builder, register: Register, argument: Value) -> Option<Value> {
        self.pixel.start_of(register).value(b, |b| match self.pixel.input_in(register) {
            Some((PixelInput::PullModel, 2)) => Some(b.builtin(Builtin::FragW)),
            input => input.and_then(|(input, _)| self.pixel.system_value(b, input)).or(Some(argument)),
        })
    }

    fn export(&mut self, b: &mut Builder, slot: Slot, guard: Value, value: Value) -> Result<(), Diagnostic> {
        match slot {
            Slot::Export { target: Target::Mrt(export), component, compressed } => {
                self.color(b, export, component, compressed, guard, value);
            }
            Slot::Export { target: Target::MrtZ, component, compressed } => match (component, compressed) {
                (0, false) if self.accepts(0) => self.outputs.write(b, Output::Depth, guard, value),
                (2, _) if self.accepts(8) => self.outputs.write(b, Output::SampleMask, guard, value),
                (1, _) if self.accepts(1) => {
                    let message = "the shader exports a stencil value, and hosts cannot";
                    return Err(Diagnostic::error(Code::UnsupportedByTarget, message)
                        .help("set the stencil reference from the host"));
                }
                _ => {}
            },
            _ => return Err(stray_export()),
        }
        Ok(())
    }
}
