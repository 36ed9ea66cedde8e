//! Damaged inputs give a result or a diagnostic, and never a panic.
//!
//! `DAMAGE_ROUNDS` sets how many mutants of each input are tried.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use serde_json::Value;
use shaderlift::{Format, Input, Severity, Stage};

use crate::fixture::{Fixture, check_each, validate, with};

/// Larger shaders take long in a debug build, and reach no other code.
const LARGEST_CODE: usize = 2048;

fn rounds() -> u64 {
    std::env::var("DAMAGE_ROUNDS").map_or(8, |rounds| rounds.parse().unwrap())
}

fn code_files(fixture: &Fixture) -> Vec<String> {
    let capture = fixture.json("capture.json");
    capture["shaders"]
        .as_array()
        .unwrap()
        .iter()
        .map(|shader| shader["code"].as_str().unwrap().into())
        .collect()
}

/// Tries `mutate` with each seed on each small fixture.
fn survive(mutate: impl Fn(&mut Fixture, &mut Rng) -> Option<String>) {
    let mut fixtures = Fixture::of_every_isa();
    fixtures
        .retain(|fixture| code_files(fixture).iter().all(|file| fixture.files[file].len() <= LARGEST_CODE));
    check_each(&fixtures, |fixture| {
        (0..rounds()).try_for_each(|seed| {
            let mut mutant = fixture.clone();
            let random = &mut Rng::with_seed(seed << 32 | fixture.files["capture.json"].len() as u64);
            let input = match mutate(&mut mutant, random) {
                Some(dump) => Input::new(&mutant.files[&dump]),
                None => mutant.input(),
            };
            let format = [Format::Spv, Format::Wgsl][seed as usize % 2];
            let outcome = catch_unwind(AssertUnwindSafe(|| answer(input, format)));
            outcome
                .unwrap_or(Err("panicked".into()))
                .map_err(|problem| format!("{}: {problem}", keep(&mutant, random.get_seed())))
        })
    });
}

/// Leaves a mutant on disk for the command line to open, and says where.
fn keep(mutant: &Fixture, tag: u64) -> String {
    let folder = format!("{}/{}-{tag:x}", env!("CARGO_TARGET_TMPDIR"), mutant.name);
    std::fs::create_dir_all(&folder).unwrap();
    for (name, bytes) in &mutant.files {
        std::fs::write(format!("{folder}/{name}"), bytes).unwrap();
    }
    folder
}

fn answer(input: Input, format: Format) -> Result<(), String> {
    let options = with(|options| options.to = format);
    _ = shaderlift::disassemble(input, &options);
    match shaderlift::prepare(input, &options) {
        Ok(run) => {
            run.job.check().map_err(|error| error.to_string())?;
            if format == Format::Spv { validate(&run.translation) } else { Ok(()) }
        }
        Err(error) => {
            let has_cause = error.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
            let is_internal = error.diagnostics.iter().any(|diagnostic| diagnostic.code == "internal");
            if has_cause && !is_internal { Ok(()) } else { Err(error.to_string()) }
        }
    }
}

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    let words = bytes.len() / 4;
    if words == 0 || random.u8(..5) == 0 {
        return bytes.truncate(random.usize(..=bytes.len()));
    }
    for _ in 0..random.u8(1..4) {
        // Dumps end in padding, so the start is hit more often.
        let limit = random.usize(1..=words);
        let [to, from] = [(); 2].map(|()| random.usize(..limit) * 4);
        match random.u8(..4) {
            0 => bytes.copy_within(from..from + 4, to),
            1 => random.fill(&mut bytes[to..to + 4]),
            _ => bytes[to + random.usize(..4)] ^= 1 << random.u8(..8),
        }
    }
}

fn damage_one_of(fixture: &mut Fixture, files: Vec<String>, random: &mut Rng) -> String {
    let file = random.choice(files).unwrap();
    damage(fixture.files.get_mut(&file).unwrap(), random);
    file
}

#[test]
fn damaged_dumps() {
    survive(|fixture, random| Some(damage_one_of(fixture, code_files(fixture), random)));
}

#[test]
fn captures_with_damaged_code_or_descriptors() {
    survive(|fixture, random| {
        let tables =
            ["descriptors.bin", "vertex-buffers.bin", "arguments.bin", "capture.json"].map(String::from);
        let tables = tables.into_iter().filter(|file| fixture.files.contains_key(file));
        let files = tables.chain(code_files(fixture)).collect();
        damage_one_of(fixture, files, random);
        None
    });
}

#[test]
fn captures_with_wild_numbers() {
    survive(|fixture, random| {
        let mut capture = fixture.json("capture.json");
        let mut pending = vec![&mut capture];
        while let Some(value) = pending.pop() {
            let wild = [0, 1, 3, 1 << 16, 1 << 31, u32::MAX.into(), random.u32(..).into(), u64::MAX]
                [random.usize(..8)];
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values_mut()),
                _ if random.u8(..16) != 0 => {}
                Value::Number(number) => *number = wild.into(),
                Value::String(text) if text.starts_with("0x") => *text = format!("{wild:#x}"),
                _ => {}
            }
        }
        fixture.files.insert("capture.json".into(), capture.to_string().into());
        None
    });
}

#[test]
fn interpolation_outside_a_pixel_shader_is_refused() {
    // v_interp_mov_f32 v1, p0, attr0.x; buffer_store_dword v1, off, s[0:3], 0; s_endpgm
    let dump = b"c8060002 e0700000 80000100 bf810000";
    for stage in [Stage::Compute, Stage::Vertex] {
        let error = shaderlift::translate(Input::new(dump), &with(|it| it.stage = Some(stage))).unwrap_err();
        let found = &error.diagnostics[0];
        assert_eq!((&*found.code, found.offset), ("unsupported-instruction", Some(0)), "{error}");
    }
}

#[test]
fn what_is_no_shader_is_called_so() {
    let spirv = [0x0723_0203_u32, 0x1_0000, 0, 1, 0].map(u32::to_le_bytes).concat();
    let inputs: [&[u8]; 6] =
        [b"", b"\x01\x02", b"just some text, not a shader\n", b"{}", b"\x89PNG\r\n\x1a\n", &spirv];
    for bytes in inputs {
        let error = shaderlift::translate(Input::new(bytes), &with(|_| {})).unwrap_err();
        assert!(["malformed-input", "foreign-input"].contains(&&*error.diagnostics[0].code), "{error}");
    }
}
