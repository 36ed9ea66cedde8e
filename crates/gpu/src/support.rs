//! Checks a job against the device's limits and features, which drivers leave to their callers.

use crate::{Error, Gpu, convert};
use ash::vk;
use rspirv::spirv::{Capability, ExecutionMode, MAGIC_NUMBER, Op};
use shaderlift_job::{AddressMode, Binding, Code, Job, Module, Pass, Resource};

const HEADER_WORDS: usize = 5;

pub(crate) fn check(gpu: &Gpu, job: &Job) -> Result<(), Error> {
    let limits = &gpu.properties.limits;
    job.modules.iter().try_for_each(|module| check_module(gpu, module))?;
    for sampler in &job.samplers {
        let mirrors_once = sampler.address.contains(&AddressMode::MirrorClampToEdge);
        require(gpu.features.mirror_clamp || !mirrors_once, "mirror-once addressing")?;
    }
    for pass in &job.passes {
        check_bindings(limits, job, pass.bindings())?;
        match pass {
            Pass::Compute(pass) => {
                for (count, limit) in pass.workgroups.iter().zip(limits.max_compute_work_group_count) {
                    at_most(*count, limit, "workgroups along one axis")?;
                }
            }
            Pass::Render(pass) => {
                at_most(pass.colors.len() as u64, limits.max_color_attachments, "colour targets")?;
            }
        }
    }
    Ok(())
}

pub(crate) fn require(is_offered: bool, what: &str) -> Result<(), Error> {
    match is_offered {
        true => Ok(()),
        false => Err(Error::Unsupported(format!("it lacks {what}"))),
    }
}

pub(crate) fn at_most(count: impl Into<u64>, limit: impl Into<u64>, what: &str) -> Result<(), Error> {
    match (count.into(), limit.into()) {
        (count, limit) if count <= limit => Ok(()),
        (count, limit) => Err(Error::Unsupported(format!("{count} {what} exceed its {limit}"))),
    }
}

/// The module's words.
pub(crate) fn spirv(module: &Module) -> Result<&[u32], Error> {
    match &module.code {
        Code::Spirv(words) if words.len() > HEADER_WORDS && words[0] == MAGIC_NUMBER => Ok(words),
        _ => Err(Error::Unsupported(format!("module `{}` is not SPIR-V", module.label))),
    }
}

fn check_module(gpu: &Gpu, module: &Module) -> Result<(), Error> {
    if let Some(size) = module.subgroup_size {
        require(gpu.features.subgroup_sizes.contains(&size), &format!("subgroups of {size} lanes"))?;
    }
    let mut rest = &spirv(module)?[HEADER_WORDS..];
    while let Some(&first) = rest.first()
        && let Some((instruction, after)) = rest.split_at_checked((first as usize >> 16).max(1))
    {
        match (Op::from_u32(first & 0xffff), &instruction[1..]) {
            (Some(Op::Capability), &[capability]) => {
                if let Some(capability) = Capability::from_u32(capability) {
                    require(offers(gpu, capability), &format!("the {capability:?} capability"))?;
                }
            }
            (Some(Op::ExecutionMode), &[_, mode, x, y, z]) if mode == ExecutionMode::LocalSize as u32 => {
                let limits = &gpu.properties.limits;
                for (extent, limit) in [x, y, z].into_iter().zip(limits.max_compute_work_group_size) {
                    at_most(extent, limit, "invocations along one axis of a workgroup")?;
                }
                let invocations = u64::from(x) * u64::from(y) * u64::from(z);
                let limit = limits.max_compute_work_group_invocations;
                at_most(invocations, limit, "invocations in a workgroup")?;
            }
            (Some(Op::Function), _) => break,
            _ => {}
        }
        rest = after;
    }
    Ok(())
}

/// Covers the optional capabilities that translated modules declare.
fn offers(gpu: &Gpu, capability: Capability) -> bool {
    let features = &gpu.features;
    match capability {
        Capability::Float64 => features.core.shader_float64 == vk::TRUE,
        Capability::Int64 => features.core.shader_int64 == vk::TRUE,
        Capability::Int16 => features.core.shader_int16 == vk::TRUE,
        Capability::ClipDistance => features.core.shader_clip_distance == vk::TRUE,
        Capability::CullDistance => features.core.shader_cull_distance == vk::TRUE,
        Capability::MinLod => features.core.shader_resource_min_lod == vk::TRUE,
        Capability::SampledCubeArray => features.core.image_cube_array == vk::TRUE,
        Capability::Float16 => features.float16,
        Capability::Int64Atomics => features.int64_atomics,
        Capability::WorkgroupMemoryExplicitLayoutKHR => features.explicit_workgroup_layout,
        Capability::FragmentBarycentricKHR => features.barycentrics,
        _ => true,
    }
}

fn check_bindings(limits: &vk::PhysicalDeviceLimits, job: &Job, bindings: &[Binding]) -> Result<(), Error> {
    for binding in bindings {
        at_most(u64::from(binding.group) + 1, limits.max_bound_descriptor_sets, "descriptor sets")?;
        match binding.resource {
            Resource::UniformBuffer { buffer } => {
                at_most(
                    job.buffers[buffer].size,
                    limits.max_uniform_buffer_range,
                    "bytes in a uniform buffer",
                )?;
            }
            Resource::StorageBuffer { buffer, .. } => {
                at_most(
                    job.buffers[buffer].size,
                    limits.max_storage_buffer_range,
                    "bytes in a storage buffer",
                )?;
            }
            _ => {}
        }
    }
    use vk::{DescriptorType as Type, ShaderStageFlags as Stages};
    let per_stage = [
        (Type::UNIFORM_BUFFER, limits.max_per_stage_descriptor_uniform_buffers, "uniform buffers"),
        (Type::STORAGE_BUFFER, limits.max_per_stage_descriptor_storage_buffers, "storage buffers"),
        (Type::SAMPLED_IMAGE, limits.max_per_stage_descriptor_sampled_images, "textures"),
        (Type::STORAGE_IMAGE, limits.max_per_stage_descriptor_storage_images, "storage textures"),
        (Type::SAMPLER, limits.max_per_stage_descriptor_samplers, "samplers"),
    ];
    for (kind, limit, what) in per_stage {
        for stage in [Stages::COMPUTE, Stages::VERTEX, Stages::FRAGMENT] {
            let used = bindings.iter().filter(|binding| {
                convert::descriptor_type(binding.resource) == kind
                    && convert::stages(binding.visibility).contains(stage)
            });
            at_most(used.count() as u64, limit, what)?;
        }
    }
    Ok(())
}
