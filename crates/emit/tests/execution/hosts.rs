//! The oracles: spirv-val, a Vulkan driver, Chromium and the GLASM evaluator.

#[path = "../../../../tests/support/browser.rs"]
mod browser;

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

use shaderlift_emit::ENTRY_POINT;
use shaderlift_gpu::Gpu;
use shaderlift_ir::Capabilities;
use shaderlift_job::{Code, Job, Module};

use crate::draft::Draft;
use browser::Browser;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Vulkan,
    Chromium,
    Glasm,
}

pub const HOSTS: [Host; 3] = [Host::Vulkan, Host::Chromium, Host::Glasm];

impl Host {
    pub fn capabilities(self) -> &'static Capabilities {
        match self {
            Self::Vulkan => &Capabilities::VULKAN,
            Self::Chromium => &Capabilities::WEBGPU,
            Self::Glasm => &Capabilities::OPENGL,
        }
    }

    /// Emits a module, and validates it.
    pub fn spirv(self, draft: &Draft) -> Vec<u32> {
        let words = shaderlift_emit::spirv(&draft.program, &draft.tree, self.capabilities()).unwrap();
        let environment = if self == Self::Vulkan { "vulkan1.3" } else { "vulkan1.1" };
        tool("spirv-val", &["--target-env", environment, "-"], &to_bytes(&words));
        words
    }

    pub fn module(self, draft: &Draft) -> Module {
        let code = match self {
            Self::Vulkan => Code::Spirv(self.spirv(draft)),
            Self::Chromium => Code::Text(shaderlift_emit::wgsl(&self.spirv(draft)).unwrap()),
            Self::Glasm => Code::Text(shaderlift_emit::glasm(&draft.program, &draft.tree).unwrap()),
        };
        let subgroup_size = draft.program.interface.subgroup_size;
        Module { label: "test".into(), code, entry_point: ENTRY_POINT.into(), subgroup_size }
    }

    /// Gives the words of each readback.
    pub fn run(self, job: &Job) -> Vec<Vec<u32>> {
        static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());
        static BROWSER: LazyLock<Mutex<Browser>> = LazyLock::new(|| Mutex::new(Browser::open()));
        let readbacks = match self {
            Self::Vulkan => GPU.run(job).map_err(|error| error.to_string()),
            Self::Chromium => BROWSER.lock().unwrap_or_else(PoisonError::into_inner).run(job),
            Self::Glasm => shaderlift_glasm_eval::run(job),
        };
        let readbacks = readbacks.unwrap_or_else(|error| panic!("{self:?} did not run the job: {error}"));
        readbacks.iter().map(|bytes| to_words(bytes)).collect()
    }
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// Runs one of SPIRV-Tools, which must succeed, and gives its output.
pub fn tool(name: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let mut command = Command::new(name);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("no {name} ({error}); use `npm test`"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn assembly(words: &[u32]) -> String {
    shaderlift_spirv::disassemble(&shaderlift_spirv::Module::from_words(words).unwrap()).0
}
