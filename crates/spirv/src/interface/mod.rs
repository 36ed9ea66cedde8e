//! What an entry point reads, writes and binds, from the module's own declarations.

mod layout;

use rspirv::spirv::{BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, Op, StorageClass};
use rustc_hash::FxHashSet;
use shaderlift_ir::{Code, Diagnostic, SampleType, Stage};

use crate::grammar::spell_named;
use crate::index::{Index, Target};
use crate::module::{Id, decode_string};
use crate::number::Numeric;
use crate::{Instruction, Module};
use layout::{members, size_of, type_name};

/// How deep types are followed. A damaged module's may hold themselves.
const MAX_DEPTH: usize = 16;
/// The most resources, and the most inputs, outputs or members of one block.
const MAX_ITEMS: usize = 4096;

/// A group and a binding number.
pub type Slot = (u32, u32);

pub struct EntryPoint {
    /// Its place among the module's instructions.
    pub instruction: usize,
    pub name: String,
    pub stage: Stage,
}

pub struct Interface {
    pub workgroup_size: Option<[u32; 3]>,
    pub workgroup_bytes: u32,
    pub capabilities: Vec<String>,
    pub resources: Vec<Resource>,
    pub inputs: Vec<Variable>,
    pub outputs: Vec<Variable>,
}

