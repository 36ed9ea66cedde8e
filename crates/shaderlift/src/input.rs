//! The bytes to translate, and the files beside them.

use std::collections::BTreeMap;

use shaderlift_input::container::{self, Container, RYUJINX_PARTS};

/// A bare dump, a `capture.json`, a container or one of its entries. The content decides which.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) file_name: Option<&'a str>,
    pub(crate) files: Option<&'a dyn Files>,
    pub(crate) linked: &'a [Input<'a>],
}

impl<'a> Input<'a> {
    /// An input with nothing but its bytes.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, file_name: None, files: None, linked: &[] }
    }

    /// Adds the file's name, in which emulators record the stage.
    #[must_use]
    pub fn named(self, file_name: &'a str) -> Self {
        Self { file_name: Some(file_name), ..self }
    }

    /// Adds the files beside it: those that a capture names, or the rest of a cache.
    #[must_use]
    pub fn with_files(self, files: &'a dyn Files) -> Self {
        Self { files: Some(files), ..self }
    }

    /// Adds shaders to translate together with this one, in any order: the vertex or the pixel shader
    /// at its other end, its fetch shader, or its other half.
    ///
    /// Options hold for them all, but [`Options::stage`](crate::Options::stage) for this input only. A fact
    /// with a name such as `fragment.wave` holds for the shader of that stage.
    #[must_use]
    pub fn linked_with(self, others: &'a [Input<'a>]) -> Self {
        Self { linked: others, ..self }
    }

    /// Whether it is a container, a cache or an archive, or a part of one, and so may hold many shaders.
    pub fn is_container(&self) -> bool {
        let name = container::split_path(self.file_name.unwrap_or("")).1.to_ascii_lowercase();
        RYUJINX_PARTS.contains(&&*name) || Container::of(self.bytes).is_some() || self.leader().is_some()
    }

    /// Whether it is a SPIR-V module, in binary or as text.
    pub(crate) fn is_spirv(&self) -> bool {
        shaderlift_input::is_spirv(self.bytes)
    }

    /// The name and the bytes of the file beside it that it is a part of.
    pub(crate) fn leader(&self) -> Option<(String, Vec<u8>)> {
        let files = self.files?;
        container::leader(self.bytes, self.file_name, Some(&|name| files.read(name)))
    }
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Input({:?}, {} bytes)", self.file_name, self.bytes.len())
    }
}

/// The files beside a capture. The library itself does no I/O.
pub trait Files {
    /// Reads the file that the capture calls `name`.
    ///
    /// # Errors
    ///
    /// Returns the reason, as it should be shown to the user.
    fn read(&self, name: &str) -> Result<Vec<u8>, String>;
}

impl Files for BTreeMap<String, Vec<u8>> {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        self.get(name).cloned().ok_or_else(|| "it is not among the files given".into())
    }
}
