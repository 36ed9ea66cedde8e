use super::*;

/// Texel (x, y) of a layer of a level holds x, y, the layer and the level.
struct Labelled(Shape);

impl Texture for Labelled {
    fn shape(&self) -> Shape {
        self.0
    }

    fn levels(&self) -> u32 {
        3
    }

    fn size(&self, level: u32) -> [u32; 3] {
        [4 >> level, 4 >> level, 6]
    }

    fn holds_integers(&self) -> bool {
        false
    }

    fn texel(&mut self, level: u32, [x, y, z]: [u32; 3]) -> Result<Texel> {
        assert!([x, y, z].iter().zip(self.size(level)).all(|(&at, size)| at < size));
        Ok([x, y, z, level].map(|number| (number as f32).to_bits()))
    }
}

const TRILINEAR: Sampler = Sampler {
    wrap: [Wrap::Repeat; 3],
    magnify: [Filter::Linear; 3],
    minify: [Filter::Linear; 3],
    mip_filter: Some(Filter::Linear),
    reduction: None,
    level_range: [0.0, 16.0],
    unnormalized: false,
    seamless: true,
    border: [9f32.to_bits(); 4],
};

fn at(s: f32, t: f32) -> Lookup {
    Lookup { coordinates: [s, t, 0.0], ..Lookup::default() }
}

fn sample(sampler: Sampler, shape: Shape, lookup: Lookup) -> [f32; 4] {
    sampler.sample(&mut Labelled(shape), &lookup).unwrap().map(f32::from_bits)
}

#[test]
fn each_wrap_mode_reads_its_own_texels() {
    let clamp = |to, mirrors_once| Wrap::Clamp { to, mirrors_once };
    // The centre of texel -2.
    for (wrap, expected) in [
        (Wrap::Repeat, 2.0),
        (Wrap::Mirror, 1.0),
        (clamp(Limit::Edge, false), 0.0),
        (clamp(Limit::Edge, true), 1.0),
        (clamp(Limit::HalfBorder, false), 4.5),
        (clamp(Limit::Border, false), 9.0),
    ] {
        let sampler = Sampler { wrap: [wrap; 3], ..TRILINEAR };
        assert_eq!(sample(sampler, Shape::Flat(2), at(-0.375, 0.125))[0], expected, "{wrap:?}");
    }
}

#[test]
fn levels_follow_the_longer_gradient() {
    let level = TRILINEAR.level_of(&Labelled(Shape::Flat(2)), [[0.25, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    assert_eq!(level, 2.0);
    let lookup = Lookup { level: 1.25, ..at(0.5, 0.5) };
    for (mip_filter, expected) in [(Some(Filter::Linear), 1.25), (Some(Filter::Nearest), 1.0), (None, 0.0)] {
        assert_eq!(sample(Sampler { mip_filter, ..TRILINEAR }, Shape::Flat(2), lookup)[3], expected);
    }
}

#[test]
fn comparisons_come_before_the_filter_and_reductions_replace_it() {
    let between = at(0.4375, 0.125);
    let compared = Lookup { comparison: Some((Compare::Less, 1.5)), ..between };
    assert_eq!(sample(TRILINEAR, Shape::Flat(2), between)[0], 1.25);
    assert_eq!(sample(TRILINEAR, Shape::Flat(2), compared)[0], 0.25);
    assert_eq!(sample(Sampler { reduction: Some(f32::max), ..TRILINEAR }, Shape::Flat(2), between)[0], 2.0);
}

#[test]
fn a_cube_blends_across_its_edges() {
    // The right edge of +z meets the left edge of +x; its top right corner also meets +y.
    let on_front = |s, t| Lookup { layer: 4, ..at(s, t) };
    assert_eq!(
        sample(TRILINEAR, Shape::Cube, on_front(1.0, 0.375)).map(|x| (x * 100.0).round()),
        [150.0, 100.0, 200.0, 0.0]
    );
    assert!((sample(TRILINEAR, Shape::Cube, on_front(1.0, 0.0))[2] - 2.0).abs() < 1e-4);
    assert_eq!(sample(Sampler { seamless: false, ..TRILINEAR }, Shape::Cube, on_front(1.0, 0.375))[2], 4.0);
}

#[test]
fn wild_coordinates_stay_in_bounds() {
    for wild in [f32::NAN, f32::INFINITY, f32::MIN, 1e20] {
        for shape in [Shape::Flat(1), Shape::Volume, Shape::Cube] {
            let lookup = Lookup {
                coordinates: [wild; 3],
                level: wild,
                layer: u32::MAX,
                offset: [-32; 3],
                comparison: None,
            };
            assert!(sample(TRILINEAR, shape, lookup).iter().all(|component| (0.0..6.0).contains(component)));
        }
    }
}

#[test]
fn a_compressed_texel_is_chosen_by_its_bits() {
    // Red and blue endpoints; texel 1 takes the second.
    let block = [0x00, 0xf8, 0x1f, 0x00, 0b0100, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    let texel =
        |index| decode_texel(shaderlift_job::TextureFormat::Bc1RgbaUnorm, &block, index).map(f32::from_bits);
    assert_eq!([texel(0), texel(1)], [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
}
