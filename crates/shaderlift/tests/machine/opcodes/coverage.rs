//! Keeps the coverage table of `docs/rdna2.md` true. `BLESS=1` rewrites it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use shaderlift_amd::isa::{Encoding, Opcode};

use super::translation::{REFUSED, is_refused};
use super::{accesses, execution};

const START: &str = "<!-- Generated from the opcode table by `BLESS=1 npm test -- rust`. -->\n";
const END: &str = "<!-- End of the generated part. -->\n";

/// The mnemonics in the disassembly of the fixtures, which other tests run.
fn in_fixtures(root: &Path) -> BTreeSet<String> {
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let listings = entries(&root.join("tests/fixtures/rdna2"))
        .filter(|path| path.is_dir())
        .flat_map(|capture| entries(&capture));
    let mut names = BTreeSet::new();
    for listing in listings.filter(|path| path.extension().is_some_and(|extension| extension == "s")) {
        let text = fs::read_to_string(listing).unwrap();
        let mnemonics = text.lines().filter_map(|line| line.split_whitespace().next());
        names.extend(mnemonics.map(|name| name.trim_end_matches("_e32").trim_end_matches("_e64").to_owned()));
    }
    names
}

fn table(root: &Path) -> String {
    let fixtures = in_fixtures(root);
    let computed: BTreeSet<_> = execution::executed_cases().into_iter().map(|case| case.opcode).collect();
    let is_executed = |opcode: Opcode| {
        computed.contains(&opcode) || accesses::is_executed(opcode) || fixtures.contains(opcode.name())
    };
    let row = |name: &str, opcodes: &[Opcode]| {
        let count = |test: &dyn Fn(Opcode) -> bool| opcodes.iter().filter(|&&opcode| test(opcode)).count();
        let (refused, executed) =
            (count(&is_refused), count(&|opcode| !is_refused(opcode) && is_executed(opcode)));
        format!("| {name} | {} | {} | {executed} | {refused} |\n", opcodes.len(), opcodes.len() - refused)
    };
    let encoding = |opcode: &Opcode| -> Encoding { opcode.info().encoding };
    let mut opcodes = Opcode::ALL.to_vec();
    opcodes.sort_by_key(|opcode| encoding(opcode) as u8);

    let mut text =
        "\n| Encoding | Decoded | Translated | Executed | Refused |\n|---|--:|--:|--:|--:|\n".to_owned();
    for group in opcodes.chunk_by(|x, y| encoding(x) == encoding(y)) {
        text += &row(&format!("{:?}", encoding(&group[0])).to_uppercase(), group);
    }
    text += &row("All", &opcodes);
    text += "\n| Refused | Why |\n|---|---|\n";
    for (reason, opcodes) in REFUSED {
        let names: Vec<_> = opcodes.iter().map(|opcode| format!("`{}`", opcode.name())).collect();
        text += &format!("| {} | {reason} |\n", names.join(", "));
    }
    text + "\n"
}

#[test]
fn the_coverage_table_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let path = root.join("docs/rdna2.md");
    let page = fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(START).unwrap();
    let (written, after) = rest.split_once(END).unwrap();
    let table = table(&root);
    if std::env::var_os("BLESS").is_some() {
        fs::write(path, [before, START, &table, END, after].concat()).unwrap();
    } else {
        assert_eq!(written, table, "run this test with BLESS=1");
    }
}
