//! The parts of each constant buffer that a program reads.

use std::collections::BTreeMap;

use shaderlift_ir::{self as ir, Op, Program, ResourceKind, SampleType, Statement, Tree, Value};

use super::Member;

/// One list for each resource. Words that the input does not name are grouped into vectors, whose
/// type comes from how they are used. A buffer that is indexed is also one array.
pub(super) fn find(program: &Program, tree: &Tree) -> Vec<Vec<Member>> {
    let (function, resources) = (&program.function, &program.interface.resources);
    let mut values = Vec::new();
    collect(&tree.body, &mut values);
    let mut types = vec![None; function.value_count()];
    // Users come later, so a type can pass back through selects.
    for &value in values.iter().rev() {
        let (op, own) = (function.op(value), types[value.index()]);
        let wanted = if op == Op::Select { own } else { operand_type(program, value) };
        for operand in function.operands(value) {
            types[operand.index()] = types[operand.index()].or(wanted);
        }
    }
    let (mut words, mut is_indexed) = (vec![BTreeMap::new(); resources.len()], vec![false; resources.len()]);
    for &load in values.iter().filter(|&&value| function.op(value) == Op::Load) {
        let inst = function.inst(load);
        match function.word(inst.args[1]) {
            Some(index) => {
                let known: &mut Option<_> = words[usize::from(inst.imm)].entry(index).or_default();
                *known = known.or(types[load.index()]);
            }
            None => is_indexed[usize::from(inst.imm)] = true,
        }
    }
    let of_resource = |((resource, words), is_indexed): ((&ir::Resource, _), bool)| match resource.kind {
        ResourceKind::Uniform { words: length } => members(resource, words, is_indexed.then_some(length)),
        _ => Vec::new(),
    };
    resources.iter().zip(words).zip(is_indexed).map(of_resource).collect()
}

fn collect(statements: &[Statement], values: &mut Vec<Value>) {
    for statement in statements {
        match statement {
            Statement::Inst(value) => values.push(*value),
            Statement::If { accept, reject, .. } => {
                [accept, reject].into_iter().for_each(|arm| collect(arm, values))
            }
            Statement::Loop(body) => collect(body, values),
            Statement::Break | Statement::Continue | Statement::Return => {}
        }
    }
}

/// What an operation takes its operands for, unless it only moves their bits.
fn operand_type(program: &Program, value: Value) -> Option<SampleType> {
    use Op::*;
    let inst = program.function.inst(value);
    Some(match inst.op {
        Set | Store | StoreBits | ImageWrite => return None,
        Output => match program.interface.outputs[usize::from(inst.imm)] {
            ir::Output::Color { sample_type, .. } => sample_type,
            _ => SampleType::Float,
        },
        ImageRead if program.interface.image_accesses[inst.aux() as usize].sampler.is_some() => {
            SampleType::Float
        }
        FAdd | FSub | FMul | FDiv | FFma | FNeg | FAbs | FMin | FMax | FSaturate | FEq | FLt | FLe
        | FIsNan => SampleType::Float,
        Floor | Ceil | Trunc | RoundEven | Sqrt | Rsq | Exp2 | Log2 | Sin | Cos | Ldexp | Derivative => {
            SampleType::Float
        }
        FToS | FToU | FToDouble | FToHalf | FToHalfRtz => SampleType::Float,
        SToF | SToDouble | SLt | SMin | SMax | Sar | SMulHi => SampleType::Sint,
        _ => SampleType::Uint,
    })
}

fn type_name(scalar: SampleType, rows: u8, columns: u8) -> String {
    let scalar = match scalar {
        SampleType::Uint => "u32",
        SampleType::Sint => "i32",
        SampleType::Float | SampleType::Depth => "f32",
    };
    match (rows, columns) {
        (..2, ..2) => scalar.into(),
        (..2, _) => format!("vec{columns}<{scalar}>"),
        _ => format!("mat{rows}x{columns}<{scalar}>"),
    }
}

/// `indexed` is the length in words of a buffer that is read at computed places.
fn members(
    resource: &ir::Resource,
    mut words: BTreeMap<u32, Option<SampleType>>,
    indexed: Option<u32>,
) -> Vec<Member> {
    let mut members = Vec::new();
    for named in &resource.members {
        let Some(layout) = named.layout else { continue };
        let lines = u32::from(layout.rows.max(1)).saturating_mul(layout.length.unwrap_or(1).max(1));
        let size = (lines - 1).saturating_mul(16).saturating_add(4 * u32::from(layout.columns));
        let range = named.offset / 4..named.offset.saturating_add(size) / 4;
        if words.extract_if(range, |_, _| true).count() != 0 || indexed.is_some() && lines > 1 {
            let element = type_name(layout.scalar, layout.rows, layout.columns);
            let type_name =
                layout.length.map_or(element.clone(), |length| format!("array<{element}, {length}>"));
            members.push(Member { name: named.name.clone(), offset: named.offset, size, type_name });
        }
    }
    let holder = |word: u32| {
        let before = resource.members.iter().filter(|named| named.offset / 4 <= word);
        before.max_by_key(|named| named.offset).filter(|named| named.layout.is_none())
    };
    let words: Vec<_> = words
        .into_iter()
        .map(|(word, scalar)| (word, scalar.unwrap_or(SampleType::Uint), holder(word)))
        .collect();
    for run in words.chunk_by(|x, y| y.0 - x.0 == 1 && y.0 % 4 != 0 && (x.1, x.2) == (y.1, y.2)) {
        let (offset, scalar) = (run[0].0.saturating_mul(4), run[0].1);
        let name = match run[0].2 {
            Some(named) if named.offset >= offset => named.name.clone(),
            Some(named) => format!("{}_{:#x}", named.name, offset - named.offset),
            None => format!("at_{offset:#x}"),
        };
        members.push(Member {
            name,
            offset,
            size: 4 * run.len() as u32,
            type_name: type_name(scalar, 1, run.len() as u8),
        });
    }
    members.sort_by_key(|member| member.offset);
    let whole = |length: u32| Member {
        name: "words".into(),
        offset: 0,
        size: 4 * length,
        type_name: format!("array<vec4<u32>, {}>", length / 4),
    };
    indexed.map(whole).into_iter().chain(members).collect()
}
