//! A number in JSON, plain or hexadecimal.

use serde::Deserialize;
use shaderlift_ir::Diagnostic;

use crate::malformed;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a whole number, or a string such as \"0x1f\"")]
pub(crate) enum Number {
    Plain(u64),
    Text(String),
}

impl Number {
    pub fn get(&self, what: &str) -> Result<u64, Diagnostic> {
        match self {
            Self::Plain(value) => Ok(*value),
            Self::Text(text) => text
                .strip_prefix("0x")
                .and_then(|digits| u64::from_str_radix(digits, 16).ok())
                .ok_or_else(|| malformed(format!("{what} is {text:?}, not a number such as \"0x1f\""))),
        }
    }
}
