//! The small functions that a module needs where the hardware's rule is not the language's.
//!
//! Each is written once, in a plain WGSL that [`transliterate`] turns into GLSL.

mod atomics;
mod memory;
mod transliterate;

use rustc_hash::FxHashSet;

pub(crate) use memory::Memory;

use crate::Dialect;
use crate::operation::{Kind, Ty};

const LIBRARY: &str = include_str!("library.wgsl");

/// What the functions that access a resource name their parameters and locals.
pub(crate) const LOCALS: [&str; 10] =
    ["index", "value", "second", "old", "found", "result", "coord", "words", "next", "extent"];

/// Each function of the library: its name, and its text with its comment.
fn library() -> impl Iterator<Item = (&'static str, &'static str)> {
    LIBRARY.split("\n\n").filter_map(|text| {
        let signature = text.lines().find_map(|line| line.strip_prefix("fn "))?;
        Some((signature.split_once('(')?.0, text))
    })
}

pub(crate) fn is_in_library(name: &str) -> bool {
    library().any(|(known, _)| known == name)
}

pub(crate) fn wgsl_type(ty: impl Into<Ty>) -> String {
    let Ty { kind, width } = ty.into();
    let (scalar, letter) = match kind {
        Kind::Bool => ("bool", "<bool>"),
        Kind::Float => ("f32", "f"),
        Kind::Int => ("i32", "i"),
        Kind::Double => ("f64", ""),
        Kind::Pair => ("vec2u", ""),
        _ => ("u32", "u"),
    };
    if width == 1 { scalar.into() } else { format!("vec{width}{letter}") }
}

pub(crate) fn glsl_type(ty: impl Into<Ty>) -> String {
    transliterate::word(&wgsl_type(ty).replace("<bool>", "b")).into()
}

/// The functions that one module calls, each after those that it calls.
pub(crate) struct Helpers {
    dialect: Dialect,
    names: FxHashSet<String>,
    pub texts: Vec<String>,
}

impl Helpers {
    pub fn new(dialect: Dialect) -> Self {
        Helpers { dialect, names: FxHashSet::default(), texts: Vec::new() }
    }

    /// Gives the name back. `write` gives the function's text, the first time.
    pub fn define(&mut self, name: String, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        if self.names.insert(name.clone()) {
            let text = write(self, &name);
            for (callee, _) in library().filter(|(callee, _)| calls(&text, callee)) {
                self.library(callee);
            }
            let text = text.trim_end();
            self.texts.push(if self.dialect == Dialect::Wgsl {
                text.into()
            } else {
                transliterate::to_glsl(text)
            });
        }
        name
    }

    pub fn library(&mut self, name: &str) -> String {
        self.define(name.into(), |_, name| {
            library().find(|(known, _)| *known == name).expect("the library has what is called").1.into()
        })
    }

    /// A function of the library, applied to each component of vectors.
    pub fn on_vectors(&mut self, name: &str, result: Ty, operands: &[Ty]) -> String {
        // GLSL has overloads.
        let suffix = result.width.to_string();
        let shown = if self.dialect == Dialect::Wgsl { format!("{name}{suffix}") } else { name.into() };
        self.define(format!("{name}{suffix}"), |_, _| {
            let names = &["a", "b", "c"][..operands.len()];
            let parameters: Vec<String> =
                names.iter().zip(operands).map(|(name, &ty)| format!("{name}: {}", wgsl_type(ty))).collect();
            let call = |lane: char| {
                format!(
                    "{name}({})",
                    names.iter().map(|name| format!("{name}.{lane}")).collect::<Vec<_>>().join(", ")
                )
            };
            let (calls, ty) =
                ("xyzw".chars().take(result.width.into()).map(call).collect::<Vec<_>>(), wgsl_type(result));
            format!(
                "fn {shown}({}) -> {ty} {{\n    return {ty}({});\n}}",
                parameters.join(", "),
                calls.join(", ")
            )
        });
        shown
    }

    /// Whether the operand is true anywhere in the workgroup. The variable `vote` is clear between calls.
    pub fn group_any(&mut self) -> String {
        let body = match self.dialect {
            Dialect::Wgsl => {
                "if (wish) { atomicStore(&vote, 1u); }
    let votes: u32 = workgroupUniformLoad(&vote);
    atomicStore(&vote, 0u);
    workgroupBarrier();"
            }
            _ => {
                "if (wish) { atomicOr(vote, 1u); }
    barrier();
    let votes: u32 = vote;
    barrier();
    atomicAnd(vote, 0u);
    barrier();"
            }
        };
        self.define("vote_any".into(), |_, name| {
            format!("// Whether any invocation wishes it.\nfn {name}(wish: bool) -> bool {{\n    {body}\n    return votes != 0u;\n}}")
        })
    }

    /// A texel of a 2D texture's first level, or zeros outside it.
    pub fn fetch(&mut self, texture: &str, ty: Ty) -> String {
        let [size, load] = if self.dialect == Dialect::Wgsl {
            ["textureDimensions", "textureLoad"]
        } else {
            ["textureSize", "texelFetch"]
        };
        let ty = wgsl_type(ty);
        self.define(format!("fetch_{texture}"), |_, name| {
            format!(
                "// Zeros outside the texture.
fn {name}(coord: vec2i) -> {ty} {{
    let extent: vec2i = vec2i({size}({texture}, 0));
    if (min(coord.x, coord.y) < 0 || coord.x >= extent.x || coord.y >= extent.y) {{ return {ty}(0); }}
    return {load}({texture}, coord, 0);
}}"
            )
        })
    }
}

fn calls(text: &str, callee: &str) -> bool {
    text.match_indices(callee).any(|(at, _)| {
        text[at + callee.len()..].starts_with('(') && !text[..at].ends_with(transliterate::is_in_word)
    })
}
