//! The file beside a dump that keeps what its user has overruled and renamed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Diagnostic, Error, Isa, Options};

const VERSION: u32 = 1;

/// What a user has overruled and renamed in one file. `docs/sidecar.schema.json` specifies it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sidecar {
    /// For every shader in the file.
    #[serde(flatten)]
    pub all: Overrides,
    /// For single entries of a container, by their names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub entries: BTreeMap<String, Overrides>,
}

/// The part of [`Options`] that describes a shader rather than the wanted output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Overrides {
    /// As [`Options::isa`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isa: Option<Isa>,
    /// As [`Options::facts`], with the chip, the stage, the wave size and the workgroup size.
    pub facts: BTreeMap<String, String>,
    /// As [`Options::names`].
    pub names: BTreeMap<String, String>,
}

impl Sidecar {
    /// What follows a file's whole name to give its sidecar's.
    pub const SUFFIX: &str = shaderlift_input::container::SIDECAR_SUFFIX;

    /// Reads a sidecar, however an editor has saved it.
    ///
    /// # Errors
    ///
    /// Fails for a newer version, and for any key or value that would otherwise be ignored.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let mut keys = object(crate::stored::parse(bytes, "sidecar", VERSION)?, "the sidecar")?;
        let mut entries = BTreeMap::new();
        keys.retain(|(key, _)| !["version", "$schema"].contains(&&*key.to_lowercase()));
        for (_, listed) in keys.extract_if(.., |(key, _)| key.eq_ignore_ascii_case("entries")) {
            for (name, value) in object(listed, "`entries`")? {
                let overrides = Overrides::parse(object(value, &format!("the entry {name:?}"))?)?;
                entries.insert(name, overrides);
            }
        }
        Ok(Self { all: Overrides::parse(keys)?, entries })
    }

    /// The contents of its file.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Versioned<'a> {
            version: u32,
            #[serde(flatten)]
            sidecar: &'a Sidecar,
        }
        let versioned = Versioned { version: VERSION, sidecar: self };
        serde_json::to_string_pretty(&versioned).expect("a sidecar is plain data") + "\n"
    }

    /// Fills in what `options` leave open: first from the named entry, and then from the whole file.
    pub fn apply(&self, entry: Option<&str>, options: &Options) -> Options {
        let mut options = options.clone();
        let own = entry.and_then(|name| self.entries.get(name.trim()));
        for Overrides { isa, facts, names } in own.into_iter().chain([&self.all]) {
            options.isa = options.isa.or(*isa);
            options.facts = facts.clone().into_iter().chain(options.facts).collect();
            options.names = names.clone().into_iter().chain(options.names).collect();
        }
        options
    }

    /// Takes in what `options` overrule and rename, for one entry or for the whole file.
    pub fn record(&mut self, entry: Option<&str>, options: &Options) {
        let kept = entry.map_or(&mut self.all, |name| self.entries.entry(name.trim().into()).or_default());
        kept.isa = options.isa.or(kept.isa);
        kept.facts.extend(options.overruled_facts());
        kept.names.extend(options.names.clone());
    }
}

impl Overrides {
    fn parse(keys: Vec<(String, Value)>) -> Result<Self, Error> {
        let mut overrides = Self::default();
        for (key, value) in keys {
            match &*key.to_lowercase() {
                "isa" => {
                    let isa = text(&value, &key)?.to_lowercase().parse();
                    let explain =
                        |error: Error| malformed(format!("`isa`: {}", error.diagnostics[0].message));
                    overrides.isa = Some(isa.map_err(explain)?);
                }
                "facts" => {
                    for (name, value) in object(value, "`facts`")? {
                        let value = text(&value, &name)?.to_lowercase();
                        if overrides.facts.insert(name.to_lowercase(), value).is_some() {
                            return Err(malformed(format!("the fact {name:?} is there twice")));
                        }
                    }
                }
                "names" => {
                    for (name, value) in object(value, "`names`")? {
                        let renamed = text(&value, &name)?;
                        overrides.names.insert(name, renamed);
                    }
                }
                _ => {
                    return Err(malformed(format!("{key:?} is none of its keys; a fact goes under `facts`")));
                }
            }
        }
        Ok(overrides)
    }
}

fn malformed(problem: String) -> Error {
    let mut error = Diagnostic::error("malformed-input", format!("this is not a valid sidecar: {problem}"));
    error.help = Some("correct the sidecar, or delete it".into());
    error.into()
}

fn object(value: Value, what: &str) -> Result<Vec<(String, Value)>, Error> {
    match value {
        Value::Object(keys) => Ok(keys.into_iter().map(|(key, value)| (key.trim().into(), value)).collect()),
        _ => Err(malformed(format!("{what} must be an object"))),
    }
}

/// A value as options spell it. People also write `64`, `true` and `[8, 8, 1]`.
fn text(value: &Value, key: &str) -> Result<String, Error> {
    let scalar = |value: &Value| match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(malformed(format!("{key:?} must be a string, a number, a Boolean or a list of those"))),
    };
    match value {
        Value::Array(items) if items.is_empty() => Ok("none".into()),
        Value::Array(items) => Ok(items.iter().map(scalar).collect::<Result<Vec<_>, _>>()?.join(",")),
        _ => scalar(value),
    }
}
