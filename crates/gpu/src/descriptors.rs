//! Turns a pass's bindings into a pipeline layout and bound descriptor sets.

use crate::execution::Execution;
use crate::resources::Resources;
use crate::{Error, convert};
use ash::vk;
use shaderlift_job::{Binding, Resource};

impl Execution<'_> {
    /// Binds the resources, and returns the layout that the pass's pipeline must have.
    pub fn bind(
        &mut self,
        resources: &Resources,
        bindings: &[Binding],
        point: vk::PipelineBindPoint,
    ) -> Result<vk::PipelineLayout, Error> {
        let groups = bindings.iter().map(|binding| binding.group + 1).max().unwrap_or(0);
        let set_layouts = (0..groups).map(|group| self.create_set_layout(bindings, group));
        let set_layouts = set_layouts.collect::<Result<Vec<_>, _>>()?;
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        let layout = unsafe { self.device.create_pipeline_layout(&info, None) };
        let layout = self.own(layout, ash::Device::destroy_pipeline_layout)?;
        if groups > 0 {
            let sets = self.allocate_sets(bindings, &set_layouts)?;
            for binding in bindings {
                self.write_descriptor(resources, sets[binding.group as usize], binding)?;
            }
            unsafe { self.device.cmd_bind_descriptor_sets(self.commands, point, layout, 0, &sets, &[]) };
        }
        Ok(layout)
    }

    fn create_set_layout(
        &mut self,
        bindings: &[Binding],
        group: u32,
    ) -> Result<vk::DescriptorSetLayout, Error> {
        let entry = |binding: &Binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding.binding)
                .descriptor_type(convert::descriptor_type(binding.resource))
                .descriptor_count(1)
                .stage_flags(convert::stages(binding.visibility))
        };
        let entries: Vec<_> = bindings.iter().filter(|binding| binding.group == group).map(entry).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        let layout = unsafe { self.device.create_descriptor_set_layout(&info, None) };
        self.own(layout, ash::Device::destroy_descriptor_set_layout)
    }

    fn allocate_sets(
        &mut self,
        bindings: &[Binding],
        layouts: &[vk::DescriptorSetLayout],
    ) -> Result<Vec<vk::DescriptorSet>, Error> {
        let size = |binding: &Binding| vk::DescriptorPoolSize {
            ty: convert::descriptor_type(binding.resource),
            descriptor_count: 1,
        };
        let sizes: Vec<_> = bindings.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
        let pool = unsafe { self.device.create_descriptor_pool(&info, None) };
        let pool = self.own(pool, ash::Device::destroy_descriptor_pool)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(layouts);
        Ok(unsafe { self.device.allocate_descriptor_sets(&info) }?)
    }

    fn write_descriptor(
        &mut self,
        resources: &Resources,
        set: vk::DescriptorSet,
        binding: &Binding,
    ) -> Result<(), Error> {
        let mut buffers = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
        let mut images = [vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL)];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(binding.binding)
            .descriptor_type(convert::descriptor_type(binding.resource));
        let write = match binding.resource {
            Resource::UniformBuffer { buffer } | Resource::StorageBuffer { buffer, .. } => {
                buffers[0].buffer = resources.buffers[buffer].raw;
                write.buffer_info(&buffers)
            }
            Resource::Texture { texture, view, .. } | Resource::StorageTexture { texture, view, .. } => {
                images[0].image_view = self.create_view(resources, texture, view)?;
                write.image_info(&images)
            }
            Resource::Sampler { sampler } => {
                images[0].sampler = resources.samplers[sampler];
                write.image_info(&images)
            }
        };
        unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }
}
