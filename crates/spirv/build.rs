//! Copies the Khronos grammar out of rspirv2 into the tables that `src/tables.rs` describes.
//!
//! rspirv2 is the one well-kept crate that has the instructions' classes and the operands' names, but
//! it builds only for 64-bit targets, and so not for WebAssembly.

use std::path::Path;

use rspirv2::core::grammar::GRAMMAR_CORE;
use rspirv2::meta::{AnyCapability, Category, Enumerant, Extension, InstMeta, OperandKind, OperandSpecMeta};

fn list<T>(items: &[T], write: impl Fn(&T) -> String) -> String {
    format!("&[{}]", items.iter().map(write).collect::<Vec<_>>().join(", "))
}

fn kind_reference(kind: &OperandKind) -> String {
    let index = GRAMMAR_CORE.operand_kinds.iter().position(|known| known.name == kind.name);
    format!("&OPERAND_KINDS[{}]", index.expect("the grammar lists every kind"))
}

fn operands(operands: &[OperandSpecMeta]) -> String {
    list(operands, |OperandSpecMeta { kind, name, quantifier }| {
        let kind = kind_reference(kind);
        format!("OperandSpec {{ kind: {kind}, name: {name:?}, quantifier: Quantifier::{quantifier:?} }}")
    })
}

fn extensions(extensions: &[Extension]) -> String {
    list(extensions, |extension| format!("{:?}", extension.name()))
}

fn capabilities(capabilities: &[&dyn AnyCapability]) -> String {
    list(capabilities, |capability| format!("{:?}", capability.name()))
}

fn enumerant(own: &Enumerant) -> String {
    let Enumerant { symbol, value, aliases, .. } = own;
    let (parameters, extensions) = (operands(own.parameters), extensions(own.extensions));
    format!(
        "Enumerant {{ symbol: {symbol:?}, value: {value}, aliases: &{aliases:?}, parameters: {parameters}, \
         extensions: {extensions} }}\n"
    )
}

fn kind(own: &&OperandKind) -> String {
    let category = match own.category {
        Category::BitEnum { enumerants } => {
            format!("BitEnum {{ enumerants: {} }}", list(enumerants, enumerant))
        }
        Category::ValueEnum { enumerants } => {
            format!("ValueEnum {{ enumerants: {} }}", list(enumerants, enumerant))
        }
        Category::Composite { bases } => {
            format!("Composite {{ bases: {} }}", list(bases, |base| kind_reference(base)))
        }
        Category::Id => "Id".into(),
        Category::Literal => "Literal".into(),
    };
    format!("OperandKind {{ name: {:?}, category: Category::{category} }}\n", own.name)
}

fn opcode(own: &&InstMeta) -> String {
    let InstMeta { opname, opcode, aliases, last_version, .. } = own;
    let class = own.class.map(|class| class.tag).filter(|&tag| tag != "@exclude").unwrap_or("Miscellaneous");
    let version = own.version.filter(|&version| version != "None");
    let (operands, capabilities) = (operands(own.operands), capabilities(own.capabilities));
    format!(
        "Opcode {{ opname: {opname:?}, number: {opcode}, aliases: &{aliases:?}, class: {class:?}, operands: {operands}, \
         capabilities: {capabilities}, extensions: {}, version: {version:?}, last_version: {last_version:?} }}\n",
        extensions(own.extensions)
    )
}

fn main() {
    let mut opcodes = GRAMMAR_CORE.insts.to_vec();
    opcodes.sort_by_key(|own| own.opcode);
    let kinds = GRAMMAR_CORE.operand_kinds;
    let tables = format!(
        "pub static OPCODES: &[Opcode] = {};\npub static OPERAND_KINDS: [OperandKind; {}] = {};\n",
        list(&opcodes, opcode),
        kinds.len(),
        &list(kinds, kind)[1..]
    );
    let folder = std::env::var_os("OUT_DIR").expect("Cargo names a folder");
    std::fs::write(Path::new(&folder).join("tables.rs"), tables).expect("the folder can be written");
    println!("cargo::rerun-if-changed=build.rs");
}
