//! The encoding of an entry: shaders taken out of a container, with all that it stated of them.
//!
//! An entry is [`MAGIC`], a version, the length of a manifest, the manifest as JSON, and then the runs
//! of bytes whose lengths the manifest gives, in its order. Numbers are little-endian and 32 bits wide.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shaderlift_ir::{Code, Diagnostic, Stage};

use crate::{ENTRY_MAGIC as MAGIC, MAX_CODE_BYTES, Shader, Source, State, Stated, dump, malformed};

const VERSION: u32 = 1;
/// One for each stage.
const MAX_SHADERS: usize = 8;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Manifest {
    Program {
        isa: Option<String>,
        shaders: Vec<Packed>,
    },
    /// The length of `capture.json`, and the name and length of each file that it names.
    Capture {
        json: usize,
        files: Vec<(String, usize)>,
    },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Packed {
    /// The bytes of the code, of its first part and of what precedes it.
    lengths: [usize; 3],
    stage: Option<Stage>,
    address: Option<u64>,
    registers: Option<BTreeMap<String, u32>>,
    has_ps5_trailer: bool,
    stated: Stated,
}

fn start(manifest: &Manifest) -> Vec<u8> {
    let json = serde_json::to_vec(manifest).expect("a manifest is plain data");
    [MAGIC, &VERSION.to_le_bytes(), &(json.len() as u32).to_le_bytes(), &json].concat()
}

/// Encodes shaders that have no memory and no work, in the order of the pipeline.
pub fn of_program(isa: Option<&str>, shaders: &[Shader]) -> Vec<u8> {
    fn runs(shader: &Shader) -> [&[u32]; 3] {
        [&shader.code, &shader.first_part, &shader.preceding]
    }
    let pack = |shader: &Shader| Packed {
        lengths: runs(shader).map(size_of_val),
        stage: shader.stage,
        address: shader.address,
        registers: shader
            .state
            .as_ref()
            .map(|state| state.iter().map(|(name, value)| (name.into(), value)).collect()),
        has_ps5_trailer: shader.has_ps5_trailer,
        stated: shader.stated.clone(),
    };
    let manifest =
        Manifest::Program { isa: isa.map(Into::into), shaders: shaders.iter().map(pack).collect() };
    let mut bytes = start(&manifest);
    for word in shaders.iter().flat_map(runs).flatten() {
        bytes.extend_from_slice(&word.to_le_bytes());
    }
    bytes
}

/// Encodes a `capture.json` with the files that it names.
pub fn of_capture(json: &[u8], files: &BTreeMap<String, Vec<u8>>) -> Vec<u8> {
    let lengths = files.iter().map(|(name, file)| (name.clone(), file.len())).collect();
    let mut bytes = start(&Manifest::Capture { json: json.len(), files: lengths });
    bytes.extend_from_slice(json);
    files.values().for_each(|file| bytes.extend_from_slice(file));
    bytes
}

fn damaged(how: impl std::fmt::Display) -> Diagnostic {
    malformed(format!("this shaderlift entry is damaged: {how}")).help("open its container again")
}

fn take<'a>(rest: &mut &'a [u8], length: usize) -> Result<&'a [u8], Diagnostic> {
    rest.split_off(..length).ok_or_else(|| damaged("it is cut short"))
}

fn take_word(rest: &mut &[u8]) -> Result<u32, Diagnostic> {
    Ok(dump::words(take(rest, 4)?)[0])
}

pub(crate) fn read(bytes: &[u8]) -> Result<Source, Diagnostic> {
    let rest = &mut &bytes[MAGIC.len()..];
    let version = take_word(rest)?;
    if version != VERSION {
        let message = format!("this entry has version {version}, and only version {VERSION} is read");
        return Err(Diagnostic::error(Code::ForeignInput, message).help("use a newer shaderlift"));
    }
    let length = take_word(rest)? as usize;
    match serde_json::from_slice(take(rest, length)?).map_err(damaged)? {
        Manifest::Program { isa, shaders } => {
            if !(1..=MAX_SHADERS).contains(&shaders.len()) {
                return Err(damaged(format_args!("it has {} shaders", shaders.len())));
            }
            let shaders = shaders.into_iter().map(|packed| unpack(packed, rest)).collect::<Result<_, _>>()?;
            Ok(Source::of_shaders(isa, shaders))
        }
        Manifest::Capture { json, files } => {
            let json = take(rest, json)?;
            if json.starts_with(MAGIC) {
                return Err(damaged("it holds another entry"));
            }
            let files = files.into_iter().map(|(name, length)| Ok((name, take(rest, length)?)));
            let files = files.collect::<Result<BTreeMap<_, _>, Diagnostic>>()?;
            let read = |name: &str| files.get(name).map(|file| file.to_vec()).ok_or("it is missing".into());
            crate::read(json, None, Some(&read))
        }
    }
}

fn unpack(packed: Packed, rest: &mut &[u8]) -> Result<Shader, Diagnostic> {
    let Packed { lengths, stage, address, registers, has_ps5_trailer, stated } = packed;
    if lengths[0] < 4 || lengths.iter().any(|&length| length > MAX_CODE_BYTES) {
        return Err(damaged(format_args!("a shader's code has 4 to {MAX_CODE_BYTES} bytes")));
    }
    let [code, first_part, preceding] = lengths.map(|length| take(rest, length).map(dump::words));
    Ok(Shader {
        code: code?,
        first_part: first_part?,
        preceding: preceding?,
        stage,
        address,
        state: registers.map(State::from_iter),
        has_ps5_trailer,
        stated,
        ..Shader::default()
    })
}
