//! The places where a capture can run.

#[path = "../../../../../tests/support/browser.rs"]
mod browser;

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use shaderlift::job::Job;
use shaderlift::{Files, Format, Input, Run};
use shaderlift_amd::isa::Chip;
use shaderlift_gpu::Gpu;

use super::{Capture, validate, words};
use browser::Browser;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().expect("`npm test` provides lavapipe"));
static BROWSER: LazyLock<Mutex<Browser>> = LazyLock::new(|| Mutex::new(Browser::open()));

pub type Outputs = BTreeMap<String, Vec<u32>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Interpreter,
    Vulkan,
    Chromium,
}

impl Runner {
    pub const ALL: [Self; 3] = [Self::Interpreter, Self::Vulkan, Self::Chromium];

    pub fn run(self, capture: &Capture) -> Result<Outputs, String> {
        let mut options = capture.options.clone();
        match self {
            Self::Interpreter => return interpret(capture).map_err(|error| error.to_string()),
            Self::Vulkan => options.to = Format::Spv,
            Self::Chromium => options.to = Format::Wgsl,
        }
        let run = capture.with_input(|input| shaderlift::prepare(input, &options));
        self.execute(&run.map_err(|error| error.to_string())?)
    }

    /// Runs shaders that come without their capture on Vulkan, bound to its state.
    pub fn run_within(shaders: Input, capture: &Capture) -> Result<Outputs, String> {
        let run = capture.with_input(|input| shaderlift::prepare_within(shaders, input, &capture.options));
        Self::Vulkan.execute(&run.map_err(|error| error.to_string())?)
    }

    /// Runs a job on Vulkan or in Chromium.
    pub fn execute(self, run: &Run) -> Result<Outputs, String> {
        let readbacks = if self == Self::Vulkan {
            run.translation.modules.iter().try_for_each(|module| validate(&module.code.to_bytes()))?;
            GPU.run(&run.job).map_err(|error| error.to_string())?
        } else {
            BROWSER.lock().unwrap_or_else(PoisonError::into_inner).run(&run.job)?
        };
        let outputs = run.outputs.iter();
        Ok(outputs
            .map(|output| (output.name.clone(), words(&output.assemble(&readbacks).unwrap())))
            .collect())
    }
}

fn interpret(capture: &Capture) -> Result<Outputs, shaderlift_ir::Diagnostic> {
    let read = |name: &str| capture.files.read(name);
    let source = shaderlift_input::read(capture.json.to_string().as_bytes(), None, Some(&read))?;
    let chip = capture.options.chip.and_then(|chip| Chip::from_name(chip.name()));
    let outcome = shaderlift_sim::run(&source, shaderlift_sim::Settings { chip, ..Default::default() })?;
    Ok(outcome.outputs.into_iter().map(|output| (output.name, words(&output.bytes))).collect())
}
