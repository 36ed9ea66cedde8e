//! What a container states of a shader, short of a capture: facts, constants and names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shaderlift_ir::{Code, Diagnostic, Member};

use crate::maxwell::Dimension;

/// Empty for a bare dump and for a capture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Stated {
    /// Who states it, as evidence: "the DKSH file".
    pub witness: String,
    /// Values of facts by name, written as a user's would be. Each holds unless the user overrules it.
    pub facts: BTreeMap<String, String>,
    /// The constant buffer that the compiler filled, which is the same in every draw.
    pub embedded: Option<Embedded>,
    /// Words that an emulator saw in other constant buffers, such as jump tables, in order.
    pub words: Vec<(ConstantWord, u32)>,
    /// The type of the texture whose handle is in each of these words, in order.
    pub textures: Vec<(ConstantWord, TextureType)>,
    pub names: Names,
    /// What the reader had to assume, each completing "assuming that".
    pub assumptions: Vec<String>,
    /// If the code is only what a log quotes, the pieces that it is made of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<Excerpt>,
    /// The first offset that pasted text leaves out, and that the code may read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<u32>,
}

/// Words that a log quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// Where they lie in their shader, if the log says.
    pub offset: Option<u32>,
    /// How many they are.
    pub words: usize,
}

impl Stated {
    pub fn by(witness: impl Into<String>) -> Self {
        Stated { witness: witness.into(), ..Self::default() }
    }

    pub fn add_fact(&mut self, name: &str, value: &impl crate::FactValue) {
        self.facts.insert(name.into(), value.show());
    }

    /// Puts `words` and `textures` in order.
    pub fn sort(&mut self) {
        self.words.sort_by_key(|item| item.0);
        self.textures.sort_by_key(|item| item.0);
    }

    /// A warning for each of the `assumptions`.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.assumptions.iter().map(|assumption| {
            Diagnostic::warning(Code::AssumedFact, format!("assuming that {assumption}"))
                .help("translate a capture, or the shader from an emulator's cache")
        })
    }

    pub fn word(&self, place: ConstantWord) -> Option<u32> {
        match &self.embedded {
            Some(embedded) if embedded.slot == place.slot => {
                embedded.words.get(place.offset as usize / 4).copied()
            }
            _ => look_up(&self.words, place),
        }
    }

    pub fn texture(&self, handle: ConstantWord) -> Option<TextureType> {
        look_up(&self.textures, handle)
    }
}

fn look_up<T: Copy>(sorted: &[(ConstantWord, T)], place: ConstantWord) -> Option<T> {
    sorted.binary_search_by_key(&place, |item| item.0).ok().map(|index| sorted[index].1)
}

/// The word at a byte offset of the constant buffer in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ConstantWord {
    pub slot: u8,
    pub offset: u32,
}

impl ConstantWord {
    /// Stands for the slot with the texture handles, where a container does not say which that is.
    pub const HANDLE_SLOT: u8 = u8::MAX;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextureType {
    pub dimension: Dimension,
    /// Whether it is sampled by coordinates in texels, as a rectangle texture is.
    pub counts_texels: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Embedded {
    pub slot: u8,
    pub words: Vec<u32>,
}

/// The source's names. They are any text: whoever prints one makes it safe.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Names {
    pub resources: Vec<NamedResource>,
    /// By location, as the shader has them when it is translated alone.
    pub inputs: BTreeMap<u8, String>,
    /// Likewise: a pixel shader's targets, or another's varyings.
    pub outputs: BTreeMap<u8, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedResource {
    pub name: String,
    pub place: ResourcePlace,
    /// For a buffer.
    #[serde(default)]
    pub members: Vec<Member>,
}

/// Where the code finds a resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ResourcePlace {
    /// It is the constant buffer in this slot.
    ConstantBuffer(u8),
    /// Its handle or its address starts at this word of a constant buffer.
    InConstants { slot: u8, offset: u32 },
    /// Its descriptor or address is where [`Place`](shaderlift_ir::origin::Place) with these values leads.
    UserData { word: u16, offsets: Vec<i32> },
}
