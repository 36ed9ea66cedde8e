//! Describes a module from its SPIR-V, whether that is ours or a stranger's.

use std::collections::BTreeMap;

use shaderlift_ir::{self as ir, SampleType};
use shaderlift_spirv::interface::{self, Interface, Kind};

use super::{
    BindGroupLayout, BindGroupLayoutEntry, BindingLayout, Member, ModuleInterface, PipelineInterface,
    Reflection, Resource, StageVariable,
};
use crate::{BindingKind, Format, Module, Options, Origin, Pass, Stage, Target};

/// A capability, the feature of Vulkan that it needs, and that of WebGPU.
const FEATURES: [(&str, &str, &str); 27] = [
    ("ClipDistance", "shaderClipDistance", "clip-distances"),
    ("CullDistance", "shaderCullDistance", ""),
    ("DemoteToHelperInvocation", "shaderDemoteToHelperInvocation", ""),
    ("DrawParameters", "shaderDrawParameters", ""),
    ("Float16", "shaderFloat16", "shader-f16"),
    ("Float64", "shaderFloat64", ""),
    ("Geometry", "geometryShader", "primitive-index"),
    ("GroupNonUniform", "", "subgroups"),
    ("ImageCubeArray", "imageCubeArray", ""),
    ("ImageGatherExtended", "shaderImageGatherExtended", ""),
    ("Int16", "shaderInt16", ""),
    ("Int64", "shaderInt64", ""),
    ("Int64Atomics", "shaderBufferInt64Atomics", ""),
    ("Int8", "shaderInt8", ""),
    ("MeshShadingEXT", "meshShader", ""),
    ("MinLod", "shaderResourceMinLod", ""),
    ("PhysicalStorageBufferAddresses", "bufferDeviceAddress", ""),
    ("SampleRateShading", "sampleRateShading", ""),
    ("SampledCubeArray", "imageCubeArray", ""),
    ("ShaderLayer", "shaderOutputLayer", ""),
    ("ShaderViewportIndex", "shaderOutputViewportIndex", ""),
    ("SignedZeroInfNanPreserve", "shaderSignedZeroInfNanPreserveFloat32", ""),
    ("StorageImageExtendedFormats", "shaderStorageImageExtendedFormats", ""),
    ("StorageImageReadWithoutFormat", "shaderStorageImageReadWithoutFormat", ""),
    ("StorageImageWriteWithoutFormat", "shaderStorageImageWriteWithoutFormat", ""),
    ("Tessellation", "tessellationShader", ""),
    ("WorkgroupMemoryExplicitLayoutKHR", "workgroupMemoryExplicitLayout", ""),
];

impl ModuleInterface {
    /// Every origin is unknown. `places` are those of a language without groups.
    pub(crate) fn new(
        module: &Module,
        interface: &Interface,
        places: &[((u32, u32), u32, String)],
        options: &Options,
    ) -> Self {
        let resource = |own: &interface::Resource| {
            let slot =
                places.iter().find(|place| place.0 == (own.group, own.binding)).map(|place| place.2.clone());
            Resource { slot, ..Resource::new(own) }
        };
        let mut resources: Vec<Resource> = interface.resources.iter().map(resource).collect();
        // One buffer may be declared under several types.
        resources.dedup_by_key(|resource| (resource.group, resource.binding));
        let is_webgpu = options.effective_target() == Target::Webgpu;
        let has_features = is_webgpu || matches!(options.to, Format::Spv | Format::Spvasm | Format::Glsl);
        Self {
            name: module.name.clone(),
            stage: module.stage,
            entry_point: module.entry_point.clone(),
            workgroup_size: module.workgroup_size,
            inputs: interface.inputs.iter().map(StageVariable::new).collect(),
            outputs: interface.outputs.iter().map(StageVariable::new).collect(),
            features: if has_features { features(module.stage, interface, is_webgpu) } else { Vec::new() },
            limits: if is_webgpu { limits(interface) } else { BTreeMap::new() },
            resources,
        }
    }

    /// A module in another language has the interface of the SPIR-V that the same program gives.
    pub(crate) fn of_guest(
        module: &Module,
        (program, tree): (&ir::Program, &ir::Tree),
        capabilities: &ir::Capabilities,
        places: &[((u32, u32), u32, String)],
        options: &Options,
    ) -> Result<Self, ir::Diagnostic> {
        let spirv = match module.code.words() {
            Some(words) => shaderlift_spirv::Module::from_words(words),
            None => {
                shaderlift_spirv::Module::from_words(&shaderlift_emit::spirv(program, tree, capabilities)?)
            }
        }?;
        let interface = interface::describe(&spirv, &interface::entry_points(&spirv)[0])?;
        let mut described = Self::new(module, &interface, places, options);
        described.add_guest(program, tree);
        Ok(described)
    }

