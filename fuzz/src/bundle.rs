//! Several named files in one input. Each starts with [`MARK`], its name and a line feed.

use std::io::BufRead;
use std::ops::Range;

use shaderlift::{Files, Input};

const MARK: &[u8] = b"<FILE>";

pub struct Bundle<'a> {
    data: &'a [u8],
    /// Each name, and where its contents lie. Data with no mark is one file without a name.
    pub files: Vec<(&'a str, Range<usize>)>,
}

impl<'a> Bundle<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        let starts: Vec<usize> = marks(data).collect();
        let ends = starts.iter().skip(1).copied().chain([data.len()]);
        let file = |(mark, end): (&usize, usize)| {
            let start = mark + MARK.len();
            let length = data[start..end].iter().position(|&byte| byte == b'\n')?;
            Some((str::from_utf8(&data[start..][..length]).ok()?, start + length + 1..end))
        };
        let mut files: Vec<_> = starts.iter().zip(ends).filter_map(file).collect();
        if files.is_empty() {
            files.push(("", 0..data.len()));
        }
        Self { data, files }
    }

    pub fn bytes(&self, index: usize) -> &'a [u8] {
        &self.data[self.files[index].1.clone()]
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.files.iter().position(|file| file.0 == name)
    }

    /// One file, with the others beside it.
    pub fn input(&self, index: usize) -> Input<'_> {
        let input = Input::new(self.bytes(index)).with_files(self);
        match self.files[index].0 {
            "" => input,
            name => input.named(name),
        }
    }
}

/// Where each mark starts.
fn marks(data: &[u8]) -> impl Iterator<Item = usize> {
    let mut rest = data;
    let candidates = std::iter::from_fn(move || {
        (rest.skip_until(MARK[0]).ok()? != 0).then(|| data.len() - rest.len() - 1)
    });
    candidates.filter(|&start| data[start..].starts_with(MARK))
}

impl Files for Bundle<'_> {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        self.find(name).map(|index| self.bytes(index).to_vec()).ok_or_else(|| "it is missing".into())
    }
}