pub struct Resource {
    pub name: String,
    pub group: u32,
    pub binding: u32,
    pub kind: Kind,
    pub readable: bool,
    pub writable: bool,
    /// A buffer's bytes, with one element of any array that fills it.
    pub size: u32,
    /// A uniform buffer's.
    pub members: Vec<Member>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Kind {
    Uniform,
    Storage,
    /// The shape has WebGPU's name.
    Texture {
        shape: &'static str,
        sample_type: SampleType,
        multisampled: bool,
    },
    /// The format has WebGPU's name.
    StorageTexture {
        shape: &'static str,
        format: Option<String>,
    },
    /// WebGPU lets only textures of floats be filtered.
    Sampler {
        comparison: bool,
        filtering: bool,
    },
}

pub struct Member {
    pub name: String,
    pub offset: u32,
    pub size: u32,
    pub type_name: String,
}

pub struct Variable {
    pub name: String,
    pub location: Option<u32>,
    pub builtin: Option<String>,
    /// As WGSL writes it.
    pub type_name: String,
    /// The manner and the place.
    pub interpolation: Option<(&'static str, &'static str)>,
}

pub fn entry_points(module: &Module) -> Vec<EntryPoint> {
    let declared = module.instructions.iter().enumerate().filter(|(_, entry)| entry.op == Op::EntryPoint);
    let describe = |(instruction, entry): (usize, &Instruction)| {
        let stage = match ExecutionModel::from_u32(entry.args[0]) {
            Some(ExecutionModel::Vertex) => Stage::Vertex,
            Some(ExecutionModel::TessellationControl) => Stage::TessControl,
            Some(ExecutionModel::TessellationEvaluation) => Stage::TessEval,
            Some(ExecutionModel::Geometry) => Stage::Geometry,
            Some(ExecutionModel::Fragment) => Stage::Fragment,
            Some(ExecutionModel::MeshEXT | ExecutionModel::MeshNV) => Stage::Mesh,
            // Kernels, tasks and ray tracing too, which can be read but not converted.
            _ => Stage::Compute,
        };
        EntryPoint { instruction, name: decode_string(&entry.args[2..]), stage }
    };
    declared.map(describe).collect()
}

pub fn describe(module: &Module, entry: &EntryPoint) -> Result<Interface, Diagnostic> {
    let index = Index::new(module);
    let declaration = &module.instructions[entry.instruction];
    let listed: FxHashSet<Id> = declaration.ids().collect();
    let uses = [compared_variables(module, &index), unfiltered_samplers(module, &index)];
    let mut interface = Interface {
        workgroup_size: workgroup_size(module, &index, declaration.args[1]),
        workgroup_bytes: 0,
        capabilities: module.all(Op::Capability).map(|it| spell_named("Capability", it.args[0])).collect(),
        resources: Vec::new(),
        inputs: Vec::new(),
        outputs: Vec::new(),
    };
    let mut names = FxHashSet::default();
    for variable in module.all(Op::Variable) {
        let Some(ty) = index.pointee(variable.ty) else { continue };
        match StorageClass::from_u32(variable.args[0]) {
            Some(StorageClass::Input) if listed.contains(&variable.id) => {
                interface.inputs.extend(stage_variables(
                    &index,
                    variable.id,
                    ty,
                    entry.stage == Stage::Fragment,
                ));
            }
            Some(StorageClass::Output) if listed.contains(&variable.id) => {
                interface.outputs.extend(stage_variables(
                    &index,
                    variable.id,
                    ty,
                    entry.stage != Stage::Fragment,
                ));
            }
            Some(StorageClass::Workgroup) => {
                let size = size_of(&index, ty, MAX_DEPTH).checked_next_multiple_of(16).unwrap_or(u32::MAX);
                interface.workgroup_bytes = interface.workgroup_bytes.saturating_add(size);
            }
            _ => interface.resources.extend(resource(&index, variable, ty, &uses).map(|mut resource| {
                while !names.insert(resource.name.clone()) {
                    resource.name += &format!("_{}", variable.id);
                }
                resource
            })),
        }
        let members: usize = interface.resources.last().map_or(0, |last| last.members.len());
        if interface.resources.len().max(interface.inputs.len()).max(interface.outputs.len()).max(members)
            > MAX_ITEMS
        {
            let message = format!("the module has over {MAX_ITEMS} resources, inputs, outputs or members");
            return Err(Diagnostic::error(Code::LimitExceeded, message).at(variable.offset));
        }
    }
    for variables in [&mut interface.inputs, &mut interface.outputs] {
        variables.sort_by(|x, y| (&x.builtin, x.location).cmp(&(&y.builtin, y.location)));
    }
    Ok(interface)
}

/// Gives resources other numbers. `moves` has each one's old place and its new.
pub fn move_resources(module: &mut Module, moves: &[(Slot, Slot)]) {
    let index = Index::new(module);
    let moved = |decorate: &Instruction| {
        let (Op::Decorate, &[id, kind, _]) = (decorate.op, &decorate.args[..]) else { return None };
        let kind = Decoration::from_u32(kind)
            .filter(|it| matches!(it, Decoration::DescriptorSet | Decoration::Binding))?;
        let (_, (group, binding)) = moves.iter().find(|(from, _)| Some(*from) == slot(&index, id))?;
        Some(if kind == Decoration::Binding { *binding } else { *group })
    };
    let numbers: Vec<Option<u32>> = module.instructions.iter().map(moved).collect();
    for (instruction, number) in module.instructions.iter_mut().zip(numbers) {
        if let Some(number) = number {
            instruction.args[2] = number;
        }
    }
}

pub(crate) fn slot(index: &Index, variable: Id) -> Option<Slot> {
    let group = index.decoration((variable, None), Decoration::DescriptorSet).unwrap_or(0);
    Some((group, index.decoration((variable, None), Decoration::Binding)?))
}

pub(crate) fn workgroup_size(module: &Module, index: &Index, function: Id) -> Option<[u32; 3]> {
    let constants = |ids: &[Id]| ids.iter().map(|&id| index.constant(id)).collect::<Option<Vec<_>>>();
    let built_in = module.instructions.iter().find(|constant| {
        matches!(constant.op, Op::ConstantComposite | Op::SpecConstantComposite)
            && index.decoration((constant.id, None), Decoration::BuiltIn)
                == Some(BuiltIn::WorkgroupSize as u32)
    });
    let stated = || {
        module.instructions.iter().find_map(|mode| match (mode.op, &mode.args[..]) {
            (Op::ExecutionMode | Op::ExecutionModeId, [own, kind, size @ ..]) if *own == function => {
                match ExecutionMode::from_u32(*kind)? {
                    ExecutionMode::LocalSize => Some(size.to_vec()),
                    ExecutionMode::LocalSizeId => constants(size),
                    _ => None,
                }
            }
            _ => None,
        })
    };
    built_in.map_or_else(stated, |constant| constants(&constant.args))?.try_into().ok()
}

/// The textures and samplers that are used to compare depths.
fn compared_variables(module: &Module, index: &Index) -> FxHashSet<Id> {
    let samples = module.instructions.iter().filter(|instruction| instruction.name().contains("Dref"));
    let loads =
        samples.flat_map(|sample| index.args(sample.args[0], Op::SampledImage).unwrap_or(&sample.args[..1]));
    loads.filter_map(|&load| Some(index.args(load, Op::Load)?[0])).collect()
}

/// The samplers that are used with a texture of integers or of depths.
fn unfiltered_samplers(module: &Module, index: &Index) -> FxHashSet<Id> {
    let sampler = |pair: &Instruction| {
        let image = index.args(index.get(pair.args[0])?.ty, Op::TypeImage)?;
        let is_plain = matches!(index.numeric(image[0]), Some(Numeric::Float(_))) && image[2] != 1;
        Some(index.args(pair.args[1], Op::Load).filter(|_| !is_plain)?[0])
    };
    module.all(Op::SampledImage).filter_map(sampler).collect()
}

fn resource(
    index: &Index,
    variable: &Instruction,
    mut ty: Id,
    [compared, unfiltered]: &[FxHashSet<Id>; 2],
) -> Option<Resource> {
    let (id, (group, binding)) = (variable.id, slot(index, variable.id)?);
    for wrapper in [Op::TypeArray, Op::TypeRuntimeArray, Op::TypeSampledImage] {
        ty = index.args(ty, wrapper).map_or(ty, |args| args[0]);
    }
    let definition = index.get(ty)?;
    let kind = match (definition.op, &definition.args[..]) {
        (Op::TypeSampler, _) => {
            Kind::Sampler { comparison: compared.contains(&id), filtering: !unfiltered.contains(&id) }
        }
        (Op::TypeImage, &[_, dimension, _, arrayed, _, 2, format, ..]) => {
            Kind::StorageTexture { shape: shape(dimension, arrayed), format: format_name(format) }
        }
        (Op::TypeImage, &[texel, dimension, depth, arrayed, multisampled, ..]) => {
            let sample_type = match index.numeric(texel) {
                _ if depth == 1 || compared.contains(&id) => SampleType::Depth,
                Some(Numeric::Unsigned(_)) => SampleType::Uint,
                Some(Numeric::Signed(_)) => SampleType::Sint,
                _ => SampleType::Float,
            };
            Kind::Texture { shape: shape(dimension, arrayed), sample_type, multisampled: multisampled != 0 }
        }
        (Op::TypeStruct, _) if variable.args[0] == StorageClass::StorageBuffer as u32 => Kind::Storage,
        (Op::TypeStruct, _) if index.has((ty, None), Decoration::BufferBlock) => Kind::Storage,
        (Op::TypeStruct, _) => Kind::Uniform,
        _ => return None,
    };
    let member_count = if definition.op == Op::TypeStruct { definition.args.len() as u32 } else { 0 };
    let is = |decoration| {
        index.has((id, None), decoration)
            || member_count != 0 && (0..member_count).all(|member| index.has((ty, Some(member)), decoration))
    };
    let name = index.name((id, None)).or_else(|| index.name((ty, None)).filter(|_| member_count != 0));
    Some(Resource {
        name: name.unwrap_or_else(|| format!("resource_{group}_{binding}")),
        group,
        binding,
        readable: !is(Decoration::NonReadable),
        writable: matches!(kind, Kind::Storage | Kind::StorageTexture { .. }) && !is(Decoration::NonWritable),
        size: if member_count == 0 { 0 } else { size_of(index, ty, MAX_DEPTH) },
        members: if kind == Kind::Uniform { members(index, definition) } else { Vec::new() },
        kind,
    })
}

fn shape(dimension: u32, arrayed: u32) -> &'static str {
    match (Dim::from_u32(dimension), arrayed != 0) {
        (Some(Dim::Dim1D), false) => "1d",
        (Some(Dim::Dim1D), true) => "1d-array",
        (Some(Dim::Dim3D), _) => "3d",
        (Some(Dim::DimCube), false) => "cube",
        (Some(Dim::DimCube), true) => "cube-array",
        (Some(Dim::DimBuffer), _) => "buffer",
        (_, false) => "2d",
        (_, true) => "2d-array",
    }
}

