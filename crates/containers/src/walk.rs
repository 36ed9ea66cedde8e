//! Takes what readers find to the caller, under its name and within the limits.

use std::ops::ControlFlow;

use shaderlift_input::{MAX_CODE_BYTES, Shader, entry};
use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::{Entry, File, Found, Item, MAX_EXPANSION, MAX_ITEMS, MAX_NESTING, MAX_UNPACKED_BYTES};

/// The most characters that are kept of one name from a file.
pub(crate) const MAX_NAME: usize = 1024;

/// Why a reader did not finish.
pub(crate) enum Stop {
    /// What it reads is damaged. Whatever lies around that goes on.
    Damage(Diagnostic),
    /// The caller has had enough, or a limit on the whole was reported.
    Ended,
}

impl From<Diagnostic> for Stop {
    fn from(damage: Diagnostic) -> Self {
        Self::Damage(damage)
    }
}

impl Entry {
    /// Shaders with what a container states of them, in the order of the pipeline.
    pub(crate) fn new(
        format: &'static str,
        isa: Option<&str>,
        shaders: &[Shader],
    ) -> Result<Self, Diagnostic> {
        let size =
            |shader: &Shader| 4 * shader.code.len().max(shader.first_part.len()).max(shader.preceding.len());
        if let Some(size) = shaders.iter().map(size).find(|&size| size > MAX_CODE_BYTES) {
            let message = format!("the shader has {size} bytes; the limit is {MAX_CODE_BYTES}");
            return Err(Diagnostic::error(Code::LimitExceeded, message));
        }
        if shaders.iter().any(|shader| shader.code.is_empty()) {
            return Err(crate::bytes::damaged("the shader has no code"));
        }
        let stages = shaders.iter().filter_map(|shader| shader.stage).collect();
        Ok(Self::of_bytes(format, stages, entry::of_program(isa, shaders)))
    }

    pub(crate) fn of_bytes(format: &'static str, stages: Vec<Stage>, bytes: Vec<u8>) -> Self {
        Entry { format, stages, program: None, variation: Vec::new(), sidecar: None, bytes }
    }
}

/// A name from a file as one line of plain text, which cannot steer a terminal or reverse what follows it.
pub(crate) fn plain_text(name: &str) -> String {
    let steers = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    name.chars().take(MAX_NAME).map(|letter| if steers(letter) { '\u{fffd}' } else { letter }).collect()
}

pub(crate) struct Walk<'a> {
    visit: &'a mut dyn FnMut(Item) -> ControlFlow<()>,
    /// The name of what is being read.
    path: String,
    /// The sidecar of the file being read, and the length of that file's name.
    sidecar: Option<(Vec<u8>, usize)>,
    nesting: usize,
    items: usize,
    /// The bytes that may be unpacked or put in entries, and how many have been.
    allowance: u64,
    spent: u64,
}

impl<'a> Walk<'a> {
    pub fn new(file_bytes: usize, visit: &'a mut dyn FnMut(Item) -> ControlFlow<()>) -> Self {
        let allowance = MAX_UNPACKED_BYTES as u64 + MAX_EXPANSION * file_bytes as u64;
        Walk { visit, path: String::new(), sidecar: None, nesting: 0, items: 0, allowance, spent: 0 }
    }

    /// The full name of something inside what is being read, or of that itself if `name` is empty.
    pub fn name_of(&self, name: &str) -> String {
        let separator = if self.path.is_empty() || name.is_empty() { "" } else { "/" };
        [&self.path, separator, &plain_text(name)].concat()
    }

    pub fn is_in_archive(&self) -> bool {
        self.nesting != 0
    }

    pub fn entry(&mut self, name: &str, mut entry: Entry) -> Result<(), Stop> {
        if let Some((sidecar, file_name)) = self.sidecar.clone() {
            self.spend(sidecar.len() as u64)?;
            entry.sidecar = Some((sidecar, self.name_of(name)[file_name..].trim_start_matches('/').into()));
        }
        self.spend(entry.bytes.len() as u64)?;
        self.report(name, Found::Entry(entry))
    }

    pub fn report(&mut self, name: &str, found: Found) -> Result<(), Stop> {
        self.expect(1)?;
        self.items += 1;
        let item = Item { name: self.name_of(name), found };
        if (self.visit)(item).is_break() { Err(Stop::Ended) } else { Ok(()) }
    }

    /// Refuses at once a list that is too long.
    pub fn expect(&mut self, items: u64) -> Result<(), Stop> {
        if items > (MAX_ITEMS - self.items) as u64 {
            return Err(self.end(format!("the file holds more than {MAX_ITEMS} shaders and files")));
        }
        Ok(())
    }

    /// Hands a sidecar over with each entry that `read` finds.
    pub fn with_sidecar<T>(&mut self, sidecar: Option<Vec<u8>>, read: impl FnOnce(&mut Self) -> T) -> T {
        let Some(sidecar) = sidecar else { return read(self) };
        let outer = self.sidecar.replace((sidecar, self.path.len()));
        let outcome = read(self);
        self.sidecar = outer;
        outcome
    }

    /// Reads a part under its own name. Its damage is reported, and does not stop the other parts.
    pub fn attempt(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let inner = self.name_of(name);
        let outer = std::mem::replace(&mut self.path, inner);
        let outcome = match read(self) {
            Err(Stop::Damage(damage)) => self.report("", Found::Damage(damage)),
            other => other,
        };
        self.path = outer;
        outcome
    }

    /// Reads a file that was unpacked from the one being read.
    pub fn inner_file(&mut self, file: File) -> Result<(), Stop> {
        if self.nesting == MAX_NESTING {
            return Err(self.end(format!("archives lie more than {MAX_NESTING} deep in one another")));
        }
        self.nesting += 1;
        let outcome = crate::read(file, self);
        self.nesting -= 1;
        outcome
    }

    /// Counts bytes before they are unpacked. A small file could otherwise ask for endless work.
    pub fn spend(&mut self, bytes: u64) -> Result<(), Stop> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.allowance {
            return Err(self.end(format!("the file unpacks to more than {} bytes in all", self.allowance)));
        }
        Ok(())
    }

    /// Counts names that are copied, each as a short string.
    pub fn spend_on_names(&mut self, count: usize) -> Result<(), Stop> {
        self.spend(256 * count as u64)
    }

    /// Lets a file that lies beside the user's count as a part of it.
    pub fn allow_for(&mut self, file_bytes: usize) {
        if !self.is_in_archive() {
            self.allowance += MAX_EXPANSION * file_bytes as u64;
        }
    }

    /// Reports a limit on the whole.
    fn end(&mut self, message: String) -> Stop {
        let limit =
            Diagnostic::error(Code::LimitExceeded, message).help("unpack it, and bring what is needed");
        let _ = (self.visit)(Item { name: self.path.clone(), found: Found::Damage(limit) });
        Stop::Ended
    }
}