    fn add_guest(&mut self, program: &ir::Program, tree: &ir::Tree) {
        let mut members = super::members::find(program, tree);
        for (index, guest) in program.interface.resources.iter().enumerate() {
            let own = self
                .resources
                .iter_mut()
                .find(|own| (own.group, own.binding) == program.interface.slot(index));
            let (Some(own), Some(origin)) = (own, &guest.origin) else { continue };
            (own.origin, own.description) = (Origin(origin.clone()), origin.to_string());
            own.members = std::mem::take(&mut members[index]);
            if let ir::ResourceKind::Sampler { comparison } = guest.kind {
                own.comparison = comparison;
            }
        }
    }
}

impl Resource {
    fn new(own: &interface::Resource) -> Self {
        let (kind, shape) = match own.kind {
            Kind::Uniform => (BindingKind::UniformBuffer, None),
            Kind::Storage => (BindingKind::StorageBuffer, None),
            Kind::Texture { shape, .. } => (BindingKind::Texture, Some(shape)),
            Kind::StorageTexture { shape, .. } => (BindingKind::StorageTexture, Some(shape)),
            Kind::Sampler { .. } => (BindingKind::Sampler, None),
        };
        let sample_type = match own.kind {
            Kind::Texture { sample_type: SampleType::Float, .. } => Some("float"),
            Kind::Texture { sample_type: SampleType::Uint, .. } => Some("uint"),
            Kind::Texture { sample_type: SampleType::Sint, .. } => Some("sint"),
            Kind::Texture { sample_type: SampleType::Depth, .. } => Some("depth"),
            _ => None,
        };
        let member = |member: &interface::Member| Member {
            name: member.name.clone(),
            offset: member.offset,
            size: member.size,
            type_name: member.type_name.clone(),
        };
        let origin = Origin(ir::origin::Origin::Unknown);
        Self {
            name: own.name.clone(),
            group: own.group,
            binding: own.binding,
            slot: None,
            kind,
            readable: own.readable,
            writable: own.writable,
            // Structures are padded in uniform buffers.
            min_size: if own.kind == Kind::Uniform { own.size.saturating_add(15) & !15 } else { own.size },
            shape,
            sample_type,
            multisampled: matches!(own.kind, Kind::Texture { multisampled: true, .. }),
            format: if let Kind::StorageTexture { format, .. } = &own.kind { format.clone() } else { None },
            comparison: matches!(own.kind, Kind::Sampler { comparison: true, .. }),
            filtering: matches!(
                own.kind,
                Kind::Sampler { filtering: true, .. } | Kind::Sampler { comparison: true, .. }
            ),
            members: own.members.iter().map(member).collect(),
            description: origin.to_string(),
            origin,
        }
    }

