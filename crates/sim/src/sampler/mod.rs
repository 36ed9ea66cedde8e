//! Filters textures as the Vulkan specification describes, with exact weights.

mod compressed;
pub mod cube;

use shaderlift_job::{Compare, Filter};

use crate::Result;
pub use compressed::decode_texel;

/// Four components: floats, or integers as their bits.
pub type Texel = [u32; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One or two axes. The third coordinate is a layer.
    Flat(usize),
    Volume,
    /// Each six layers are the faces of a cube.
    Cube,
}

impl Shape {
    /// How many coordinates are filtered.
    pub fn axes(self) -> usize {
        match self {
            Self::Flat(axes) => axes,
            Self::Cube => 2,
            Self::Volume => 3,
        }
    }
}

pub trait Texture {
    fn shape(&self) -> Shape;
    fn levels(&self) -> u32;
    /// Width, height, and depth or layers.
    fn size(&self, level: u32) -> [u32; 3];
    /// Whether its components are integers, which cannot be blended.
    fn holds_integers(&self) -> bool;
    /// The texel at a position that is in bounds.
    fn texel(&mut self, level: u32, position: [u32; 3]) -> Result<Texel>;
}

/// What a coordinate outside the texture reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp { to: Limit, mirrors_once: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Edge,
    /// The coordinate stops at the edge, where a linear filter takes half the border.
    HalfBorder,
    Border,
}

#[derive(Clone, Copy)]
pub struct Sampler {
    pub wrap: [Wrap; 3],
    /// For each axis.
    pub magnify: [Filter; 3],
    pub minify: [Filter; 3],
    /// `None` reads level 0 only.
    pub mip_filter: Option<Filter>,
    /// Combines the texels that have any weight, in place of blending them.
    pub reduction: Option<fn(f32, f32) -> f32>,
    pub level_range: [f32; 2],
    pub unnormalized: bool,
    pub seamless: bool,
    pub border: Texel,
}

/// Where a texture is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lookup {
    /// From 0 to 1 across the texture, or across a cube's face.
    pub coordinates: [f32; 3],
    /// The layer; for a cube, six times the layer plus the face.
    pub layer: u32,
    /// In texels.
    pub offset: [i32; 3],
    /// The level of detail, with any bias, before the sampler clamps it.
    pub level: f32,
    /// Each texel becomes 1 if the reference stands so to its first component, and 0 if not.
    pub comparison: Option<(Compare, f32)>,
}

/// Along one axis: the first texel's index, and the weight of the next.
type Span = (i64, f32);

impl Sampler {
    /// The level of detail for the coordinates' changes along x and along y.
    pub fn level_of(&self, texture: &dyn Texture, gradients: [[f32; 3]; 2]) -> f32 {
        let size = if self.unnormalized { [1; 3] } else { texture.size(0) };
        let [x, y] = gradients.map(|gradient| {
            (0..texture.shape().axes())
                .map(|axis| gradient[axis] * size[axis] as f32)
                .map(|d| d * d)
                .sum::<f32>()
        });
        libm::log2f(x.max(y)) / 2.0
    }

    fn clamp_level(&self, level: f32) -> f32 {
        level.max(self.level_range[0]).min(self.level_range[1])
    }

    /// The level that is read; a fraction blends two.
    pub fn accessed_level(&self, texture: &dyn Texture, level: f32) -> f32 {
        let level = self.clamp_level(level).clamp(0.0, (texture.levels() - 1) as f32);
        match self.mip_filter {
            None => 0.0,
            Some(Filter::Nearest) => (level + 0.5).ceil() - 1.0,
            Some(Filter::Linear) => level,
        }
    }

    pub fn sample(&self, texture: &mut dyn Texture, lookup: &Lookup) -> Result<Texel> {
        let level = self.accessed_level(texture, lookup.level);
        if texture.holds_integers() {
            let spans = self.spans(texture, lookup, level as u32, [Filter::Nearest; 3]);
            return self.read(texture, lookup, level as u32, spans.map(|(first, _)| first));
        }
        let filters = if self.clamp_level(lookup.level) <= 0.0 { self.magnify } else { self.minify };
        let mut total: Option<[f32; 4]> = None;
        for (level, level_weight) in pair((level as i64, level.fract())) {
            let [xs, ys, zs] = self.spans(texture, lookup, level as u32, filters);
            for (z, z_weight) in pair(zs) {
                for (y, y_weight) in pair(ys) {
                    for (x, x_weight) in pair(xs) {
                        let texel = self.read(texture, lookup, level as u32, [x, y, z])?.map(f32::from_bits);
                        total =
                            Some(self.combine(total, texel, level_weight * z_weight * y_weight * x_weight));
                    }
                }
            }
        }
        Ok(total.unwrap_or_default().map(f32::to_bits))
    }

