//! Errors, and reports of what was assumed or approximated.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::{NO_OFFSET, Stage};

macro_rules! codes {
    ($($(#[$doc:meta])* $code:ident = $name:literal,)*) => {
        /// The kind of a diagnostic. Its name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Code { $($(#[$doc])* $code,)* }

        impl Code {
            pub const fn name(self) -> &'static str {
                match self { $(Code::$code => $name,)* }
            }
        }
    };
}

codes! {
    /// The input is empty, cut short or damaged.
    MalformedInput = "malformed-input",
    /// The input is not something that shaderlift reads.
    ForeignInput = "foreign-input",
    /// The call needs a Cargo feature that this build lacks.
    FeatureMissing = "feature-missing",
    /// The input holds only a part of a shader.
    PartialShader = "partial-shader",
    /// An option's value cannot apply to this input.
    InvalidOption = "invalid-option",
    /// A stated limit on size or nesting is exceeded.
    LimitExceeded = "limit-exceeded",
    /// The bytes encode no instruction.
    InvalidInstruction = "invalid-instruction",
    /// The instruction is valid, but is not translated.
    UnsupportedInstruction = "unsupported-instruction",
    /// The shader stage is not translated.
    UnsupportedStage = "unsupported-stage",
    /// The target cannot express what the shader does.
    UnsupportedByTarget = "unsupported-by-target",
    /// The module needs a device with more than the target's default limits.
    AboveDefaultLimit = "above-default-limit",
    /// A jump's or a call's target is unknown, or outside the code.
    UnknownBranchTarget = "unknown-branch-target",
    /// A descriptor cannot be traced to user data.
    UntracedDescriptor = "untraced-descriptor",
    /// An image has a format or a tiling that is not read.
    UnsupportedImage = "unsupported-image",
    /// The input lacks a fact, so a usual value stands in.
    AssumedFact = "assumed-fact",
    /// The output comes close to the hardware's result, but may differ.
    Approximated = "approximated",
    /// The shader depends on other lanes, so it is emulated wave by wave.
    WaveEmulated = "wave-emulated",
    /// The shader may depend on other lanes, but runs as if each were alone in its wave.
    LaneAssumed = "lane-assumed",
    /// The shader reads other lanes in a stage where the host cannot.
    UnsupportedCrossLane = "unsupported-cross-lane",
    /// A SPIR-V module needs one more binding in another language.
    BindingAdded = "binding-added",
    /// The caller ended a run of the interpreter.
    Stopped = "stopped",
    /// A fault in shaderlift.
    Internal = "internal",
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    /// The output is right; this says how it came about.
    Note,
    /// The output may be wrong.
    Warning,
    /// There is no output.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// The shader that it is about.
    pub stage: Option<Stage>,
    /// The instruction's byte offset in that shader's code.
    pub offset: Option<u32>,
    /// The instruction, disassembled.
    pub instruction: Option<String>,
    /// The remedy.
    pub help: Option<String>,
}

#[doc(hidden)]
impl Diagnostic {
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Diagnostic {
            severity,
            code,
            message: message.into(),
            stage: None,
            offset: None,
            instruction: None,
            help: None,
        }
    }

    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn note(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// Passes give only the offset; the stage and the instruction's text are added last.
    pub fn at(mut self, offset: u32) -> Self {
        self.offset = (offset != NO_OFFSET).then_some(offset);
        self
    }

    pub fn help(mut self, remedy: impl Into<String>) -> Self {
        self.help = Some(remedy.into());
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let severity = match self.severity {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        write!(out, "{severity}[{}]: {}", self.code.name(), self.message)?;
        if let Some(offset) = self.offset {
            let stage = self.stage.map_or(String::new(), |stage| format!("{} ", stage.name()));
            write!(out, "\n  {stage}{offset:#06x}")?;
            if let Some(instruction) = &self.instruction {
                write!(out, "  {instruction}")?;
            }
        }
        self.help.iter().try_for_each(|help| write!(out, "\n  help: {help}"))
    }
}

impl std::error::Error for Diagnostic {}