/// `Rgba16f` as `rgba16float`.
fn format_name(format: u32) -> Option<String> {
    let name = spell_named("ImageFormat", format).to_lowercase();
    let endings = [("snorm", "snorm"), ("ui", "uint"), ("i", "sint"), ("f", "float"), ("", "unorm")];
    match name.as_str() {
        "unknown" => None,
        "r11fg11fb10f" => Some("rg11b10ufloat".into()),
        _ => endings.iter().find_map(|(short, long)| Some(format!("{}{long}", name.strip_suffix(short)?))),
    }
}

/// A block gives one for each member.
fn stage_variables(index: &Index, variable: Id, ty: Id, is_interpolated: bool) -> Vec<Variable> {
    let whole = (variable, None);
    let describe = |target: Target, ty: Id, location: Option<u32>| {
        let has = |decoration| index.has(target, decoration) || index.has(whole, decoration);
        let pick = |choices: [(Decoration, &'static str); 2], usual| {
            choices.into_iter().find(|choice| has(choice.0)).map_or(usual, |choice| choice.1)
        };
        let manner = pick([(Decoration::Flat, "flat"), (Decoration::NoPerspective, "linear")], "perspective");
        let place = pick([(Decoration::Centroid, "centroid"), (Decoration::Sample, "sample")], "center");
        let location = index.decoration(target, Decoration::Location).or(location);
        Variable {
            name: index.name(target).unwrap_or_default(),
            location,
            builtin: index.decoration(target, Decoration::BuiltIn).map(|word| spell_named("BuiltIn", word)),
            type_name: type_name(index, ty, MAX_DEPTH),
            interpolation: (is_interpolated && location.is_some()).then_some((manner, place)),
        }
    };
    let first = index.decoration(whole, Decoration::Location);
    match index.args(ty, Op::TypeStruct) {
        Some(members) => (0..)
            .zip(members)
            .map(|(number, &member)| {
                describe((ty, Some(number)), member, first.map(|first| first.saturating_add(number)))
            })
            .collect(),
        None => vec![describe(whole, ty, None)],
    }
}
