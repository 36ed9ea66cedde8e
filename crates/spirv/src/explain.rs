//! What the Khronos grammar says of an opcode, and a module summed up in those terms.

use std::collections::BTreeMap;

use crate::tables::{OPCODES, Opcode, OperandSpec, Quantifier};
use rspirv::spirv::Op;

use crate::grammar;
use crate::index::Index;
use crate::module::decode_string;
use crate::{Instruction, Module};

pub struct Explanation {
    pub opcode: String,
    pub summary: String,
    pub class: String,
    /// A label and a text for each.
    pub details: Vec<(&'static str, String)>,
}

/// Explains an opcode given by name or number, a function of GLSL.std.450, or a line that has one.
pub fn explain(text: &str) -> Option<Explanation> {
    let instruction = text.split_once('=').filter(|_| text.trim_start().starts_with('%'));
    let tokens: Vec<&str> = instruction.map_or(text, |(_, rest)| rest).split_whitespace().collect();
    let name = *tokens.first()?;
    let is_named = |known: &&str| known.eq_ignore_ascii_case(name) || known[2..].eq_ignore_ascii_case(name);
    let by_name = || {
        let mut all = OPCODES.iter();
        all.find(|meta| is_named(&meta.opname) || meta.aliases.iter().any(is_named))
    };
    match name.parse().ok().map_or_else(by_name, grammar::by_opcode) {
        Some(meta) if meta.opname == "OpExtInst" => {
            tokens.get(3).and_then(|name| function(name)).or_else(|| Some(opcode(meta, &[])))
        }
        Some(meta) => Some(opcode(meta, &tokens[1..])),
        None => function(name),
    }
}

fn function(name: &str) -> Option<Explanation> {
    let set = grammar::extended_set("GLSL.std.450");
    let known = set.into_iter().find(|known| known.opname.eq_ignore_ascii_case(name))?;
    let mut details = vec![
        ("Number", u32::from(known.opcode).to_string()),
        ("Result", "an identifier, with a type".into()),
        ("Operands", format!("{} identifiers", known.operands.len())),
    ];
    let capabilities: Vec<_> =
        known.capabilities.iter().map(|capability| format!("{capability:?}")).collect();
    details.extend((!capabilities.is_empty()).then(|| ("Capabilities", capabilities.join(" or "))));
    let summary =
        format!("{}: a function of GLSL.std.450, called through OpExtInst.", in_words(known.opname));
    Some(Explanation { opcode: known.opname.into(), summary, class: "GLSL.std.450".into(), details })
}

/// `ImageSampleDrefImplicitLod` as `Image sample depth-compare implicit level`.
fn in_words(name: &str) -> String {
    const SHORT: [(&str, &str); 12] = [
        ("F", "float"),
        ("I", "integer"),
        ("S", "signed"),
        ("U", "unsigned"),
        ("Ord", "ordered"),
        ("Unord", "unordered"),
        ("Dref", "depth-compare"),
        ("Proj", "projective"),
        ("Lod", "level"),
        ("Ext", "extended"),
        ("Inst", "instruction"),
        ("Ptr", "pointer"),
    ];
    let letters = name.as_bytes();
    let starts_word = |&place: &usize| {
        let next_is_small = letters.get(place + 1).is_some_and(u8::is_ascii_lowercase);
        letters[place].is_ascii_uppercase() && (!letters[place - 1].is_ascii_uppercase() || next_is_small)
    };
    let bounds: Vec<usize> =
        [0].into_iter().chain((1..name.len()).filter(starts_word)).chain([name.len()]).collect();
    let spell = |word: &str| match SHORT.iter().find(|short| short.0 == word) {
        Some(short) => short.1.into(),
        None if word.bytes().all(|letter| !letter.is_ascii_lowercase()) => word.into(),
        None => word.to_lowercase(),
    };
    let mut words =
        bounds.windows(2).map(|pair| spell(&name[pair[0]..pair[1]])).collect::<Vec<String>>().join(" ");
    words[..1].make_ascii_uppercase();
    words
}

fn operand(spec: &OperandSpec) -> String {
    let kind = match spec.kind.name {
        "IdRef" => "identifier",
        "IdScope" => "Scope identifier",
        "IdMemorySemantics" => "MemorySemantics identifier",
        other => other,
    };
    let count = match spec.quantifier {
        Quantifier::One => "",
        Quantifier::ZeroOrOne => ", optional",
        Quantifier::ZeroOrMore => ", any number",
    };
    match spec.name {
        Some(name) => format!("{} ({kind}{count})", name.replace('\'', "").replace(" +\n", " ")),
        None => format!("{kind}{count}"),
    }
}

/// `written` are the operands of a line that uses it.
fn opcode(meta: &Opcode, written: &[&str]) -> Explanation {
    let has_type = grammar::has(meta, "IdResultType");
    let result = match (grammar::has(meta, "IdResult"), has_type) {
        (true, true) => "an identifier, with a type",
        (true, false) => "an identifier, with no type",
        (false, _) => "none",
    };
    let operands: Vec<String> = grammar::arguments(meta).map(operand).collect();
    let places = |kind: &'static str| {
        grammar::arguments(meta).enumerate().filter(move |(_, spec)| spec.kind.name == kind)
    };
    let written_at = |place: usize| written.get(place + usize::from(has_type));
    let scopes = places("IdScope").map(|(place, spec)| {
        let name = spec.name.unwrap_or("Scope").replace('\'', "");
        // A friendly name ends with the constant's value.
        let value = written_at(place).and_then(|id| id.rsplit_once("int_")?.1.parse().ok());
        let scope =
            value.map_or(String::new(), |value| format!(", here {}", grammar::spell_named("Scope", value)));
        format!("{name} (operand {}{scope})", place + 1)
    });
    let images = places("ImageOperands").map(|(place, spec)| {
        let need = if spec.quantifier == Quantifier::One { "required" } else { "optional" };
        let here =
            written_at(place).map_or(String::new(), |mask| format!(", here {}", mask.replace('|', " and ")));
        format!("operand {}, {need}{here}", place + 1)
    });
    let versions = match (meta.version, meta.last_version) {
        (Some(first), Some(last)) => format!("{first} to {last}"),
        (Some(first), None) => format!("{first} and later"),
        (None, _) => "only through an extension".into(),
    };
    let details = [
        ("Number", meta.number.to_string()),
        ("Result", result.into()),
        ("Operands", if operands.is_empty() { "none".into() } else { operands.join("; ") }),
        ("Scopes", scopes.collect::<Vec<_>>().join("; ")),
        ("Image operands", images.collect()),
        ("Capabilities", meta.capabilities.join(" or ")),
        ("Extensions", meta.extensions.join(" or ")),
        ("Versions", versions),
        ("Also called", meta.aliases.join(", ")),
    ];
    Explanation {
        opcode: meta.opname.into(),
        summary: format!("{}.", in_words(&meta.opname[2..])),
        class: class_name(meta),
        details: details.into_iter().filter(|(_, text)| !text.is_empty()).collect(),
    }
}

