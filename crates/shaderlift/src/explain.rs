//! Help on opcodes: of each instruction set, and of SPIR-V.

use std::fmt;

use serde::Serialize;

use crate::Isa;

/// What an opcode does. Its words may change in any release.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explanation {
    /// The instruction set that has it.
    pub isa: Isa,
    /// Its name, without modifiers.
    pub opcode: String,
    /// What it does, in a line.
    pub summary: String,
    /// Its family, such as `Vector ALU` or SPIR-V's `Image`.
    pub class: String,
    /// More, in the order in which to show it: the result, operands, capabilities and so on.
    pub details: Vec<Detail>,
}

/// One thing about an opcode.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Detail {
    /// What it is about, such as `Operands` or a modifier.
    pub label: String,
    /// What there is to say.
    pub text: String,
}

/// Says what an opcode does, in `isa` or else in the first instruction set that has it.
///
/// `text` is its name, a SPIR-V opcode's number, or a whole line of a listing. Of a line, the
/// modifiers are explained too, or SPIR-V's scopes and image operands.
///
/// ```
/// let sample = shaderlift::explain("OpImageSampleImplicitLod", None).unwrap();
/// assert_eq!(sample.class, "Image");
/// assert!(shaderlift::explain("v_frobnicate_f32", None).is_none());
/// ```
pub fn explain(text: &str, isa: Option<Isa>) -> Option<Explanation> {
    let mut wanted = Isa::ALL.iter().copied().filter(|&known| isa.is_none_or(|isa| isa == known));
    wanted.find_map(|isa| explain_in(isa, text))
}

fn explain_in(isa: Isa, text: &str) -> Option<Explanation> {
    let explanation = |opcode: &str, class: &str, summary: &str, details: Vec<(&str, &str)>| {
        let details =
            details.into_iter().map(|(label, text)| Detail { label: label.into(), text: text.into() });
        Explanation {
            isa,
            opcode: opcode.into(),
            summary: summary.into(),
            class: class.into(),
            details: details.collect(),
        }
    };
    Some(match isa {
        Isa::Rdna2 => {
            use shaderlift_amd::isa::{Chip, Opcode, help};
            let opcode = Opcode::of_line(text)?;
            let (class, summary) = opcode.help()?;
            let chips = Chip::ALL.into_iter().filter(|&chip| opcode.info().number(chip).is_some());
            let chips = chips.map(Chip::name).collect::<Vec<_>>().join(", ");
            explanation(
                opcode.name(),
                class,
                &summary,
                [help::modifiers(text), vec![("Chips", &chips)]].concat(),
            )
        }
        Isa::Maxwell => {
            use shaderlift_maxwell::isa::{Opcode, help};
            let opcode = Opcode::of_line(text)?;
            let (class, summary) = opcode.help();
            explanation(opcode.name(), class, summary, help::modifiers(text))
        }
        Isa::Spirv => {
            let found = shaderlift_spirv::explain::explain(text)?;
            let details = found.details.iter().map(|(label, text)| (*label, text.as_str()));
            explanation(&found.opcode, &found.class, &found.summary, details.collect())
        }
    })
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} ({}, {})\n  {}", self.opcode, self.isa, self.class, self.summary)?;
        let width = self.details.iter().map(|detail| detail.label.len()).max().unwrap_or(0);
        self.details
            .iter()
            .try_for_each(|detail| write!(formatter, "\n  {:width$}  {}", detail.label, detail.text))
    }
}
