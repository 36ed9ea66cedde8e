//! A workgroup's and a thread's own memory, each as large as the shader needs.

use shaderlift_input::Finding;
use shaderlift_ir::{Code, Diagnostic, Function, Op, ResourceKind, Stage, Value};

use crate::Resolver;

/// One of the two. Sizes are in bytes.
pub struct Memory {
    name: &'static str,
    /// The fact that gives its size.
    fact: &'static str,
    is_shared: bool,
    /// A bound as high as this shows only how wide an index is, so it counts as none.
    loose: u32,
    /// What an unbounded offset is taken to reach where nothing gives a size.
    usual: u32,
    limit: u32,
}

/// How far the accesses to one space reach, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    /// Counting only the constant part of an offset that has no bound.
    known: u32,
    /// Counting only the constant part of every offset.
    constant: u32,
    is_unbounded: bool,
    /// Whether any access is to this space for certain.
    is_certain: bool,
}

impl Reach {
    /// Counts an access of `bytes` at `offset`, which is at most `last`.
    pub fn add(
        &mut self,
        memory: &Memory,
        function: &Function,
        offset: Value,
        last: u32,
        bytes: u32,
        is_certain: bool,
    ) {
        let is_bounded = last < memory.loose || last < memory.limit && function.word(offset).is_some();
        let term = function.matches(offset, Op::IAdd).map_or(offset, |args| args[1]);
        let constant = function.word(term).filter(|&constant| constant < memory.limit).unwrap_or(0);
        self.known = self.known.max(bytes + if is_bounded { last } else { constant });
        self.constant = self.constant.max(bytes + constant);
        self.is_unbounded |= !is_bounded;
        self.is_certain |= is_certain;
    }
}

impl Memory {
    pub const fn shared(name: &'static str, fact: &'static str) -> Self {
        Memory { name, fact, is_shared: true, loose: 1 << 15, usual: 8192, limit: 1 << 16 }
    }

    pub const fn private(name: &'static str, fact: &'static str) -> Self {
        Memory { name, fact, is_shared: false, loose: 1 << 12, usual: 4096, limit: 1 << 18 }
    }

    /// Adds the resource, unless it is empty. The input may have `given` its size.
    pub fn allocate(
        &self,
        cx: &mut Resolver,
        reach: Option<Reach>,
        given: Option<u32>,
    ) -> Result<Option<u16>, Diagnostic> {
        let Some(mut reach) = reach else {
            return Ok(None);
        };
        let needed = reach.known + if reach.is_unbounded { self.usual / 4 } else { 0 };
        if self.is_shared && given.is_none() && needed > cx.capabilities.shared_words.saturating_mul(4) {
            // A bound is not a size, so one that the target cannot meet is no reason to refuse.
            (reach.known, reach.is_unbounded) = (reach.constant, true);
        }
        let words = self.bytes(cx, reach, given)?.div_ceil(8) * 2;
        if words == 0 {
            return Ok(None);
        }
        if self.is_shared && cx.stage != Stage::Compute {
            let message = format!(
                "a {} shader uses workgroup memory, which the host has only in compute shaders",
                cx.stage.name()
            );
            return Err(
                Diagnostic::error(Code::UnsupportedByTarget, message).help("check that the stage is right")
            );
        }
        let kind =
            if self.is_shared { ResourceKind::Shared { words } } else { ResourceKind::Private { words } };
        Ok(Some(cx.interface.add_resource(self.name, kind, None)))
    }

    fn bytes(&self, cx: &mut Resolver, reach: Reach, given: Option<u32>) -> Result<u32, Diagnostic> {
        let Memory { fact, usual, limit, .. } = *self;
        let is_assumed = given.is_none() && (reach.is_unbounded || !reach.is_certain);
        let found = match given {
            Some(bytes) => Finding::given(bytes, "the shader's registers"),
            None if !reach.is_certain => Finding::assumed(0, "only flat addresses could reach it"),
            None if reach.is_unbounded => {
                Finding::assumed(usual.max(reach.known + usual / 4), "nothing bounds the addresses")
            }
            None => Finding::inferred(reach.known, "the highest address"),
        };
        let bytes = cx.facts.decide(fact, found)?.min(limit);
        if is_assumed && cx.facts.overruled::<u32>(fact)?.is_none() {
            cx.assume(&format!("`{fact}` is {bytes}"), &format!("set `{fact}`, or translate a capture"));
        }
        Ok(if reach.is_unbounded { bytes } else { bytes.min(reach.known) })
    }
}
