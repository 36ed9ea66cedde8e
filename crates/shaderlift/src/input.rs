//! The bytes to translate, and the files beside them.

use std::collections::BTreeMap;

/// A bare dump, or a `capture.json`. The content decides which.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) file_name: Option<&'a str>,
    pub(crate) files: Option<&'a dyn Files>,
}

impl<'a> Input<'a> {
    /// An input with nothing but its bytes.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, file_name: None, files: None }
    }

    /// Adds the file's name, in which emulators record the stage.
    #[must_use]
    pub fn named(self, file_name: &'a str) -> Self {
        Self { file_name: Some(file_name), ..self }
    }

    /// Adds the files that a capture refers to.
    #[must_use]
    pub fn with_files(self, files: &'a dyn Files) -> Self {
        Self { files: Some(files), ..self }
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
