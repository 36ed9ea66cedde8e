//! Runs NVIDIA's disassembler.

use std::io::Write;
use std::process::{Command, Output};

const SCHEDULE: u64 = 0x001f_bc00_fde0_07ef;
const NOP: u64 = 0x50b0_0000_0007_0f00;

pub fn offset_of(index: usize) -> u32 {
    (index / 3 * 32 + index % 3 * 8 + 8) as u32
}

fn index_of(offset: &str) -> Option<usize> {
    let offset = usize::from_str_radix(offset, 16).ok()?;
    Some(offset / 32 * 3 + (offset % 32 / 8).checked_sub(1)?)
}

fn run(words: &[u64]) -> Output {
    let groups =
        words.chunks(3).flat_map(|group| [&[SCHEDULE], group, &[NOP; 2]].concat().into_iter().take(4));
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&groups.flat_map(u64::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let program = std::env::var_os("NVDISASM").unwrap_or("nvdisasm".into());
    let output = Command::new(program).args(["-b", "SM53", "-novliw", "-ndf"]).arg(file.path()).output();
    output.expect("nvdisasm 12.9 is needed: use `npm test`, or put its path in NVDISASM")
}

/// The text of each word at its [`offset_of`], unless it is illegal.
pub fn disassemble(words: &[u64]) -> Vec<Option<String>> {
    let (mut legal, mut texts) = (words.to_vec(), vec![None; words.len()]);
    // An illegal word suppresses the whole listing, so take those out and ask again.
    let listing = loop {
        let output = run(&legal);
        if output.status.success() {
            break String::from_utf8(output.stdout).unwrap();
        }
        let errors = String::from_utf8(output.stderr).unwrap();
        let illegal = errors.lines().filter_map(|line| index_of(line.split_once("at address 0x")?.1.trim()));
        let replaced = illegal.filter(|&index| std::mem::replace(&mut legal[index], NOP) != NOP).count();
        assert!(replaced > 0, "nvdisasm failed: {errors}");
    };
    for (offset, text) in listing.lines().filter_map(|line| line.trim().strip_prefix("/*")?.split_once("*/"))
    {
        if let Some(index) =
            index_of(offset).filter(|&index| index < words.len() && legal[index] == words[index])
        {
            texts[index] = Some(text.trim().trim_end_matches(';').to_owned());
        }
    }
    texts
}
