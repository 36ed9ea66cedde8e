//! What translation relies on that is not in the code, each with how it was found.

use std::collections::BTreeMap;

use shaderlift_ir::numerals::{numbered, push_decimal};
use shaderlift_ir::{Code, Diagnostic, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// The input or the user says so.
    Given,
    /// The code shows it.
    Inferred,
    /// Nothing shows it, so it may be wrong.
    Assumed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub name: String,
    pub value: String,
    pub basis: Basis,
    /// The evidence, in words.
    pub reason: String,
    /// Whether the value is the user's.
    pub overruled: bool,
}

/// A value for a fact, before the user has had a say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding<T> {
    pub value: T,
    pub basis: Basis,
    pub reason: String,
}

impl<T> Finding<T> {
    pub fn given(value: T, reason: impl Into<String>) -> Self {
        Finding { value, basis: Basis::Given, reason: reason.into() }
    }

    pub fn inferred(value: T, reason: impl Into<String>) -> Self {
        Finding { value, basis: Basis::Inferred, reason: reason.into() }
    }

    pub fn assumed(value: T, reason: impl Into<String>) -> Self {
        Finding { value, basis: Basis::Assumed, reason: reason.into() }
    }
}

/// A type that a fact can have. What it shows, it parses back.
pub trait FactValue: Sized {
    fn show(&self) -> String;

    /// The error completes "it must be ...".
    fn parse(text: &str) -> Result<Self, String>;
}

/// The facts of one shader, and the values that the user puts in their place.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    overrides: BTreeMap<String, String>,
    /// The values that a container states, and its name as evidence.
    stated: BTreeMap<String, String>,
    witness: String,
    list: Vec<Fact>,
}

impl Facts {
    /// `overrides` has the user's values, by the names of their facts.
    pub fn new(overrides: BTreeMap<String, String>) -> Self {
        Facts { overrides, list: Vec::with_capacity(12), ..Self::default() }
    }

    /// Adds a container's values, which rank between the user's and those found.
    #[must_use]
    pub fn with_stated(self, stated: &crate::Stated) -> Self {
        Facts { stated: stated.facts.clone(), witness: stated.witness.clone(), ..self }
    }

    /// In the order in which they were first decided.
    pub fn list(&self) -> &[Fact] {
        &self.list
    }

    /// Gives the list away.
    pub fn take_list(&mut self) -> Vec<Fact> {
        std::mem::take(&mut self.list)
    }

    pub fn get(&self, name: &str) -> Option<&Fact> {
        self.list.iter().find(|fact| fact.name == name)
    }

    /// The user's value for a fact, or else a container's, if there is one.
    pub fn overruled<T: FactValue>(&self, name: &str) -> Result<Option<T>, Diagnostic> {
        let Some(text) = self.text_of(name) else { return Ok(None) };
        T::parse(text.trim()).map(Some).map_err(|wanted| Self::invalid(name, text, &wanted))
    }

    #[inline]
    fn text_of(&self, name: &str) -> Option<&String> {
        if self.overrides.is_empty() && self.stated.is_empty() {
            return None;
        }
        self.overrides.get(name).or(self.stated.get(name))
    }

    /// Records a fact and gives its value: the user's if there is one, else the one found.
    pub fn decide<T: FactValue>(&mut self, name: &str, mut found: Finding<T>) -> Result<T, Diagnostic> {
        let mut overruled = false;
        if let Some(value) = self.overruled(name)? {
            overruled = self.overrides.contains_key(name);
            found = Finding::given(value, if overruled { "an option" } else { &self.witness });
        }
        let Finding { value, basis, reason } = found;
        self.record(Fact { name: name.into(), value: value.show(), basis, reason, overruled });
        Ok(value)
    }

    fn record(&mut self, fact: Fact) {
        match self.list.iter_mut().find(|known| known.name == fact.name) {
            Some(known) => *known = fact,
            None => self.list.push(fact),
        }
    }

    /// The error for a value that a fact cannot have. `wanted` completes "it must be ...".
    pub fn invalid(name: &str, value: &str, wanted: &str) -> Diagnostic {
        Diagnostic::error(Code::InvalidOption, format!("`{name}` is `{value}`, but it must be {wanted}"))
    }
}

impl FactValue for u32 {
    fn show(&self) -> String {
        numbered("", *self)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let parsed = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16));
        parsed.map_err(|_| "a whole number below 2^32".into())
    }
}

impl FactValue for bool {
    fn show(&self) -> String {
        if *self { "true" } else { "false" }.into()
    }

    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "true or false".into())
    }
}

impl FactValue for String {
    fn show(&self) -> String {
        self.clone()
    }

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }
}

/// Separated by commas, or `none`.
impl<T: FactValue> FactValue for Vec<T> {
    fn show(&self) -> String {
        match &self[..] {
            [] => "none".into(),
            [only] => only.show(),
            [first, rest @ ..] => {
                let text = String::with_capacity(64) + &first.show();
                rest.iter().fold(text, |text, item| text + "," + &item.show())
            }
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        if text == "none" {
            return Ok(Vec::new());
        }
        let items: Result<_, String> = text.split(',').map(|item| T::parse(item.trim())).collect();
        items.map_err(|wanted| format!("`none`, or a list with commas, each {wanted}"))
    }
}

impl FactValue for [u32; 3] {
    fn show(&self) -> String {
        let mut text = numbered("", self[0]);
        for &number in &self[1..] {
            text.push(',');
            push_decimal(&mut text, number.into());
        }
        text
    }

    fn parse(text: &str) -> Result<Self, String> {
        Vec::parse(text)
            .ok()
            .and_then(|list| list.try_into().ok())
            .ok_or_else(|| "three numbers: X,Y,Z".into())
    }
}

impl FactValue for Stage {
    fn show(&self) -> String {
        self.name().into()
    }

    fn parse(text: &str) -> Result<Self, String> {
        use Stage::*;
        let all = [Compute, Vertex, TessControl, TessEval, Geometry, GeometryCopy, Mesh, Fragment];
        let found = all.into_iter().find(|stage| stage.name() == text);
        found.ok_or_else(|| format!("one of {}", all.map(Stage::name).join(", ")))
    }
}
