//! The sizes, names and members of types.

use rspirv::spirv::{Decoration, Op};

use crate::Instruction;
use crate::index::{Index, Target};
use crate::module::Id;

use super::{MAX_DEPTH, MAX_ITEMS, Member};

pub(super) fn members(index: &Index, block: &Instruction) -> Vec<Member> {
    let member = |(number, &ty): (u32, &Id)| {
        let target = (block.id, Some(number));
        let offset = index.decoration(target, Decoration::Offset).unwrap_or(0);
        let name = index.name(target).unwrap_or_else(|| format!("at_{offset:#x}"));
        Member {
            name,
            offset,
            size: member_size(index, target, ty, MAX_DEPTH),
            type_name: type_name(index, ty, MAX_DEPTH),
        }
    };
    (0..).zip(&block.args).map(member).collect()
}

fn member_size(index: &Index, member: Target, ty: Id, depth: usize) -> u32 {
    let lines =
        index.args(ty, Op::TypeMatrix).and_then(|matrix| match index.has(member, Decoration::RowMajor) {
            true => Some(index.args(matrix[0], Op::TypeVector)?[1]),
            false => Some(matrix[1]),
        });
    match lines.zip(index.decoration(member, Decoration::MatrixStride)) {
        Some((lines, stride)) => lines.saturating_mul(stride),
        None => size_of(index, ty, depth),
    }
}

/// Of a structure, only the member that lies last is followed, so the time is linear.
pub(super) fn size_of(index: &Index, ty: Id, depth: usize) -> u32 {
    let Some((definition, depth)) = index.get(ty).zip(depth.checked_sub(1)) else { return 0 };
    let stride = |element| {
        index
            .decoration((ty, None), Decoration::ArrayStride)
            .unwrap_or_else(|| size_of(index, element, depth))
    };
    match (definition.op, &definition.args[..]) {
        (Op::TypeInt | Op::TypeFloat, &[width, ..]) => width / 8,
        (Op::TypeBool, _) => 4,
        (Op::TypeVector | Op::TypeMatrix, &[part, count]) => {
            size_of(index, part, depth).saturating_mul(count)
        }
        (Op::TypeArray, &[element, length]) => {
            stride(element).saturating_mul(index.constant(length).unwrap_or(1))
        }
        (Op::TypeRuntimeArray, &[element]) => stride(element),
        (Op::TypeStruct, members) => {
            let offset = |number: u32| index.decoration((ty, Some(number)), Decoration::Offset).unwrap_or(0);
            let last = (0..).zip(members).take(MAX_ITEMS).max_by_key(|&(number, _)| offset(number));
            last.map_or(0, |(number, &member)| {
                offset(number).saturating_add(member_size(index, (ty, Some(number)), member, depth))
            })
        }
        _ => 0,
    }
}

pub(super) fn type_name(index: &Index, ty: Id, depth: usize) -> String {
    let Some((definition, depth)) = index.get(ty).zip(depth.checked_sub(1)) else { return "unknown".into() };
    let name = |part| type_name(index, part, depth);
    match (definition.op, &definition.args[..]) {
        (Op::TypeBool, _) => "bool".into(),
        (Op::TypeInt, &[width, 0]) => format!("u{width}"),
        (Op::TypeInt, &[width, _]) => format!("i{width}"),
        (Op::TypeFloat, &[width, ..]) => format!("f{width}"),
        (Op::TypeVector, &[part, count]) => format!("vec{count}<{}>", name(part)),
        (Op::TypeMatrix, &[column, count]) => name(column).replacen("vec", &format!("mat{count}x"), 1),
        (Op::TypeArray, &[element, length]) => {
            format!("array<{}, {}>", name(element), index.constant(length).unwrap_or(1))
        }
        (Op::TypeRuntimeArray, &[element]) => format!("array<{}>", name(element)),
        _ => index.name((ty, None)).unwrap_or_else(|| "struct".into()),
    }
}