    fn combine(&self, total: Option<[f32; 4]>, texel: [f32; 4], weight: f32) -> [f32; 4] {
        std::array::from_fn(|index| match (self.reduction, total) {
            (Some(_), None) => texel[index],
            (Some(reduce), Some(total)) => reduce(total[index], texel[index]),
            (None, None) => texel[index] * weight,
            (None, Some(total)) => total[index] + texel[index] * weight,
        })
    }

    /// The texels at `steps` from the first of the four that a bilinear sample would blend.
    pub fn gather(
        &self,
        texture: &mut dyn Texture,
        lookup: &Lookup,
        steps: [[i64; 2]; 4],
    ) -> Result<[Texel; 4]> {
        let level = self.accessed_level(texture, lookup.level).round() as u32;
        let [(x, _), (y, _), (z, _)] = self.spans(texture, lookup, level, [Filter::Linear; 3]);
        let mut texels = [[0; 4]; 4];
        for (texel, [right, down]) in texels.iter_mut().zip(steps) {
            *texel = self.read(texture, lookup, level, [x + right, y + down, z])?;
        }
        Ok(texels)
    }

    fn spans(&self, texture: &dyn Texture, lookup: &Lookup, level: u32, filters: [Filter; 3]) -> [Span; 3] {
        let (size, shape) = (texture.size(level), texture.shape());
        std::array::from_fn(|axis| {
            if axis >= shape.axes() {
                return (if axis == 2 { lookup.layer.min(size[2] - 1).into() } else { 0 }, 0.0);
            }
            let extent = size[axis] as f32;
            let scaled = lookup.coordinates[axis] * if self.unnormalized { 1.0 } else { extent };
            let position = if scaled.is_nan() { 0.0 } else { scaled.clamp(-1e15, 1e15) };
            let position = f64::from(position) + f64::from(lookup.offset[axis]);
            let extent = f64::from(extent);
            let position = match self.wrap[axis] {
                _ if shape == Shape::Cube => position.clamp(0.0, extent.next_down()),
                Wrap::Clamp { to: Limit::HalfBorder, mirrors_once } => {
                    (if mirrors_once { position.abs() } else { position }).clamp(0.0, extent.next_down())
                }
                _ => position,
            };
            match filters[axis] {
                Filter::Nearest => (position.floor() as i64, 0.0),
                Filter::Linear => {
                    let first = (position - 0.5).floor();
                    (first as i64, (position - 0.5 - first) as f32)
                }
            }
        })
    }

    /// The texel at a position that may be out of bounds, compared if the lookup says so.
    fn read(
        &self,
        texture: &mut dyn Texture,
        lookup: &Lookup,
        level: u32,
        position: [i64; 3],
    ) -> Result<Texel> {
        let (size, shape) = (texture.size(level), texture.shape());
        let inside = |axis: usize| match shape {
            Shape::Cube => Some(position[axis].clamp(0, i64::from(size[axis]) - 1) as u32),
            _ if axis >= shape.axes() => Some(position[axis].clamp(0, i64::from(size[axis]) - 1) as u32),
            _ => self.wrap[axis].apply(position[axis], size[axis].into()),
        };
        let texel = match [inside(0), inside(1), inside(2)] {
            _ if shape == Shape::Cube && self.seamless => cube::seamless_texel(texture, level, position)?,
            [Some(x), Some(y), Some(z)] => texture.texel(level, [x, y, z])?,
            _ => self.border,
        };
        Ok(lookup.comparison.map_or(texel, |(compare, reference)| {
            [f32::from(holds(compare, reference, f32::from_bits(texel[0]))).to_bits(); 4]
        }))
    }
}

/// The one or two indices of a span that have any weight.
fn pair((first, weight): Span) -> impl Iterator<Item = (i64, f32)> {
    [(first, 1.0 - weight), (first + 1, weight)].into_iter().filter(|&(_, weight)| weight != 0.0)
}

impl Wrap {
    /// The texel that an index reads, or `None` for the border.
    fn apply(self, index: i64, size: i64) -> Option<u32> {
        let mirrored = |index: i64| if index < 0 { -1 - index } else { index };
        let index = match self {
            Self::Repeat => index.rem_euclid(size),
            Self::Mirror => size - 1 - mirrored(index.rem_euclid(2 * size) - size),
            Self::Clamp { to, mirrors_once } => {
                let index = if mirrors_once { mirrored(index) } else { index };
                if to == Limit::Edge { index.clamp(0, size - 1) } else { index }
            }
        };
        (0..size).contains(&index).then_some(index as u32)
    }
}

/// Whether `left` stands to `right` as `compare` asks.
pub fn holds(compare: Compare, left: f32, right: f32) -> bool {
    match compare {
        Compare::Never => false,
        Compare::Less => left < right,
        Compare::Equal => left == right,
        Compare::LessEqual => left <= right,
        Compare::Greater => left > right,
        Compare::NotEqual => left != right,
        Compare::GreaterEqual => left >= right,
        Compare::Always => true,
    }
}

#[cfg(test)]
mod tests;
