//! Takes the shaders out of the files given, a few at a time, so that memory does not grow with their number.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use shaderlift::{Entry, Input, Item, Options, Severity, Sidecar};

use crate::failure::{Failure, contain, report};
use crate::files::{self, File};
use crate::progress;

/// A batch ends at either of these. It is long enough to keep every core busy.
const BATCH_SOURCES: usize = 1024;
const BATCH_BYTES: usize = 32 << 20;
/// Files up to this size are read a batch ahead, on every core.
const SMALL_FILE: u64 = (BATCH_BYTES / BATCH_SOURCES) as u64;

/// All the inputs of a call.
pub struct Sources {
    pub files: Vec<File>,
    /// What the command line asks for.
    pub options: Options,
    pub reads_sidecars: bool,
    /// The files of `--link`, with their names and their contents.
    linked: Vec<(File, String, Result<Vec<u8>, Failure>)>,
}

/// What one translation is made of: a dump, a capture, or an entry of a container.
pub struct Source<'a> {
    pub file: &'a File,
    /// Its name in that file, unless it is the file itself.
    pub entry: Option<String>,
    /// What its outputs are called.
    pub name: PathBuf,
    /// Whether the call has no other.
    pub is_alone: bool,
    /// The command line's, with what its sidecar adds.
    pub options: Options,
    bytes: Result<Vec<u8>, Failure>,
    sources: &'a Sources,
}

/// A file that has been read.
struct Loaded {
    bytes: Vec<u8>,
    sidecar: Sidecar,
    is_container: bool,
}

impl Source<'_> {
    /// How the user is told of it.
    pub fn path(&self) -> String {
        match self.entry.as_deref() {
            None | Some("") => self.file.path.display().to_string(),
            Some(entry) => format!("{}/{entry}", self.file.path.display()),
        }
    }

    fn size(&self) -> usize {
        self.bytes.as_ref().map_or(0, Vec::len)
    }

    /// Gives it to the library.
    pub fn open<T>(
        &self,
        call: impl FnOnce(Input, &Options) -> Result<T, shaderlift::Error>,
    ) -> Result<T, Failure> {
        let (bytes, name) = (self.bytes.as_ref().map_err(Failure::clone)?, self.file.full_name());
        let linked = self.sources.linked.iter().map(|(file, name, bytes)| {
            let bytes = bytes.as_ref().map_err(|failure| failure.clone().about(&file.path))?;
            Ok(Input::new(bytes).named(name).with_files(file))
        });
        let linked = linked.collect::<Result<Vec<_>, Failure>>()?;
        let input = Input::new(bytes).linked_with(&linked);
        let input = if self.entry.is_some() { input } else { input.named(&name).with_files(self.file) };
        contain(|| Ok(call(input, &self.options)?))
    }
}

impl Sources {
    pub fn find(paths: &[PathBuf], linked: &[PathBuf], options: Options, reads_sidecars: bool) -> Self {
        let read = |file: File| {
            let (name, bytes) = (file.full_name(), file.contents());
            (file, name, bytes)
        };
        let linked = files::find(linked).into_iter().map(read).collect();
        Self { files: files::find(paths), options, reads_sidecars, linked }
    }

    /// Every file that the call names.
    pub fn inputs(&self) -> impl Iterator<Item = &File> {
        self.files.iter().chain(self.linked.iter().map(|(file, ..)| file))
    }

    /// Does `work` on each source in turn, reporting failures as they come. Returns whether there were none.
    pub fn for_each<'a>(&'a self, mut work: impl FnMut(&Source<'a>) -> Result<(), Failure>) -> bool {
        self.in_parallel(|_| Ok(()), |source, _| work(source))
    }

