//! Capabilities, execution modes, decorations and global declarations.
//!
//! naga ignores the modes and decorations that it does not know, so only listed ones pass.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
use rustc_hash::FxHashSet;
use shaderlift_ir::{Code, Diagnostic, Stage};

use super::editor::{Editor, Rewritten};
use super::{ill_formed, refuse};
use crate::Instruction;
use crate::grammar::{self, spell_named};
use crate::module::{Id, decode_string};
use crate::number::Numeric;

/// naga rejects other extensions even if they are not used. If one is, it rejects that use.
const KEPT_EXTENSIONS: [&str; 4] = [
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_vulkan_memory_model",
    "SPV_KHR_multiview",
    "SPV_KHR_16bit_storage",
];

pub(super) fn rewrite(e: &mut Editor, stage: Stage) -> Rewritten {
    for instruction in std::mem::take(&mut e.head) {
        let kept = head(e, instruction)?;
        e.head.extend(kept);
    }
    for instruction in std::mem::take(&mut e.decorations) {
        if keeps_decoration(e, &instruction)? {
            e.decorations.push(instruction);
        }
    }
    for mut instruction in std::mem::take(&mut e.globals) {
        let frozen = match instruction.op {
            Op::SpecConstantOp => return Err(refuse(&instruction, "operations on specialization constants")),
            Op::SpecConstant => Op::Constant,
            Op::SpecConstantTrue => Op::ConstantTrue,
            Op::SpecConstantFalse => Op::ConstantFalse,
            Op::SpecConstantComposite => Op::ConstantComposite,
            other => other,
        };
        instruction.op = frozen;
        // A module for OpenGL has no sets.
        let has = |decoration| e.original.has((instruction.id, None), decoration);
        if has(Decoration::Binding) && !has(Decoration::DescriptorSet) {
            e.decorate(instruction.id, Decoration::DescriptorSet, &[0]);
        }
        if stage == Stage::Vertex && needs_flat(e, &instruction) {
            e.decorate(instruction.id, Decoration::Flat, &[]);
        }
        e.push_global(instruction);
    }
    bind_push_constants(e)?;
    drop_point_size(e)
}

