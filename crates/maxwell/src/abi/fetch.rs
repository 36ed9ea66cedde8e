//! Vertex attributes, which the shader pulls from their buffers itself.

use shaderlift_input::FactValue;
use shaderlift_input::maxwell::{Step, VertexAttribute};
use shaderlift_ir::texel::{Layout, Numeric, unpack};
use shaderlift_ir::{Builder, Code, Diagnostic, Op, Value};
use shaderlift_resources::window::advance;

use crate::lift::memory;
use crate::vertex_format::{BGRA, layout_of};

/// How one location is read from its buffer.
#[derive(Clone, Debug)]
pub(crate) struct Fetch {
    /// WebGPU's name for `layout`.
    format: String,
    layout: Layout,
    stride: u32,
    step: Step,
    /// The low bits of the buffer's address.
    misalignment: u32,
}

impl Fetch {
    pub fn of(bound: &VertexAttribute) -> Result<Self, Diagnostic> {
        let layout = layout_of(&bound.format).ok_or_else(|| {
            Diagnostic::error(Code::MalformedInput, format!("{:?} is not a vertex format", bound.format))
                .help("use WebGPU's name, such as float32x3")
        })?;
        Ok(Fetch {
            format: bound.format.clone(),
            layout,
            stride: bound.stride,
            step: bound.step,
            misalignment: bound.address as u32 & 3,
        })
    }

    /// Four words for each vertex, which pass unchanged whatever their type.
    pub fn usual() -> Self {
        let layout = Layout::uniform(4, 32, Numeric::Float);
        Fetch {
            format: "float32x4".into(),
            layout,
            stride: layout.bytes(),
            step: Step::Vertex,
            misalignment: 0,
        }
    }

    pub fn read(&self, b: &mut Builder, location: u8, vertex: Value, instance: Value) -> [Value; 4] {
        let offset = b.imul_imm(if self.step == Step::Vertex { vertex } else { instance }, self.stride);
        let buffer = [0, 1].map(|half| b.input(Op::UserData, 4 * u16::from(location) + half));
        // The widest piece that every element is made of, and aligned to.
        let piece: u32 = 1 << (self.misalignment | self.stride | self.layout.bytes() | 4).trailing_zeros();
        let mut words = [Value::ZERO; 4];
        for first in (0..self.layout.bytes()).step_by(piece as usize) {
            let offset = b.iadd_imm(offset, first);
            let address = advance(b, buffer, offset);
            let loaded = memory::load(b, memory::Space::Global, address, piece as u8);
            let (bits, word) = (b.field(loaded, 0, 8 * piece), &mut words[first as usize / 4]);
            let placed = b.shl_imm(bits, first % 4 * 8);
            *word = b.or(*word, placed);
        }
        let mut components = unpack(b, self.layout, &words);
        if self.format == BGRA {
            components.swap(0, 2);
        }
        components
    }
}

/// The format, the stride and the step, such as `float32x3,12,vertex`.
impl FactValue for Fetch {
    fn show(&self) -> String {
        let step = if self.step == Step::Vertex { "vertex" } else { "instance" };
        [&*self.format.to_string(), &self.stride.show(), step].join(",")
    }

    fn parse(text: &str) -> Result<Self, String> {
        let parsed = || {
            let [format, stride, step]: [String; 3] = Vec::parse(text).ok()?.try_into().ok()?;
            let step = [("vertex", Step::Vertex), ("instance", Step::Instance)]
                .into_iter()
                .find(|known| known.0 == step)?
                .1;
            Some(Fetch {
                layout: layout_of(&format)?,
                format,
                stride: u32::parse(&stride).ok()?,
                step,
                misalignment: 0,
            })
        };
        parsed()
            .ok_or_else(|| "a vertex format, a stride, and vertex or instance: float32x3,12,vertex".into())
    }
}
