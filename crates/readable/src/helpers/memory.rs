//! Loads and stores that are checked: past the end, a load gives zero and a store does nothing.

use shaderlift_ir::ResourceKind;

use super::{Helpers, wgsl_type};
use crate::Dialect;
use crate::layout::Layout;
use crate::operation::{Kind, Ty};

/// A buffer, or workgroup or private memory.
#[derive(Clone, Copy)]
pub(crate) struct Memory<'a> {
    pub name: &'a str,
    pub kind: ResourceKind,
    pub layout: &'a Layout,
    pub dialect: Dialect,
}

impl Memory<'_> {
    /// In words.
    pub fn length(self) -> String {
        match self.kind {
            ResourceKind::Uniform { words }
            | ResourceKind::Shared { words }
            | ResourceKind::Private { words } => format!("{words}u"),
            _ if self.dialect == Dialect::Wgsl => format!("arrayLength(&{})", self.name),
            _ => format!("uint({}.length())", self.name),
        }
    }

    /// Whether its elements are WGSL's atomics, which take calls to read and write.
    pub fn is_atomic(self) -> bool {
        self.dialect == Dialect::Wgsl
            && self.layout.has_atomics
            && !matches!(self.kind, ResourceKind::Private { .. })
    }

    pub fn read(self, index: &str) -> String {
        match self.kind {
            ResourceKind::Uniform { .. } => format!("{}[{index} / 4u][{index} % 4u]", self.name),
            _ if self.is_atomic() => format!("atomicLoad(&{}[{index}])", self.name),
            _ => format!("{}[{index}]", self.name),
        }
    }

    pub fn write(self, index: &str, value: &str) -> String {
        match self.is_atomic() {
            true => format!("atomicStore(&{}[{index}], {value})", self.name),
            false => format!("{}[{index}] = {value}", self.name),
        }
    }

    fn function(self, verb: &str, ty: Ty) -> String {
        let width = if ty.width > 1 { ty.width.to_string() } else { String::new() };
        format!("{verb}_{}{width}_{}", super::glsl_type(ty.kind), self.name)
    }
}

fn cast(text: String, from: Kind, to: Ty) -> String {
    match (from, to.kind) {
        _ if from == to.kind => text,
        (Kind::Float, _) | (_, Kind::Float) => format!("bitcast<{}>({text})", wgsl_type(to)),
        _ => format!("{}({text})", wgsl_type(to)),
    }
}

fn index_of(lane: u8) -> String {
    if lane == 0 { "index".into() } else { format!("index + {lane}u") }
}

impl Helpers {
    pub fn load(&mut self, memory: Memory, ty: Ty) -> String {
        let element = memory.layout.element;
        self.define(memory.function("load", ty), |helpers, name| {
            let value = if ty == element.into() {
                let zero = match element {
                    Kind::Float => "0.0",
                    Kind::Int => "0",
                    _ => "0u",
                };
                format!("select({zero}, {}, index < {})", memory.read("index"), memory.length())
            } else {
                let load = helpers.load(memory, element.into());
                let words: Vec<String> =
                    (0..ty.width).map(|lane| format!("{load}({})", index_of(lane))).collect();
                let words = match ty.width {
                    1 => words.concat(),
                    2 => format!("{}({})", wgsl_type(element.times(2)), words.join(", ")),
                    width => format!(
                        "{}(\n        {})",
                        wgsl_type(element.times(width.into())),
                        words.join(",\n        ")
                    ),
                };
                cast(words, element, ty)
            };
            format!("fn {name}(index: u32) -> {} {{\n    return {value};\n}}", wgsl_type(ty))
        })
    }

    pub fn store(&mut self, memory: Memory, ty: Ty) -> String {
        let element = memory.layout.element;
        self.define(memory.function("store", ty), |helpers, name| {
            let body = if ty == element.into() {
                format!("if (index < {}) {{ {}; }}", memory.length(), memory.write("index", "value"))
            } else {
                let (store, wide) = (helpers.store(memory, element.into()), element.times(ty.width.into()));
                let (words, source) =
                    (cast("value".into(), ty.kind, wide), if ty == wide { "value" } else { "words" });
                let stores = (0..ty.width)
                    .zip("xyzw".chars())
                    .map(|(lane, letter)| format!("{store}({}, {source}.{letter});", index_of(lane)));
                let converts = (ty != wide).then(|| format!("let words: {} = {words};", wgsl_type(wide)));
                match ty.width {
                    1 => format!("{store}(index, {words});"),
                    _ => converts.into_iter().chain(stores).collect::<Vec<_>>().join("\n    "),
                }
            };
            format!("fn {name}(index: u32, value: {}) {{\n    {body}\n}}", wgsl_type(ty))
        })
    }
}