    /// The same, after `prepare` has been done for a few sources at once.
    pub fn in_parallel<'a, T: Send>(
        &'a self,
        prepare: impl Fn(&Source) -> Result<T, Failure> + Sync,
        mut work: impl FnMut(&Source<'a>, Result<T, Failure>) -> Result<(), Failure>,
    ) -> bool {
        let mut all_done = true;
        self.in_batches(|batch| {
            let prepared = map_largest_first(batch, |_, source| prepare(source));
            for (source, prepared) in batch.iter().zip(prepared) {
                if let Err(Failure(diagnostics)) = contain(|| work(source, prepared)) {
                    report(&source.path(), &diagnostics);
                    all_done = false;
                }
            }
        });
        all_done
    }

    /// Shows `visit` every source, in order.
    pub fn in_batches<'a>(&'a self, mut visit: impl FnMut(&[Source<'a>])) {
        let (mut batch, mut bytes, mut done) = (Vec::new(), 0, 0);
        let load_if_small = |file: &File| file.is_within(SMALL_FILE).then(|| self.load(file));
        let ahead = self
            .files
            .chunks(BATCH_SOURCES)
            .flat_map(|files| files.par_iter().map(load_if_small).collect::<Vec<_>>());
        for (index, (file, loaded)) in self.files.iter().zip(ahead).enumerate() {
            self.expand(file, loaded.unwrap_or_else(|| self.load(file)), &mut |source| {
                bytes += source.size();
                batch.push(source);
                if batch.len() == BATCH_SOURCES || bytes > BATCH_BYTES {
                    progress::show(index.saturating_sub(batch.len()), self.files.len(), done);
                    visit(&batch);
                    (done, bytes) = (done + batch.len(), 0);
                    batch.clear();
                }
            });
        }
        if done + batch.len() == 0 {
            let failure = Failure::new("foreign-input", "it holds no shader");
            batch.extend(self.files.first().map(|file| self.whole(file, Err(failure), self.options.clone())));
        }
        if batch.len() > 1 {
            progress::show(self.files.len().saturating_sub(batch.len()), self.files.len(), done);
        }
        visit(&batch);
        progress::finish();
    }

    fn whole<'a>(&'a self, file: &'a File, bytes: Result<Vec<u8>, Failure>, options: Options) -> Source<'a> {
        let is_alone = self.files.len() == 1;
        Source { file, entry: None, name: file.name.clone(), is_alone, options, bytes, sources: self }
    }

    /// Gives the file itself, or a container's entries.
    fn expand<'a>(
        &'a self,
        file: &'a File,
        loaded: Result<Loaded, Failure>,
        give: &mut dyn FnMut(Source<'a>),
    ) {
        let outcome = contain(|| {
            let Loaded { bytes, sidecar, is_container } = loaded?;
            let is_expanded = is_container && {
                let name = file.full_name();
                self.expand_container(file, Input::new(&bytes).named(&name).with_files(file), &sidecar, give)
            };
            if !is_expanded {
                give(self.whole(file, Ok(bytes), sidecar.apply(None, &self.options)));
            }
            Ok(())
        });
        if let Err(failure) = outcome {
            give(self.whole(file, Err(failure), self.options.clone()));
        }
    }

    fn load(&self, file: &File) -> Result<Loaded, Failure> {
        contain(|| {
            let bytes = file.contents()?;
            let sidecar = if self.reads_sidecars { file.sidecar()? } else { Sidecar::default() };
            let is_container = Input::new(&bytes).named(&file.full_name()).with_files(file).is_container();
            Ok(Loaded { bytes, sidecar, is_container })
        })
    }

    /// Returns false if it has nothing to give. Translating the file itself then says why.
    fn expand_container<'a>(
        &'a self,
        file: &'a File,
        input: Input,
        sidecar: &Sidecar,
        give: &mut dyn FnMut(Source<'a>),
    ) -> bool {
        let wanted = self.options.entry.as_ref().map(|wanted| index_of(input, wanted));
        let mut options = self.options.clone();
        options.entry = None;
        // One source is held back, since an only one is named after the file.
        let (mut held, mut has_several) = (None, false);
        let mut hold = |source: Source<'a>| {
            if let Some(earlier) = held.replace(source) {
                has_several = true;
                give(Source { is_alone: false, ..earlier });
            }
        };
        let (mut entries, mut damaged, mut leader) = (0, Vec::new(), None);
        shaderlift::open_each(input, |item| {
            match item {
                Item::Entry(entry) => {
                    if wanted.is_none_or(|index| index == Some(entries)) {
                        hold(self.entry(file, entry, sidecar, &options));
                    }
                    entries += 1;
                }
                Item::Damaged(damage) if wanted.is_none() => damaged.push(damage),
                Item::Skipped(skipped) if skipped.name.is_empty() => {
                    leader = Some(skipped).filter(|skipped| skipped.diagnostic.severity == Severity::Note);
                }
                Item::Skipped(mut skipped) if skipped.diagnostic.severity != Severity::Note => {
                    (skipped.diagnostic.severity, skipped.diagnostic.help) = (Severity::Note, None);
                    report(&format!("{}/{}", file.path.display(), skipped.name), &[skipped.diagnostic]);
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        // Damage comes last, as in the package's and the page's reports.
        for damage in damaged {
            let failed = self.whole(file, Err(Failure(vec![damage.diagnostic])), options.clone());
            hold(Source { entry: Some(damage.name), ..failed });
        }
        match (held, leader) {
            (Some(last), _) if has_several => give(Source { is_alone: false, ..last }),
            (Some(only), _) => give(Source { name: file.name.clone(), ..only }),
            (None, Some(_)) if file.was_found => {}
            (None, Some(shaderlift::Omission { part_of: Some(leader), .. })) => {
                let path = file.path.with_file_name(&leader);
                let is_named_too = self.files.iter().any(|other| other.path == path);
                let Ok(bytes) = shaderlift::Files::read(file, &leader) else { return false };
                let input = Input::new(&bytes).named(&leader).with_files(file);
                return is_named_too || self.expand_container(file, input, sidecar, give);
            }
            (None, _) => return false,
        }
        true
    }

    fn entry<'a>(&'a self, file: &'a File, entry: Entry, sidecar: &Sidecar, options: &Options) -> Source<'a> {
        let (mut options, mut bytes) = (sidecar.apply(Some(&entry.name), options), Ok(entry.bytes));
        if let Some(packed) = entry.sidecar.filter(|_| self.reads_sidecars) {
            match Sidecar::parse(&packed.bytes) {
                Ok(sidecar) => options = sidecar.apply(Some(&packed.entry), &options),
                Err(error) => bytes = Err(error.into()),
            }
        }
        let name = match shaderlift::description::output_stem(&entry.path, &entry.format) {
            "" => file.name.clone(),
            stem => file.name.join(Path::new(stem)),
        };
        Source { name, entry: Some(entry.name), ..self.whole(file, bytes, options) }
    }
}

/// Works on every core. A long shader that came last would leave the others idle.
pub fn map_largest_first<T: Send>(batch: &[Source], work: impl Fn(usize, &Source) -> T + Sync) -> Vec<T> {
    let mut order: Vec<_> = batch.iter().enumerate().collect();
    order.sort_by_key(|(_, source)| Reverse(source.size()));
    let mut results: Vec<_> =
        order.into_iter().par_bridge().map(|(index, source)| (index, work(index, source))).collect();
    results.sort_by_cached_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The index of the entry that has this name, or else this index.
fn index_of(input: Input, wanted: &str) -> Option<usize> {
    let (mut count, mut named) = (0, None);
    shaderlift::open_each(input, |item| {
        if let Item::Entry(entry) = item {
            if entry.name == wanted {
                named = Some(count);
                return ControlFlow::Break(());
            }
            count += 1;
        }
        ControlFlow::Continue(())
    });
    named.or(wanted.parse().ok())
}
