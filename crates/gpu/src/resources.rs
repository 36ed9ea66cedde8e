//! Creates and fills a job's buffers, images and samplers, and copies images back.

use crate::execution::Execution;
use crate::support::{at_most, require};
use crate::{Error, convert};
use ash::vk;
use shaderlift_job::{Job, Pass, Resource, Sampler, TexelKind, Texture, TextureView, ViewDimension};

/// The Vulkan objects for a job's resources, under the job's indices.
pub(crate) struct Resources {
    pub buffers: Vec<HostBuffer>,
    pub images: Vec<vk::Image>,
    pub samplers: Vec<vk::Sampler>,
}

/// A buffer in coherent memory that stays mapped until the execution ends.
#[derive(Clone, Copy)]
pub(crate) struct HostBuffer {
    pub raw: vk::Buffer,
    mapping: *mut u8,
    size: usize,
}

impl HostBuffer {
    /// # Safety
    ///
    /// The execution must be alive, and the device idle.
    pub unsafe fn contents(&self) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.mapping, self.size) }
    }
}

impl Execution<'_> {
    pub fn create_resources(&mut self) -> Result<Resources, Error> {
        let job = self.job;
        let buffers = job.buffers.iter().map(|buffer| self.create_buffer(buffer.size, &buffer.data));
        let buffers = buffers.collect::<Result<_, _>>()?;
        let images = job.textures.iter().zip(image_uses(job));
        let images = images.map(|(texture, uses)| self.create_image(texture, uses));
        let images = images.collect::<Result<_, _>>()?;
        let samplers = job.samplers.iter().map(|sampler| self.create_sampler(sampler));
        Ok(Resources { buffers, images, samplers: samplers.collect::<Result<_, _>>()? })
    }

    fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory, Error> {
        let types = self.gpu.memory.memory_types_as_slice();
        let index = (0..types.len())
            .find(|&index| {
                needs.memory_type_bits >> index & 1 == 1 && types[index].property_flags.contains(flags)
            })
            .ok_or_else(|| Error::Unsupported("it lacks a suitable type of memory".into()))?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index as u32);
        self.own(unsafe { self.device.allocate_memory(&info, None) }, ash::Device::free_memory)
    }

    /// Makes a buffer of `size` bytes that holds `data` and then zeros.
    fn create_buffer(&mut self, size: u64, data: &[u8]) -> Result<HostBuffer, Error> {
        use vk::{BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};
        at_most(size, u32::MAX, "bytes in a resource")?;
        let usage = Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        let raw = self.own(unsafe { self.device.create_buffer(&info, None) }, ash::Device::destroy_buffer)?;
        let needs = unsafe { self.device.get_buffer_memory_requirements(raw) };
        let memory = self.allocate(needs, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
        let size = size as usize;
        unsafe {
            self.device.bind_buffer_memory(raw, memory, 0)?;
            let mapping = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
            mapping.write_bytes(0, size);
            std::slice::from_raw_parts_mut(mapping, size)[..data.len()].copy_from_slice(data);
            Ok(HostBuffer { raw, mapping, size })
        }
    }

    fn create_image(&mut self, texture: &Texture, uses: ImageUses) -> Result<vk::Image, Error> {
        let [width, height, depth] = texture.size;
        let info = vk::ImageCreateInfo::default()
            .flags(uses.flags)
            .usage(uses.usage)
            .image_type(convert::image_type(texture.dimension))
            .format(convert::format(texture.format))
            .extent(vk::Extent3D { width, height, depth: depth / texture.layers() })
            .mip_levels(texture.levels)
            .array_layers(texture.layers())
            .samples(vk::SampleCountFlags::from_raw(texture.samples));
        self.check_image(texture, &info)?;
        let image = self.own(unsafe { self.device.create_image(&info, None) }, ash::Device::destroy_image)?;
        let needs = unsafe { self.device.get_image_memory_requirements(image) };
        let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        unsafe { self.device.bind_image_memory(image, memory, 0) }?;
        self.upload(texture, image)?;
        Ok(image)
    }

    fn check_image(&self, texture: &Texture, info: &vk::ImageCreateInfo) -> Result<(), Error> {
        let limits = unsafe {
            self.gpu.instance.raw.get_physical_device_image_format_properties(
                self.gpu.physical,
                info.format,
                info.image_type,
                info.tiling,
                info.usage,
                info.flags,
            )
        };
        let fits = limits.is_ok_and(|limits| {
            info.extent.width <= limits.max_extent.width
                && info.extent.height <= limits.max_extent.height
                && info.extent.depth <= limits.max_extent.depth
                && info.array_layers <= limits.max_array_layers
                && info.mip_levels <= limits.max_mip_levels
                && limits.sample_counts.contains(info.samples)
        });
        let Texture { label, format, size, .. } = texture;
        require(fits, &format!("{} images of {size:?} texels, as `{label}` is used", format.name()))
    }

    fn upload(&mut self, texture: &Texture, image: vk::Image) -> Result<(), Error> {
        const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;
        let range = subresources(texture, texture.whole_view(ViewDimension::D2));
        let barriers = [vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_TRANSFER)
            .dst_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .new_layout(GENERAL)
            .image(image)
            .subresource_range(range)];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        let (device, commands) = (self.device, self.commands);
        unsafe {
            device.cmd_pipeline_barrier2(commands, &dependency);
            if texture.samples == 1 {
                let staging = self.create_buffer(texture.total_bytes(), &texture.data)?;
                device.cmd_copy_buffer_to_image(
                    commands,
                    staging.raw,
                    image,
                    GENERAL,
                    &level_copies(texture),
                );
            } else if texture.format.kind() == TexelKind::Depth {
                device.cmd_clear_depth_stencil_image(commands, image, GENERAL, &Default::default(), &[range]);
            } else {
                device.cmd_clear_color_image(commands, image, GENERAL, &Default::default(), &[range]);
            }
        }
        Ok(())
    }

    /// Records a copy of a whole texture into a new buffer.
    pub fn download(&mut self, resources: &Resources, index: usize) -> Result<HostBuffer, Error> {
        let texture = &self.job.textures[index];
        let staging = self.create_buffer(texture.total_bytes(), &[])?;
        unsafe {
            self.device.cmd_copy_image_to_buffer(
                self.commands,
                resources.images[index],
                vk::ImageLayout::GENERAL,
                staging.raw,
                &level_copies(texture),
            );
        }
        Ok(staging)
    }

    pub fn create_view(
        &mut self,
        resources: &Resources,
        index: usize,
        view: TextureView,
    ) -> Result<vk::ImageView, Error> {
        let texture = &self.job.textures[index];
        let info = vk::ImageViewCreateInfo::default()
            .image(resources.images[index])
            .view_type(convert::view_type(view.dimension))
            .format(convert::format(texture.format))
            .subresource_range(subresources(texture, view));
        self.own(unsafe { self.device.create_image_view(&info, None) }, ash::Device::destroy_image_view)
    }

    fn create_sampler(&mut self, sampler: &Sampler) -> Result<vk::Sampler, Error> {
        let limits = &self.gpu.properties.limits;
        let [u, v, w] = sampler.address.map(convert::address_mode);
        // Anisotropy is an upper bound, which a device may always stay below.
        let anisotropy = (sampler.max_anisotropy as f32).min(limits.max_sampler_anisotropy);
        let largest_bias = limits.max_sampler_lod_bias;
        require(sampler.lod_bias.abs() <= largest_bias, "so large a sampler LOD bias")?;
        let info = vk::SamplerCreateInfo::default()
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .mag_filter(convert::filter(sampler.mag_filter))
            .min_filter(convert::filter(sampler.min_filter))
            .mipmap_mode(convert::mipmap_mode(sampler.mip_filter))
            .min_lod(sampler.min_lod)
            .max_lod(sampler.max_lod.max(sampler.min_lod))
            .mip_lod_bias(sampler.lod_bias)
            .anisotropy_enable(anisotropy > 1.0)
            .max_anisotropy(anisotropy)
            .compare_enable(sampler.compare.is_some())
            .compare_op(sampler.compare.map(convert::compare).unwrap_or_default())
            .border_color(convert::border(sampler.border));
        self.own(unsafe { self.device.create_sampler(&info, None) }, ash::Device::destroy_sampler)
    }
}

