//! Atomic operations: the language's own where it has them, and compare-exchange loops elsewhere.

use shaderlift_ir::{Atomic, ResourceKind, Stage};

use super::{Helpers, Memory, wgsl_type};
use crate::Dialect;
use crate::operation::{Kind, Ty};

/// The end of the name of the built-in function for an operation on unsigned words.
fn built_in(kind: Atomic, dialect: Dialect) -> Option<&'static str> {
    Some(match kind {
        Atomic::Swap => "Exchange",
        Atomic::Add => "Add",
        Atomic::Sub if dialect == Dialect::Wgsl => "Sub",
        Atomic::UMin => "Min",
        Atomic::UMax => "Max",
        Atomic::And => "And",
        Atomic::Or => "Or",
        Atomic::Xor => "Xor",
        _ => return None,
    })
}

/// What an operation leaves in memory, from `old`, `value` and `second`.
fn combine(kind: Atomic, is_wide: bool) -> String {
    let real = |bits: &str| {
        if is_wide {
            format!("packDouble2x32(unpackUint2x32({bits}))")
        } else {
            format!("bitcast<f32>({bits})")
        }
    };
    let bits = |real: String| {
        if is_wide {
            format!("packUint2x32(unpackDouble2x32({real}))")
        } else {
            format!("bitcast<u32>({real})")
        }
    };
    let (signed, suffix, zero) = if is_wide { ("int64_t", "double", "0ul") } else { ("i32", "number", "0u") };
    let on_reals = |kind: Atomic, x: String, y: String| match kind {
        Atomic::FMin => format!("min_{suffix}({x}, {y})"),
        Atomic::FMax => format!("max_{suffix}({x}, {y})"),
        _ => format!("{x} + {y}"),
    };
    match kind {
        Atomic::Swap => "value".into(),
        Atomic::CompareSwap => "select(old, value, old == second)".into(),
        Atomic::FCompareSwap => format!("select(old, value, {} == {})", real("old"), real("second")),
        Atomic::Add => "old + value".into(),
        Atomic::Sub => "old - value".into(),
        Atomic::ReverseSub => "value - old".into(),
        Atomic::SubSaturate => "old - min(old, value)".into(),
        Atomic::UMin => "min(old, value)".into(),
        Atomic::UMax => "max(old, value)".into(),
        Atomic::SMin => format!("select(old, value, {signed}(value) < {signed}(old))"),
        Atomic::SMax => format!("select(old, value, {signed}(value) > {signed}(old))"),
        Atomic::And => "old & value".into(),
        Atomic::Or => "old | value".into(),
        Atomic::Xor => "old ^ value".into(),
        Atomic::MaskOr => "(old & ~value) | second".into(),
        Atomic::Increment => format!("select({zero}, old + 1u, old < value)"),
        // Zero wraps round to the largest number, so the minimum covers both cases.
        Atomic::Decrement => "min(old - 1u, value)".into(),
        Atomic::Wrap => "select(old - value, old + second, old < value)".into(),
        Atomic::FAdd | Atomic::FMin | Atomic::FMax => bits(on_reals(kind, real("old"), real("value"))),
        Atomic::HalvesAdd | Atomic::HalvesMin | Atomic::HalvesMax => {
            let each = kind.on_each_half().unwrap_or(kind);
            let half = |shift: &str| {
                on_reals(each, format!("from_half(old{shift})"), format!("from_half(value{shift})"))
            };
            format!("to_half({}) | (to_half({}) << 16u)", half(""), half(" >> 16u"))
        }
    }
}

/// One place that atomics act on.
struct Site<'a> {
    /// What the built-in functions' names start with, and their first operands.
    family: &'a str,
    place: String,
    /// The type of the place, and the unsigned one that is computed in.
    held: &'a str,
    word: &'a str,
    stage: Stage,
}