fn class_name(meta: &Opcode) -> String {
    meta.class.replace('_', " ")
}

/// What a module declares, and how often it uses each thing that the grammar names.
#[derive(Default)]
pub struct Summary {
    pub capabilities: Vec<String>,
    pub extensions: Vec<String>,
    pub classes: BTreeMap<String, usize>,
    /// A call of an extended instruction counts under that instruction's name.
    pub opcodes: BTreeMap<String, usize>,
    pub scopes: BTreeMap<String, usize>,
    pub image_operands: BTreeMap<String, usize>,
    /// The instructions that have a result, and those whose result has a type.
    pub results: usize,
    pub typed_results: usize,
}

pub fn summarize(module: &Module) -> Summary {
    let (index, mut summary) = (Index::new(module), Summary::default());
    let count = |counts: &mut BTreeMap<String, usize>, name: String| *counts.entry(name).or_default() += 1;
    for instruction in &module.instructions {
        let Instruction { op, ty, id, ref args, .. } = *instruction;
        summary.results += usize::from(id != 0);
        summary.typed_results += usize::from(ty != 0);
        count(&mut summary.classes, class_name(grammar::of(op)));
        count(&mut summary.opcodes, extended_name(instruction, &index).unwrap_or(instruction.name().into()));
        match op {
            Op::Capability => summary.capabilities.push(grammar::spell_named("Capability", args[0])),
            Op::Extension => summary.extensions.push(decode_string(args)),
            _ => {}
        }
        for operand in instruction.operands() {
            let word = args[operand.words.start];
            if operand.kind.name == "ImageOperands" && word != 0 {
                for name in grammar::spell(operand.kind, word).split('|') {
                    count(&mut summary.image_operands, name.into());
                }
            } else if let Some(scope) = index.constant(word).filter(|_| operand.kind.name == "IdScope") {
                count(&mut summary.scopes, grammar::spell_named("Scope", scope));
            }
        }
    }
    summary
}

fn extended_name(instruction: &Instruction, index: &Index) -> Option<String> {
    let (Op::ExtInst, &[set, number, ..]) = (instruction.op, &instruction.args[..]) else { return None };
    let import = index.args(set, Op::ExtInstImport)?;
    let set = decode_string(&import[..import.len().min(16)]);
    let known = grammar::extended_set(&set).into_iter().find(|known| u32::from(known.opcode) == number)?;
    Some(format!("OpExtInst {}", known.opname))
}
