//! Builds the pipeline of each pass, and records its dispatch or draw.

use crate::execution::Execution;
use crate::resources::Resources;
use crate::{Error, convert, support};
use ash::vk;
use shaderlift_job::{ComputePass, RenderPass, TexelKind, Texture, TextureView, ViewDimension, Viewport};
use std::ffi::CString;

const TARGET_VIEW: TextureView =
    TextureView { dimension: ViewDimension::D2, base_level: 0, levels: 1, base_layer: 0, layers: 1 };

struct Shader {
    module: vk::ShaderModule,
    entry_point: CString,
}

impl Shader {
    fn stage(&self, stage: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(self.module).name(&self.entry_point)
    }
}

impl Execution<'_> {
    fn create_shader(&mut self, index: usize) -> Result<Shader, Error> {
        let module = &self.job.modules[index];
        let entry_point = CString::new(module.entry_point.as_str())
            .map_err(|_| Error::Unsupported("an entry point's name holds a NUL".into()))?;
        let info = vk::ShaderModuleCreateInfo::default().code(support::spirv(module)?);
        let module = unsafe { self.device.create_shader_module(&info, None) };
        Ok(Shader { module: self.own(module, ash::Device::destroy_shader_module)?, entry_point })
    }

    fn bind_pipeline(
        &mut self,
        created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
        point: vk::PipelineBindPoint,
    ) -> Result<(), Error> {
        let pipeline = created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        let pipeline = self.own(pipeline, ash::Device::destroy_pipeline)?;
        unsafe { self.device.cmd_bind_pipeline(self.commands, point, pipeline) };
        Ok(())
    }

    pub fn dispatch(&mut self, resources: &Resources, pass: &ComputePass) -> Result<(), Error> {
        let layout = self.bind(resources, &pass.bindings, vk::PipelineBindPoint::COMPUTE)?;
        let shader = self.create_shader(pass.module)?;
        let mut stage = shader.stage(vk::ShaderStageFlags::COMPUTE);
        let mut subgroups = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        if let Some(size) = self.job.modules[pass.module].subgroup_size {
            subgroups.required_subgroup_size = size;
            stage = stage
                .flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS)
                .push_next(&mut subgroups);
        }
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let created = unsafe { self.device.create_compute_pipelines(Default::default(), &[info], None) };
        self.bind_pipeline(created, vk::PipelineBindPoint::COMPUTE)?;
        let [x, y, z] = pass.workgroups;
        unsafe { self.device.cmd_dispatch(self.commands, x, y, z) };
        Ok(())
    }

    pub fn draw(&mut self, resources: &Resources, pass: &RenderPass) -> Result<(), Error> {
        let textures = &self.job.textures;
        let first =
            pass.colors.first().map(|target| target.texture).or(pass.depth.map(|target| target.texture));
        let first = &textures[first.expect("a checked draw has a target")];
        self.bind_graphics_pipeline(resources, pass, first)?;

        let mut colors = Vec::new();
        for target in &pass.colors {
            let clear = target.clear.map(|color| clear_color(color, textures[target.texture].format.kind()));
            colors.push(self.attachment(resources, target.texture, clear)?);
        }
        let mut depth = vk::RenderingAttachmentInfo::default();
        if let Some(target) = pass.depth {
            let clear = target.clear.map(|depth| vk::ClearValue {
                depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 },
            });
            depth = self.attachment(resources, target.texture, clear)?;
        }
        let info = vk::RenderingInfo::default()
            .render_area(area(first))
            .layer_count(1)
            .color_attachments(&colors)
            .depth_attachment(&depth);
        unsafe {
            self.device.cmd_begin_rendering(self.commands, &info);
            self.device.cmd_draw(self.commands, pass.vertices, pass.instances, 0, 0);
            self.device.cmd_end_rendering(self.commands);
        }
        Ok(())
    }

    fn attachment(
        &mut self,
        resources: &Resources,
        texture: usize,
        clear: Option<vk::ClearValue>,
    ) -> Result<vk::RenderingAttachmentInfo<'static>, Error> {
        let load = clear.map_or(vk::AttachmentLoadOp::LOAD, |_| vk::AttachmentLoadOp::CLEAR);
        Ok(vk::RenderingAttachmentInfo::default()
            .image_view(self.create_view(resources, texture, TARGET_VIEW)?)
            .image_layout(vk::ImageLayout::GENERAL)
            .load_op(load)
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(clear.unwrap_or_default()))
    }

    fn bind_graphics_pipeline(
        &mut self,
        resources: &Resources,
        pass: &RenderPass,
        target: &Texture,
    ) -> Result<(), Error> {
        let layout = self.bind(resources, &pass.bindings, vk::PipelineBindPoint::GRAPHICS)?;
        let vertex = self.create_shader(pass.vertex)?;
        let fragment = pass.fragment.map(|module| self.create_shader(module)).transpose()?;
        let mut stages = vec![vertex.stage(vk::ShaderStageFlags::VERTEX)];
        stages.extend(fragment.as_ref().map(|shader| shader.stage(vk::ShaderStageFlags::FRAGMENT)));

        let format = |texture: usize| convert::format(self.job.textures[texture].format);
        let color_formats: Vec<_> = pass.colors.iter().map(|target| format(target.texture)).collect();
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&color_formats)
            .depth_attachment_format(pass.depth.map(|target| format(target.texture)).unwrap_or_default());
        let masks =
            pass.colors.iter().map(|target| vk::ColorComponentFlags::from_raw(target.write_mask & 0xf));
        let blends: Vec<_> = masks
            .map(|mask| vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask))
            .collect();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let mut depth = vk::PipelineDepthStencilStateCreateInfo::default();
        if let Some(target) = pass.depth {
            depth = depth
                .depth_test_enable(true)
                .depth_write_enable(target.write)
                .depth_compare_op(convert::compare(target.compare));
        }

        let Viewport { x, y, width, height, min_depth, max_depth } = pass.viewport;
        let viewports = [vk::Viewport { x, y, width, height, min_depth, max_depth }];
        let scissors = [area(target)];
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let attributes = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(convert::topology(pass.topology));
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(convert::cull(pass.cull))
            .front_face(convert::front_face(pass.front_face))
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(target.samples));
        let info = vk::GraphicsPipelineCreateInfo::default()
            .layout(layout)
            .stages(&stages)
            .vertex_input_state(&attributes)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .push_next(&mut rendering);
        let created = unsafe { self.device.create_graphics_pipelines(Default::default(), &[info], None) };
        self.bind_pipeline(created, vk::PipelineBindPoint::GRAPHICS)
    }
}

fn area(target: &Texture) -> vk::Rect2D {
    vk::Extent2D { width: target.size[0], height: target.size[1] }.into()
}

fn clear_color(color: [f32; 4], kind: TexelKind) -> vk::ClearValue {
    let color = match kind {
        TexelKind::Uint => vk::ClearColorValue { uint32: color.map(|channel| channel as u32) },
        TexelKind::Sint => vk::ClearColorValue { int32: color.map(|channel| channel as i32) },
        TexelKind::Float | TexelKind::Depth => vk::ClearColorValue { float32: color },
    };
    vk::ClearValue { color }
}
