//! Checks that a job is consistent, so that a runner can hand it to a driver that checks nothing.

use crate::{
    Binding, Job, Pass, Readback, RenderPass, Resource, TexelKind, Texture, TextureDimension, TextureView,
    VERSION, ViewDimension,
};
use std::collections::BTreeSet;
use std::fmt;

/// The way in which a job contradicts itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidJob(String);

impl fmt::Display for InvalidJob {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "invalid job: {}", self.0)
    }
}

impl std::error::Error for InvalidJob {}

type Checked<T = ()> = Result<T, InvalidJob>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        match $condition {
            true => {}
            false => return Err(InvalidJob(format!($($message)*))),
        }
    };
}

fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Checked<&'a T> {
    list.get(index).ok_or_else(|| InvalidJob(format!("there is no {what} {index}")))
}

impl Job {
    /// Checks indices, sizes and views. Modules and device limits are not looked at.
    pub fn check(&self) -> Checked {
        ensure!(self.version == VERSION, "version {} is not {VERSION}", self.version);
        for buffer in &self.buffers {
            let (label, size) = (&buffer.label, buffer.size);
            ensure!(size != 0 && size % 4 == 0, "buffer `{label}` has the size {size}");
            ensure!(buffer.data.len() as u64 <= size, "buffer `{label}` has too much data");
        }
        self.textures.iter().try_for_each(check_texture)?;
        for pass in &self.passes {
            self.check_bindings(pass.bindings())?;
            match pass {
                Pass::Compute(pass) => _ = item(&self.modules, pass.module, "module")?,
                Pass::Render(pass) => self.check_draw(pass)?,
            }
        }
        for readback in &self.readbacks {
            match *readback {
                Readback::Buffer { buffer } => _ = item(&self.buffers, buffer, "buffer")?,
                Readback::Texture { texture } => {
                    let Texture { label, samples, .. } = item(&self.textures, texture, "texture")?;
                    ensure!(*samples == 1, "multisampled `{label}` cannot be read back");
                }
            }
        }
        Ok(())
    }

    fn check_bindings(&self, bindings: &[Binding]) -> Checked {
        let mut taken = BTreeSet::new();
        for &Binding { group, binding, resource, .. } in bindings {
            ensure!(taken.insert((group, binding)), "group {group} binds {binding} twice");
            match resource {
                Resource::UniformBuffer { buffer } | Resource::StorageBuffer { buffer, .. } => {
                    item(&self.buffers, buffer, "buffer")?;
                }
                Resource::Texture { texture, view, .. } | Resource::StorageTexture { texture, view, .. } => {
                    check_view(item(&self.textures, texture, "texture")?, view)?;
                }
                Resource::Sampler { sampler } => _ = item(&self.samplers, sampler, "sampler")?,
            }
        }
        Ok(())
    }

    fn check_draw(&self, pass: &RenderPass) -> Checked {
        for module in pass.fragment.into_iter().chain([pass.vertex]) {
            item(&self.modules, module, "module")?;
        }
        let viewport = pass.viewport;
        ensure!(viewport.width > 0.0 && viewport.height > 0.0, "a viewport is empty or mirrored");
        let colors = pass.colors.iter().map(|target| (target.texture, false));
        let mut shape = None;
        for (index, is_depth) in colors.chain(pass.depth.map(|target| (target.texture, true))) {
            let texture = item(&self.textures, index, "texture")?;
            let fits = texture.dimension == TextureDimension::D2
                && texture.format.block_edge() == 1
                && (texture.format.kind() == TexelKind::Depth) == is_depth;
            ensure!(fits, "`{}` cannot be such a target", texture.label);
            let own = (texture.size, texture.samples);
            ensure!(*shape.get_or_insert(own) == own, "a draw's targets differ in size");
        }
        ensure!(shape.is_some(), "a draw has no target");
        Ok(())
    }
}

fn check_texture(texture: &Texture) -> Checked {
    let label = &texture.label;
    let [width, height, depth] = texture.size;
    let longest = match texture.dimension {
        TextureDimension::D1 => {
            ensure!(height == 1, "1D texture `{label}` has a height");
            width
        }
        TextureDimension::D2 => width.max(height),
        TextureDimension::D3 => width.max(height).max(depth),
    };
    ensure!(!texture.size.contains(&0), "texture `{label}` is empty");
    let levels = texture.levels;
    ensure!((1..=longest.ilog2() + 1).contains(&levels), "texture `{label}` has {levels} levels");
    let samples = texture.samples;
    ensure!(samples.is_power_of_two(), "texture `{label}` has {samples} samples");
    let is_plain = texture.dimension == TextureDimension::D2 && levels == 1;
    ensure!(
        samples == 1 || (is_plain && texture.data.is_empty()),
        "multisampled `{label}` must be 2D, with one level and no data"
    );
    let (given, needed) = (texture.data.len() as u64, texture.total_bytes());
    ensure!(given == 0 || given == needed, "texture `{label}` has {given} bytes, not {needed}");
    Ok(())
}

fn check_view(texture: &Texture, view: TextureView) -> Checked {
    let within = |base: u32, count: u32, total: u32| count > 0 && base < total && count <= total - base;
    let is_square = texture.size[0] == texture.size[1];
    let (dimension, has_shape) = match view.dimension {
        ViewDimension::D1 => (TextureDimension::D1, view.layers == 1),
        ViewDimension::D1Array => (TextureDimension::D1, true),
        ViewDimension::D2 => (TextureDimension::D2, view.layers == 1),
        ViewDimension::D2Array => (TextureDimension::D2, true),
        ViewDimension::Cube => (TextureDimension::D2, is_square && view.layers == 6),
        ViewDimension::CubeArray => (TextureDimension::D2, is_square && view.layers.is_multiple_of(6)),
        ViewDimension::D3 => (TextureDimension::D3, true),
    };
    let fits = texture.dimension == dimension
        && has_shape
        && within(view.base_level, view.levels, texture.levels)
        && within(view.base_layer, view.layers, texture.layers());
    ensure!(fits, "texture `{}` cannot be seen as {view:?}", texture.label);
    Ok(())
}