#[derive(Clone, Copy)]
struct ImageUses {
    usage: vk::ImageUsageFlags,
    flags: vk::ImageCreateFlags,
}

/// What the passes do with each texture.
fn image_uses(job: &Job) -> Vec<ImageUses> {
    use vk::ImageUsageFlags as Usage;
    let copied = ImageUses { usage: Usage::TRANSFER_SRC | Usage::TRANSFER_DST, flags: Default::default() };
    let mut uses = vec![copied; job.textures.len()];
    for pass in &job.passes {
        for binding in pass.bindings() {
            let (texture, view, usage) = match binding.resource {
                Resource::Texture { texture, view, .. } => (texture, view, Usage::SAMPLED),
                Resource::StorageTexture { texture, view, .. } => (texture, view, Usage::STORAGE),
                _ => continue,
            };
            uses[texture].usage |= usage;
            if matches!(view.dimension, ViewDimension::Cube | ViewDimension::CubeArray) {
                uses[texture].flags |= vk::ImageCreateFlags::CUBE_COMPATIBLE;
            }
        }
        if let Pass::Render(pass) = pass {
            for target in &pass.colors {
                uses[target.texture].usage |= Usage::COLOR_ATTACHMENT;
            }
            if let Some(target) = pass.depth {
                uses[target.texture].usage |= Usage::DEPTH_STENCIL_ATTACHMENT;
            }
        }
    }
    uses
}

fn subresources(texture: &Texture, view: TextureView) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask: convert::aspect(texture.format),
        base_mip_level: view.base_level,
        level_count: view.levels,
        base_array_layer: view.base_layer,
        layer_count: view.layers,
    }
}

fn level_copies(texture: &Texture) -> Vec<vk::BufferImageCopy> {
    let mut offset = 0;
    let copy = |level| {
        let [width, height, depth] = texture.level_size(level);
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(convert::aspect(texture.format))
            .mip_level(level)
            .layer_count(texture.layers());
        let copy = vk::BufferImageCopy::default()
            .buffer_offset(offset)
            .image_subresource(layers)
            .image_extent(vk::Extent3D { width, height, depth: depth / texture.layers() });
        offset += texture.level_bytes(level);
        copy
    };
    (0..texture.levels).map(copy).collect()
}