    fn layout(&self) -> BindingLayout {
        let view_dimension = self.shape.unwrap_or_default();
        let buffer = |r#type| BindingLayout::Buffer { r#type, min_binding_size: self.min_size };
        match self.kind {
            BindingKind::UniformBuffer => buffer("uniform"),
            BindingKind::StorageBuffer => buffer(if self.writable { "storage" } else { "read-only-storage" }),
            BindingKind::Sampler if self.comparison => BindingLayout::Sampler { r#type: "comparison" },
            BindingKind::Sampler if self.filtering => BindingLayout::Sampler { r#type: "filtering" },
            BindingKind::Sampler => BindingLayout::Sampler { r#type: "non-filtering" },
            BindingKind::Texture => {
                let sample_type = match self.sample_type.unwrap_or_default() {
                    "float" if self.multisampled => "unfilterable-float",
                    other => other,
                };
                BindingLayout::Texture { sample_type, view_dimension, multisampled: self.multisampled }
            }
            BindingKind::StorageTexture => {
                let access = match (self.readable, self.writable) {
                    (true, true) => "read-write",
                    (true, false) => "read-only",
                    (false, _) => "write-only",
                };
                BindingLayout::StorageTexture {
                    access,
                    format: self.format.clone().unwrap_or_default(),
                    view_dimension,
                }
            }
        }
    }
}

impl StageVariable {
    fn new(own: &interface::Variable) -> Self {
        let (interpolation, sampling) = own.interpolation.unzip();
        let (name, builtin, type_name) = (own.name.clone(), own.builtin.clone(), own.type_name.clone());
        Self { name, location: own.location, builtin, type_name, interpolation, sampling }
    }
}

fn features(stage: Stage, interface: &Interface, is_webgpu: bool) -> Vec<String> {
    let has = |capability: &str| interface.capabilities.iter().any(|declared| declared == capability);
    let listed = FEATURES.iter().filter(|row| has(row.0)).map(|row| if is_webgpu { row.2 } else { row.1 });
    let writes = interface.resources.iter().any(|resource| resource.writable);
    let implied = [
        (writes && stage == Stage::Fragment, "fragmentStoresAndAtomics"),
        (writes && !matches!(stage, Stage::Fragment | Stage::Compute), "vertexPipelineStoresAndAtomics"),
        (has("Float64") && has("SignedZeroInfNanPreserve"), "shaderSignedZeroInfNanPreserveFloat64"),
        (has("Int64Atomics") && has("WorkgroupMemoryExplicitLayoutKHR"), "shaderSharedInt64Atomics"),
    ];
    let implied = implied.into_iter().filter(|row| row.0 && !is_webgpu).map(|row| row.1);
    let mut names: Vec<String> =
        listed.chain(implied).filter(|name| !name.is_empty()).map(Into::into).collect();
    names.sort();
    names.dedup();
    names
}

fn limits(interface: &Interface) -> BTreeMap<String, u32> {
    let count = |is_of_kind: fn(&Kind) -> bool| {
        interface.resources.iter().filter(|it| is_of_kind(&it.kind)).count() as u32
    };
    let above =
        |numbers: &mut dyn Iterator<Item = u32>| numbers.max().map_or(0, |most| most.saturating_add(1));
    let varyings = interface.inputs.iter().chain(&interface.outputs).filter(|it| it.interpolation.is_some());
    let [x, y, z] = interface.workgroup_size.unwrap_or_default();
    let needs = [
        ("maxBindGroups", above(&mut interface.resources.iter().map(|resource| resource.group)), 4),
        (
            "maxBindingsPerBindGroup",
            above(&mut interface.resources.iter().map(|resource| resource.binding)),
            1000,
        ),
        ("maxComputeInvocationsPerWorkgroup", x.saturating_mul(y).saturating_mul(z), 256),
        ("maxComputeWorkgroupSizeX", x, 256),
        ("maxComputeWorkgroupSizeY", y, 256),
        ("maxComputeWorkgroupStorageSize", interface.workgroup_bytes, 16 << 10),
        ("maxInterStageShaderVariables", above(&mut varyings.filter_map(|varying| varying.location)), 16),
        ("maxSampledTexturesPerShaderStage", count(|kind| matches!(kind, Kind::Texture { .. })), 16),
        ("maxSamplersPerShaderStage", count(|kind| matches!(kind, Kind::Sampler { .. })), 16),
        ("maxStorageBuffersPerShaderStage", count(|kind| *kind == Kind::Storage), 8),
        ("maxStorageTexturesPerShaderStage", count(|kind| matches!(kind, Kind::StorageTexture { .. })), 4),
        ("maxUniformBuffersPerShaderStage", count(|kind| *kind == Kind::Uniform), 12),
    ];
    needs.into_iter().filter(|need| need.1 > need.2).map(|(name, needed, _)| (name.into(), needed)).collect()
}

impl Reflection {
    /// No device has nearly this many groups, and each takes a layout whether it is used or not.
    const MAX_GROUPS: u32 = 256;

    pub(crate) fn new(target: Target, modules: Vec<ModuleInterface>, passes: &[Pass]) -> Self {
        let pipeline = |pass: &Pass| {
            let indices: Vec<usize> = match *pass {
                Pass::Compute { module } => vec![module],
                Pass::Render { vertex, fragment } => vertex.into_iter().chain(fragment).collect(),
            };
            let mut layouts = Vec::<BindGroupLayout>::new();
            for module in indices.iter().map(|&index| &modules[index]).filter(|_| target == Target::Webgpu) {
                let visibility = match module.stage {
                    Stage::Vertex => 1,
                    Stage::Fragment => 2,
                    _ => 4,
                };
                for resource in module.resources.iter().filter(|resource| resource.group < Self::MAX_GROUPS) {
                    let group = resource.group as usize;
                    layouts.resize(layouts.len().max(group + 1), BindGroupLayout::default());
                    let entry = BindGroupLayoutEntry {
                        binding: resource.binding,
                        visibility,
                        layout: resource.layout(),
                    };
                    layouts[group].entries.push(entry);
                }
            }
            layouts.iter_mut().for_each(|layout| layout.entries.sort_by_key(|entry| entry.binding));
            PipelineInterface { modules: indices, bind_group_layouts: layouts }
        };
        Self { version: Self::VERSION, target, pipelines: passes.iter().map(pipeline).collect(), modules }
    }
}