impl Site<'_> {
    fn call(&self, function: &str, operands: &[&str]) -> String {
        let convert =
            |ty: &str, text: &str| if self.held == self.word { text.into() } else { format!("{ty}({text})") };
        let operands: Vec<String> = operands.iter().map(|operand| convert(self.held, operand)).collect();
        convert(self.word, &format!("{}{function}({}, {})", self.family, self.place, operands.join(", ")))
    }

    /// Statements that do the operation, and return the old value.
    fn body(&self, kind: Atomic, dialect: Dialect) -> String {
        let (Site { place, word, .. }, next) = (self, combine(kind, self.word == "u64"));
        let keeps_order = self.held == self.word || !matches!(kind, Atomic::UMin | Atomic::UMax);
        let is_fragment = self.stage == Stage::Fragment;
        match (built_in(kind, dialect).filter(|_| keeps_order), kind, dialect) {
            (Some(function), ..) => format!("return {};", self.call(function, &["value"])),
            // WGSL's exchange may fail for no reason, and always does in a helper invocation.
            (_, _, Dialect::Wgsl) => format!(
                "var old: u32 = atomicLoad({place});
    loop {{
        let found = atomicCompareExchangeWeak({place}, old, {next});
        if ({}) {{ return old; }}
        old = found.old_value;
    }}",
                if is_fragment { "found.old_value == old" } else { "found.exchanged" }
            ),
            (_, Atomic::Sub, _) => format!("return {};", self.call("Add", &["-value"])),
            (_, Atomic::CompareSwap, _) => format!("return {};", self.call("CompSwap", &["second", "value"])),
            _ => format!(
                "var old: {word} = {};
    loop {{
        let found: {word} = {};
        if (found == old{}) {{ return old; }}
        old = found;
    }}",
                self.call("Or", &[&format!("{word}(0)")]),
                self.call("CompSwap", &["old", &next]),
                if is_fragment { " || helperInvocationEXT()" } else { "" }
            ),
        }
    }
}

fn signature(name: &str, address: &str, kind: Atomic, ty: &str) -> String {
    let second = if kind.has_second_operand() { format!(", second: {ty}") } else { String::new() };
    format!("fn {name}({address}, value: {ty}{second}) -> {ty} {{")
}

fn function_name(kind: Atomic, is_wide: bool, resource: &str) -> String {
    format!("atomic_{}{}_{resource}", format!("{kind:?}").to_lowercase(), if is_wide { "64" } else { "" })
}

impl Memory<'_> {
    /// The call of a built-in function that does an operation within bounds, up to its last operand.
    pub fn direct_atomic(self, kind: Atomic, index: &str) -> Option<String> {
        let function =
            built_in(kind, self.dialect).filter(|_| !matches!(self.kind, ResourceKind::Private { .. }))?;
        Some(format!(
            "atomic{function}({}{}[{index}]",
            if self.dialect == Dialect::Wgsl { "&" } else { "" },
            self.name
        ))
    }

    /// The same memory, for 64-bit atomics.
    pub fn wide_name(self) -> String {
        format!("atomic_words64_{}", self.name)
    }
}

impl Helpers {
    /// Past the end, the function does nothing and gives zero.
    pub fn atomic(&mut self, memory: Memory, kind: Atomic, is_wide: bool, stage: Stage) -> String {
        let (array, length) = (memory.name, memory.length());
        let word = if is_wide { "u64" } else { "u32" };
        self.define(function_name(kind, is_wide, array), |helpers, name| {
            let next = combine(kind, is_wide);
            let body = match memory.kind {
                // Nothing else sees private memory.
                ResourceKind::Private { .. } if is_wide => format!(
                    "let old: u64 = packUint2x32(vec2u({array}[index], {array}[index | 1u]));
    let words: vec2u = unpackUint2x32({next});
    {array}[index] = words.x;
    {array}[index | 1u] = words.y;
    return old;"
                ),
                ResourceKind::Private { .. } => {
                    format!("let old: u32 = {array}[index];\n    {array}[index] = {next};\n    return old;")
                }
                _ => {
                    let place = match (is_wide, helpers.dialect) {
                        (true, _) => format!("{}[index / 2u]", memory.wide_name()),
                        (_, Dialect::Wgsl) => format!("&{array}[index]"),
                        _ => format!("{array}[index]"),
                    };
                    Site { family: "atomic", place, held: word, word, stage }.body(kind, helpers.dialect)
                }
            };
            let last = if is_wide { "(index | 1u)" } else { "index" };
            format!(
                "{}\n    if ({last} >= {length}) {{ return {word}(0); }}\n    {body}\n}}",
                signature(name, "index: u32", kind, word)
            )
        })
    }

    /// Only GLSL has these.
    pub fn image_atomic(
        &mut self,
        image: &str,
        texel: Kind,
        coordinates: Ty,
        kind: Atomic,
        stage: Stage,
    ) -> String {
        self.define(function_name(kind, false, image), |helpers, name| {
            let site = Site {
                family: "imageAtomic",
                place: format!("{image}, coord"),
                held: &wgsl_type(texel),
                word: "u32",
                stage,
            };
            let address = format!("coord: {}", wgsl_type(coordinates));
            format!(
                "{}\n    {}\n}}",
                signature(name, &address, kind, "u32"),
                site.body(kind, helpers.dialect)
            )
        })
    }
}