/// Gives variables another storage class, and so the pointers into them too.
pub(super) fn move_variables(e: &mut Editor, mut moved: FxHashSet<Id>, class: StorageClass) -> Rewritten {
    let original = e.original;
    let retype = |e: &mut Editor, own: &mut Instruction| {
        let pointee = original.pointee(own.ty).ok_or_else(|| ill_formed(own, "gives no pointer"))?;
        own.ty = e.declare(Op::TypePointer, 0, &[class as u32, pointee]);
        Ok::<_, Diagnostic>(())
    };
    e.decorations.retain(|decoration| !moved.contains(&decoration.args[0]));
    e.unlist(|id| moved.contains(id));
    for mut variable in e.globals.extract_if(.., |global| moved.contains(&global.id)).collect::<Vec<_>>() {
        retype(e, &mut variable)?;
        variable.args[0] = class as u32;
        e.list(variable.id, class);
        e.push_global(variable);
    }
    e.rewrite_functions(|e, mut own| {
        if matches!(own.op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
            && moved.contains(&own.args[0])
        {
            retype(e, &mut own)?;
            moved.insert(own.id);
        }
        e.keep(own)
    })
}

/// Not every browser has push constants. A storage buffer has their layout.
fn bind_push_constants(e: &mut Editor) -> Rewritten {
    let is_pushed =
        |own: &&Instruction| own.op == Op::Variable && own.args[0] == StorageClass::PushConstant as u32;
    let Some(variable) = e.globals.iter().find(is_pushed).map(|variable| variable.id) else { return Ok(()) };
    move_variables(e, FxHashSet::from_iter([variable]), StorageClass::StorageBuffer)?;
    e.decorate(variable, Decoration::NonWritable, &[]);
    e.bind(variable, 0, "the push constants are a read-only storage buffer,");
    Ok(())
}

fn head(e: &mut Editor, instruction: Instruction) -> Result<Option<Instruction>, Diagnostic> {
    let args = &instruction.args;
    let is_kept = match instruction.op {
        Op::Extension => KEPT_EXTENSIONS.contains(&decode_string(args).as_str()),
        Op::Capability => {
            let kind = grammar::operand_kind("Capability").expect("the grammar has capabilities");
            let extensions = grammar::decode(kind, args[0]).map_or(&[][..], |found| found[0].extensions);
            extensions.is_empty() || extensions.iter().any(|extension| KEPT_EXTENSIONS.contains(extension))
        }
        Op::EntryPoint => {
            use ExecutionModel::*;
            if !matches!(ExecutionModel::from_u32(args[0]), Some(Vertex | Fragment | GLCompute)) {
                let message =
                    format!("naga does not translate {} shaders", spell_named("ExecutionModel", args[0]));
                let error = Diagnostic::error(Code::UnsupportedStage, message).at(instruction.offset);
                return Err(error.help("keep the module as SPIR-V"));
            }
            if e.get(args[1]).op != Op::Function {
                return Err(ill_formed(&instruction, "names no function"));
            }
            true
        }
        Op::ExecutionMode | Op::ExecutionModeId => return mode(e, instruction),
        _ => true,
    };
    Ok(is_kept.then_some(instruction))
}

fn mode(e: &mut Editor, instruction: Instruction) -> Result<Option<Instruction>, Diagnostic> {
    use ExecutionMode::*;
    let (function, number) = (instruction.args[0], instruction.args[1]);
    match ExecutionMode::from_u32(number) {
        Some(OriginUpperLeft | DepthReplacing) => return Ok(Some(instruction)),
        Some(LocalSize | LocalSizeId) => {
            let size = e.workgroup_size.ok_or_else(|| refuse(&instruction, "a computed workgroup size"))?;
            let args = [&[function, LocalSize as u32][..], &size].concat();
            return Ok(Some(Instruction { op: Op::ExecutionMode, args, ..instruction }));
        }
        // These are promises of the shader's, which allow an early test but do not change its result.
        Some(DepthGreater | DepthLess | DepthUnchanged) => {}
        Some(EarlyFragmentTests) if e.functions.iter().flatten().any(|own| writes_memory(e, own)) => {
            return Err(refuse(&instruction, "early depth tests in a shader that writes memory"));
        }
        Some(EarlyFragmentTests) => {
            e.warn(&instruction, "depth and stencil are tested after the shader, not before")
        }
        Some(
            DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | RoundingModeRTZ,
        ) => {
            e.warn(
                &instruction,
                "float controls are dropped: denormals, NaNs and rounding are up to the host",
            );
        }
        _ => {
            return Err(refuse(
                &instruction,
                format!("the execution mode {}", spell_named("ExecutionMode", number)),
            ));
        }
    }
    Ok(None)
}

fn writes_memory(e: &Editor, instruction: &Instruction) -> bool {
    let is_buffer = |pointer: Id| {
        let class = e.args(e.type_of(pointer), Op::TypePointer).and_then(|ty| StorageClass::from_u32(ty[0]));
        matches!(class, Some(StorageClass::Uniform | StorageClass::StorageBuffer))
    };
    match instruction.op {
        Op::Store | Op::CopyMemory => is_buffer(instruction.args[0]),
        op => op == Op::ImageWrite || grammar::of(op).class == "Atomic",
    }
}

fn keeps_decoration(e: &mut Editor, instruction: &Instruction) -> Result<bool, Diagnostic> {
    use Decoration::*;
    let (target, rest) = match (instruction.op, &instruction.args[..]) {
        (Op::Decorate, [target, rest @ ..]) | (Op::MemberDecorate, [target, _, rest @ ..]) => (*target, rest),
        _ => return Err(refuse(instruction, instruction.name())),
    };
    let is_image = || {
        let pointer = e.args(e.type_of(target), Op::TypePointer);
        pointer.is_some_and(|pointer| pointer[0] == StorageClass::UniformConstant as u32)
    };
    Ok(match (Decoration::from_u32(rest[0]), &rest[1..]) {
        (Some(BuiltIn), &[built_in]) => built_in != self::BuiltIn::WorkgroupSize as u32,
        (Some(Block | BufferBlock | RowMajor | ColMajor | Location | Index | Binding | DescriptorSet), _) => {
            true
        }
        (Some(ArrayStride | MatrixStride | Offset), &[..0x1000_0000]) => true,
        (Some(NoPerspective | Flat | Centroid | Sample | Invariant | NonWritable), _) => true,
        // WGSL has no write-only buffers.
        (Some(NonReadable), _) => is_image(),
        (Some(Component), [0]) | (Some(RelaxedPrecision | Restrict | NoSignedWrap | NoUnsignedWrap), _) => {
            false
        }
        (Some(Aliased | Uniform | NonUniform | FPFastMathMode), _) => false,
        (Some(decoration @ (NoContraction | Coherent | Volatile | SpecId)), _) => {
            let message = match decoration {
                NoContraction => "NoContraction is dropped: the host may fuse and regroup these operations",
                SpecId => "specialization constants are fixed at their defaults",
                _ => "Coherent and Volatile are dropped: other workgroups may see plain stores late",
            };
            e.warn(instruction, message);
            false
        }
        _ => {
            return Err(refuse(
                instruction,
                format!("the decoration {}", spell_named("Decoration", rest[0])),
            ));
        }
    })
}

/// Vulkan asks for `Flat` only on the fragment shader's side.
fn needs_flat(e: &Editor, variable: &Instruction) -> bool {
    let has = |decoration| e.original.has((variable.id, None), decoration);
    let shape = e.original.pointee(variable.ty).and_then(|ty| e.shape(ty));
    variable.op == Op::Variable
        && variable.args[0] == StorageClass::Output as u32
        && has(Decoration::Location)
        && !has(Decoration::Flat)
        && shape.is_some_and(|shape| !matches!(shape.scalar, Numeric::Float(_)))
}

/// Emulators write a point size whatever they draw, and WGSL has none.
fn drop_point_size(e: &mut Editor) -> Rewritten {
    let original = e.original;
    let is_point_size =
        |target| original.decoration(target, Decoration::BuiltIn) == Some(BuiltIn::PointSize as u32);
    let mut dropped = FxHashSet::default();
    dropped.extend(e.globals.iter().map(|global| global.id).filter(|&id| is_point_size((id, None))));
    let whole = dropped.clone();
    e.decorations.retain(|decoration| !whole.contains(&decoration.args[0]));
    e.unlist(|id| whole.contains(id));
    e.rewrite_functions(|e, instruction| {
        match (instruction.op, &instruction.args[..]) {
            (Op::AccessChain, &[block, member])
                if original.pointee(e.type_of(block)).is_some_and(|ty| {
                    original.constant(member).is_some_and(|member| is_point_size((ty, Some(member))))
                }) =>
            {
                dropped.insert(instruction.id);
            }
            (Op::Store, [pointer, ..]) if dropped.contains(pointer) => {
                e.warn(&instruction, "the point size is dropped")
            }
            _ if instruction.ids().any(|id| dropped.contains(&id)) => {
                return Err(refuse(&instruction, "a read of the point size"));
            }
            _ => e.push(instruction),
        }
        Ok(())
    })
}
