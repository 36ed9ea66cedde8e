//! Loads fixtures, and judges results with their expected outputs and with `spirv-val`.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use shaderlift::{Format, Input, Isa, Options, Translation};
use shaderlift_gpu::Gpu;

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().expect("`npm test` provides lavapipe"));

#[derive(Clone)]
pub struct Fixture {
    pub name: String,
    pub files: BTreeMap<String, Vec<u8>>,
    folder: PathBuf,
}

/// The corpus can stand in for the fixtures.
fn root(isa: Isa) -> PathBuf {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures");
    std::env::var_os("SHADERLIFT_CAPTURES").map_or(fixtures, PathBuf::from).join(isa.name())
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn captures_of(isa: Isa) -> Vec<Fixture> {
    let names = names_in(&root(isa)).into_iter().filter(|name| root(isa).join(name).is_dir());
    names.map(|name| Fixture::load_of(isa, &name)).collect()
}

pub fn with(set: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    set(&mut options);
    options
}

impl Fixture {
    pub fn load(name: &str) -> Self {
        Self::load_of(Isa::Rdna2, name)
    }

    pub fn load_of(isa: Isa, name: &str) -> Self {
        let folder = root(isa).join(name);
        let read = |name: String| Some((name.clone(), fs::read(folder.join(name)).ok()?));
        let files = names_in(&folder).into_iter().filter_map(read).collect();
        Self { name: name.into(), files, folder }
    }

    pub fn maxwell() -> Vec<Self> {
        captures_of(Isa::Maxwell)
    }

    pub fn of_every_isa() -> Vec<Self> {
        [Self::all(), Self::maxwell()].concat()
    }

    /// Those of RDNA 2.
    pub fn all() -> Vec<Self> {
        let all = captures_of(Isa::Rdna2);
        assert!(all.len() >= 40, "fixtures are missing");
        all
    }

    pub fn input(&self) -> Input<'_> {
        Input::new(&self.files["capture.json"]).with_files(&self.files)
    }

    /// Whether it uses what WebGPU lacks.
    pub fn needs_64_bits(&self) -> bool {
        ["atomic-64.", "double-"].iter().any(|prefix| self.name.starts_with(prefix))
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_slice(&self.files[file]).unwrap()
    }

    /// Runs the capture on Vulkan or on the GLASM evaluator, and compares every output that it should have.
    pub fn run(&self, options: &Options) -> Result<Translation, String> {
        let run = shaderlift::prepare(self.input(), options).map_err(|error| error.to_string())?;
        let readbacks = if options.to == Format::Glasm {
            shaderlift_glasm_eval::run(&run.job)?
        } else {
            validate(&run.translation)?;
            GPU.run(&run.job).map_err(|error| error.to_string())?
        };
        self.check_outputs(&run, &readbacks)?;
        Ok(run.translation)
    }

    /// Compares every output that the capture should have.
    pub fn check_outputs(&self, run: &shaderlift::Run, readbacks: &[Vec<u8>]) -> Result<(), String> {
        for name in self.json("compare.json").as_object().unwrap().keys() {
            let output =
                run.outputs.iter().find(|output| output.name == *name).ok_or(format!("no {name}"))?;
            self.compare(name, &output.assemble(readbacks).unwrap())?;
        }
        Ok(())
    }

    /// Applies the rule in `compare.json`.
    pub fn compare(&self, output: &str, got: &[u8]) -> Result<(), String> {
        let want = fs::read(self.folder.join(format!("expected/{output}.bin"))).unwrap();
        if got.len() != want.len() {
            return Err(format!("{output} has {} bytes, not {}", got.len(), want.len()));
        }
        let rule = &self.json("compare.json")[output];
        let [abs, rel, outliers] = ["abs", "rel", "outliers"].map(|key| rule[key].as_f64().unwrap_or(0.0));
        let is_float = rule["type"] == "f32";
        let agree = |got: [u8; 4], want: [u8; 4]| {
            let [x, y] = [got, want].map(|bytes| f64::from(f32::from_le_bytes(bytes)));
            let is_close =
                (x.is_nan() && y.is_nan()) || (y.is_finite() && (x - y).abs() <= abs + rel * y.abs());
            got == want || (is_float && is_close)
        };
        let pairs = got.as_chunks().0.iter().zip(want.as_chunks().0);
        let (values, wrong) = (pairs.len(), pairs.filter(|(got, want)| !agree(**got, **want)).count());
        match wrong as f64 <= outliers * values as f64 {
            true => Ok(()),
            false => Err(format!("{wrong} of {values} values in {output} are wrong")),
        }
    }
}

/// Passes every SPIR-V module through `spirv-val`.
pub fn validate(translation: &Translation) -> Result<(), String> {
    for module in &translation.modules {
        let mut validator = Command::new("spirv-val")
            .args(["--target-env", "vulkan1.3", "-"])
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("`npm test` puts spirv-val on PATH");
        validator.stdin.take().unwrap().write_all(&module.code.to_bytes()).unwrap();
        let output = validator.wait_with_output().unwrap();
        if !output.status.success() {
            return Err(format!("{}: {}", module.name, String::from_utf8_lossy(&output.stderr)));
        }
    }
    Ok(())
}

/// Checks every fixture before failing, so that one run shows all that is wrong.
pub fn check_each(fixtures: &[Fixture], check: impl Fn(&Fixture) -> Result<(), String>) {
    assert!(!fixtures.is_empty());
    let failure = |fixture: &Fixture| Some(format!("{}: {}", fixture.name, check(fixture).err()?));
    let failures: Vec<_> = fixtures.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
