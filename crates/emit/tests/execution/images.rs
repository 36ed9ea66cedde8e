//! Every image operation, on textures whose texels say where they are.

use shaderlift_ir::texel::Format;
use shaderlift_ir::{Atomic, ImageAccess, ImageOp, Lod, Op, ResourceKind, SampleType, Shape, Type, Value};
use shaderlift_job::{
    self as job, Compare, Readback, Resource, Sampler, StorageAccess, Texture, TextureDimension,
    TextureFormat, ViewDimension,
};

use crate::atomics;
use crate::draft::{Draft, invocation, load_row, store_row};
use crate::graphics::{assert_picture, draw, fragment_shader, write_color};
use crate::hosts::{HOSTS, Host, to_bytes};

const SIDE: u32 = 8;

fn dimension(shape: Shape) -> ViewDimension {
    match shape {
        Shape::D2 => ViewDimension::D2,
        Shape::D2Array => ViewDimension::D2Array,
        Shape::D3 => ViewDimension::D3,
        Shape::Cube => ViewDimension::Cube,
        Shape::CubeArray => ViewDimension::CubeArray,
    }
}

impl Draft {
    /// A texture of two levels. Each texel is its x, y, layer and level; a depth is x / 8.
    fn texture(&mut self, shape: Shape, layers: u32, sample_type: SampleType) -> u16 {
        let (format, bound_type) = match sample_type {
            SampleType::Float => (TextureFormat::Rgba32Float, job::SampleType::UnfilterableFloat),
            SampleType::Uint => (TextureFormat::Rgba32Uint, job::SampleType::Uint),
            SampleType::Sint => (TextureFormat::Rgba32Sint, job::SampleType::Sint),
            SampleType::Depth => (TextureFormat::Depth32Float, job::SampleType::Depth),
        };
        let mut texture =
            Texture { size: [SIDE, SIDE, layers], levels: 2, ..Texture::plain("texture", format, [0; 2]) };
        texture.dimension = if shape == Shape::D3 { TextureDimension::D3 } else { TextureDimension::D2 };
        for level in 0..2 {
            let [side, _, layers] = texture.level_size(level);
            for index in 0..side * side * layers {
                let place = [index % side, index / side % side, index / side / side, level];
                texture.data.extend(match sample_type {
                    SampleType::Float => to_bytes(&place.map(|number| (number as f32).to_bits())),
                    SampleType::Depth => to_bytes(&[(place[0] as f32 / 8.0).to_bits()]),
                    _ => to_bytes(&place),
                });
            }
        }
        let (view, texture) = (texture.whole_view(dimension(shape)), self.job.add_texture(texture));
        let kind = ResourceKind::Texture { shape, sample_type, multisampled: false };
        self.bind(kind, Resource::Texture { texture, view, sample_type: bound_type })
    }

    fn sampler(&mut self, compare: Option<Compare>) -> Option<u16> {
        let sampler = self.job.add_sampler(Sampler { compare, ..Sampler::default() });
        Some(
            self.bind(ResourceKind::Sampler { comparison: compare.is_some() }, Resource::Sampler { sampler }),
        )
    }

    /// An array of two layers of zeros, which is read back.
    fn storage_image(&mut self, format: Format, width: u32, readable: bool) -> u16 {
        let texel = TextureFormat::from_name(format.name()).unwrap();
        let texture = Texture { size: [width, 1, 2], ..Texture::plain("image", texel, [0; 2]) };
        let (view, texture) = (texture.whole_view(ViewDimension::D2Array), self.job.add_texture(texture));
        self.job.add_readback(Readback::Texture { texture });
        let access = if readable { StorageAccess::ReadWrite } else { StorageAccess::WriteOnly };
        let kind = ResourceKind::StorageImage { shape: Shape::D2Array, format, readable, writable: true };
        self.bind(kind, Resource::StorageTexture { texture, view, access })
    }

    /// Gives the first `count` results.
    fn access(&mut self, access: ImageAccess, operands: &[Value], count: u16) -> Vec<Value> {
        let accesses = &mut self.program.interface.image_accesses;
        accesses.push(access);
        let (number, operands) = (accesses.len() as u32 - 1, [&[Value::TRUE], operands].concat());
        self.code(|b| match access.op {
            ImageOp::Store => {
                b.list(Op::ImageWrite, Type::Void, 0, number, &operands);
                Vec::new()
            }
            ImageOp::Atomic(_) => vec![b.list(Op::ImageWrite, Type::B32, 0, number, &operands)],
            _ => {
                let tuple = b.list(Op::ImageRead, Type::Tuple, 0, number, &operands);
                (0..count).map(|component| b.extract(tuple, component)).collect()
            }
        })
    }
}

fn plain(image: u16, sampler: Option<u16>, op: ImageOp) -> ImageAccess {
    ImageAccess { image, sampler, op, offset: [0; 3] }
}

fn floats(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

#[test]
fn reads_with_an_explicit_level() {
    let mut draft = Draft::compute();
    let [flat, array, volume, cubes] =
        [(Shape::D2, 1), (Shape::D2Array, 3), (Shape::D3, 4), (Shape::CubeArray, 12)]
            .map(|(shape, layers)| draft.texture(shape, layers, SampleType::Float));
    let (cube, integers) = (
        draft.texture(Shape::Cube, 6, SampleType::Float),
        draft.texture(Shape::D2Array, 3, SampleType::Sint),
    );
    let (depths, unsigned) =
        (draft.texture(Shape::D2, 1, SampleType::Depth), draft.texture(Shape::D2, 1, SampleType::Uint));
    let (nearest, less) = (draft.sampler(None), draft.sampler(Some(Compare::Less)));
    let sample = |image: u16, lod: Lod| plain(image, nearest, ImageOp::Sample { lod, compare: false });
    let gather =
        |image: u16, component: u8| plain(image, nearest, ImageOp::Gather { component, compare: false });
    let moved = |access: ImageAccess| ImageAccess { offset: [1, -2, 1], ..access };
    let compare = plain(depths, less, ImageOp::Sample { lod: Lod::Explicit, compare: true });
    let cases = [
        (sample(flat, Lod::Explicit), floats(&[0.3, 0.8, 1.0]), floats(&[1.0, 3.0, 0.0, 1.0])),
        (sample(flat, Lod::Implicit), floats(&[0.3, 0.8]), floats(&[2.0, 6.0, 0.0, 0.0])),
        (moved(sample(flat, Lod::Explicit)), floats(&[0.3, 0.8, 0.0]), floats(&[3.0, 4.0, 0.0, 0.0])),
        (
            sample(flat, Lod::Gradients),
            floats(&[0.3, 0.8, 0.25, 0.0, 0.0, 0.25]),
            floats(&[1.0, 3.0, 0.0, 1.0]),
        ),
        (sample(array, Lod::Explicit), floats(&[0.3, 0.8, 1.7, 0.0]), floats(&[2.0, 6.0, 2.0, 0.0])),
        (moved(sample(volume, Lod::Explicit)), floats(&[0.3, 0.8, 0.3, 0.0]), floats(&[3.0, 4.0, 2.0, 0.0])),
        (sample(cube, Lod::Explicit), floats(&[0.1, 1.0, 0.3, 0.0]), floats(&[4.0, 5.0, 2.0, 0.0])),
        (sample(cubes, Lod::Explicit), floats(&[0.1, 1.0, 0.3, 1.0, 0.0]), floats(&[4.0, 5.0, 8.0, 0.0])),
        (gather(flat, 1), floats(&[0.25, 0.5]), floats(&[4.0, 4.0, 3.0, 3.0])),
        (moved(gather(unsigned, 0)), floats(&[0.25, 0.5]), vec![2, 3, 3, 2]),
        (compare, floats(&[0.55, 0.5, 0.45, 0.0]), floats(&[1.0])),
        (compare, floats(&[0.45, 0.5, 0.45, 0.0]), floats(&[0.0])),
        (
            plain(depths, less, ImageOp::Gather { component: 0, compare: true }),
            floats(&[0.5, 0.5, 0.45]),
            floats(&[0.0, 1.0, 1.0, 0.0]),
        ),
        (plain(integers, None, ImageOp::Load), vec![3, 1, 2, 1], vec![3, 1, 2, 1]),
        (plain(volume, None, ImageOp::Load), vec![7, 6, 3, 0], floats(&[7.0, 6.0, 3.0, 0.0])),
        (plain(flat, None, ImageOp::Size), vec![1], vec![4, 4, 1]),
        (plain(array, None, ImageOp::Size), vec![1], vec![4, 4, 3]),
        (plain(volume, None, ImageOp::Size), vec![1], vec![4, 4, 2]),
        (plain(cubes, None, ImageOp::Size), vec![0], vec![8, 8, 2]),
        (plain(cube, None, ImageOp::Levels), vec![], vec![2]),
    ];
    let mut columns = Vec::new();
    for (access, operands, expected) in &cases {
        let operands: Vec<Value> = draft.code(|b| operands.iter().map(|&bits| b.u32(bits)).collect());
        columns.extend(draft.access(*access, &operands, expected.len() as u16));
    }
    let output = draft.results(columns.len());
    draft.code(|b| store_row(b, output, &columns));
    for host in HOSTS {
        let results = draft.dispatch(host, 1).remove(0);
        let mut rest = &results[..];
        for (access, _, expected) in &cases {
            assert_eq!(rest.split_off(..expected.len()).unwrap(), expected, "{host:?}: {access:?}");
        }
    }
}

/// GLASM's vectors have no room for a level beside these coordinates.
#[test]
fn comparisons_in_arrays_and_cubes() {
    let mut draft = Draft::compute();
    let [array, cube, cubes] = [(Shape::D2Array, 3), (Shape::Cube, 6), (Shape::CubeArray, 12)]
        .map(|(shape, layers)| draft.texture(shape, layers, SampleType::Depth));
    let (less, sample) =
        (draft.sampler(Some(Compare::Less)), ImageOp::Sample { lod: Lod::Explicit, compare: true });
    let cases: [(u16, ImageOp, &[f32]); 6] = [
        (array, sample, &[0.55, 0.5, 2.0, 0.45, 0.0]),
        (array, sample, &[0.55, 0.5, 2.0, 0.45, 1.0]),
        (cube, sample, &[0.1, 1.0, 0.3, 0.45, 0.0]),
        (cube, sample, &[0.1, 1.0, 0.3, 0.55, 0.0]),
        (cubes, ImageOp::Gather { component: 0, compare: true }, &[0.1, 1.0, 0.3, 1.0, 0.3]),
        (cubes, ImageOp::Gather { component: 0, compare: true }, &[0.1, 1.0, 0.3, 1.0, 0.9]),
    ];
    let columns = cases.map(|(image, op, operands)| {
        let operands: Vec<Value> = draft.code(|b| operands.iter().map(|&operand| b.f32(operand)).collect());
        draft.access(plain(image, less, op), &operands, 1)[0]
    });
    let output = draft.results(columns.len());
    draft.code(|b| store_row(b, output, &columns));
    for host in [Host::Vulkan, Host::Glasm] {
        assert_eq!(draft.dispatch(host, 1)[0], floats(&[1.0, 0.0, 1.0, 0.0, 1.0, 0.0]), "{host:?}");
    }
}

/// The picture is half the texture's size, so level 1 is the natural one.
#[test]
fn reads_with_an_implicit_level_in_a_branch() {
    let (mut draft, [x, y, _]) = fragment_shader();
    let (texture, sampler) = (draft.texture(Shape::D2, 1, SampleType::Float), draft.sampler(None));
    let (u, v, bias, is_top) = draft.code(|b| {
        let (scale, middle) = (b.f32(0.25), b.f32(2.0));
        (b.fmul(x, scale), b.fmul(y, scale), b.f32(-1.0), b.flt(y, middle))
    });
    draft.when(is_top, |draft| {
        let sample = |lod: Lod| plain(texture, sampler, ImageOp::Sample { lod, compare: false });
        let mut texel = draft.access(sample(Lod::Implicit), &[u, v], 4);
        texel[2] = draft.access(sample(Lod::Bias), &[u, v, bias], 4)[3];
        write_color(draft, 0, SampleType::Float, &texel);
    });
    for host in HOSTS {
        let targets = draw(host, &draft, &[TextureFormat::Rgba32Float]);
        assert_picture(
            host,
            &targets[0],
            |x, y| if y < 2.0 { [x.floor(), y.floor(), 0.0, 1.0] } else { [0.0; 4] },
        );
    }
}

#[test]
fn storage_images_of_every_format_are_declared_and_written() {
    let storable: Vec<Format> = Format::ALL.iter().copied().filter(|format| format.is_storable()).collect();
    for formats in storable.chunks(4) {
        let mut draft = Draft::compute();
        let (x, one) = draft.code(|b| (invocation(b), b.u32(1)));
        let mut expected = Vec::new();
        for &format in formats {
            let (image, name) = (draft.storage_image(format, 64, false), format.name());
            let (written, channel): (u32, u64) = match (name.ends_with("int"), name) {
                (true, _) => (1, 1),
                (_, "rgba8unorm") => (1f32.to_bits(), 0xff),
                (_, "rgba8snorm") => (1f32.to_bits(), 0x7f),
                (_, "rgba16float") => (1f32.to_bits(), 0x3c00),
                _ => (1f32.to_bits(), 1f32.to_bits().into()),
            };
            let red = draft.code(|b| b.u32(written));
            let zero = Value::ZERO;
            draft.access(plain(image, None, ImageOp::Store), &[x, zero, one, red, zero, zero, zero], 0);
            let mut texel = vec![0; TextureFormat::from_name(name).unwrap().block_bytes() as usize / 4];
            let empty_layer = texel.repeat(64);
            texel[0] = channel as u32;
            expected.push([empty_layer, texel.repeat(64)].concat());
        }
        for host in HOSTS {
            assert_eq!(draft.dispatch(host, 64), expected, "{host:?}: {formats:?}");
        }
    }
}

#[test]
fn a_storage_image_is_read_after_a_barrier() {
    let mut draft = Draft::compute();
    let (image, output) = (draft.storage_image(Format::R32Uint, 64, true), draft.results(64 * 4));
    let (x, zero) = (draft.code(invocation), Value::ZERO);
    draft.access(plain(image, None, ImageOp::Store), &[x, zero, zero, x, zero, zero, zero], 0);
    let mirrored = draft.code(|b| {
        b.barrier(shaderlift_ir::Fence::IMAGE);
        b.xor_imm(x, 63)
    });
    let texel = draft.access(plain(image, None, ImageOp::Load), &[mirrored, zero, zero], 1);
    let size = draft.access(plain(image, None, ImageOp::Size), &[], 3);
    draft.code(|b| store_row(b, output, &[texel, size].concat()));
    for host in HOSTS {
        assert_eq!(
            draft.dispatch(host, 64)[1],
            Vec::from_iter((0..64).flat_map(|x| [63 - x, 64, 1, 2])),
            "{host:?}"
        );
    }
}

#[test]
fn every_kind_of_atomic() {
    let cases = atomics::cases(Type::B32);
    let words: Vec<u32> = cases.as_flattened().iter().map(|&bits| bits as u32).collect();
    for format in [Format::R32Uint, Format::R32Sint] {
        let mut draft = Draft::compute();
        let (input, output) =
            (draft.storage(&words, false), draft.results(cases.len() * Atomic::WHOLE.len()));
        let image = draft.storage_image(format, cases.len() as u32, true);
        let (x, [old, value, second]) = draft.code(|b| (invocation(b), load_row(b, input)));
        let mut atomic = |kind: Atomic, value: Value| {
            let operands = [x, Value::ZERO, Value::ZERO, value, second];
            draft.access(
                plain(image, None, ImageOp::Atomic(kind)),
                &operands[..4 + usize::from(kind.has_second_operand())],
                1,
            )[0]
        };
        atomic(Atomic::Swap, old);
        let apply = |&kind: &Atomic| {
            atomic(kind, value);
            atomic(Atomic::Swap, old)
        };
        let columns: Vec<Value> = Atomic::WHOLE.iter().map(apply).collect();
        draft.code(|b| store_row(b, output, &columns));
        let results =
            [Host::Vulkan, Host::Glasm].map(|host| draft.dispatch(host, cases.len()).remove(0)).concat();
        for (&case, row) in cases.iter().cycle().zip(results.chunks(Atomic::WHOLE.len())) {
            for (&kind, &left) in Atomic::WHOLE.iter().zip(row) {
                assert!(
                    atomics::is_allowed(kind, Type::B32, case, left.into()),
                    "{format:?}: {kind:?} on {case:x?} left {left:x}"
                );
            }
        }
    }
}

#[test]
fn a_multisampled_texture_is_loaded_and_measured() {
    let mut draft = Draft::compute();
    let texture = Texture { samples: 4, ..Texture::plain("samples", TextureFormat::R8Unorm, [SIDE, 2]) };
    let (view, texture) = (texture.whole_view(ViewDimension::D2), draft.job.add_texture(texture));
    let kind = ResourceKind::Texture { shape: Shape::D2, sample_type: SampleType::Float, multisampled: true };
    let image = draft
        .bind(kind, Resource::Texture { texture, view, sample_type: job::SampleType::UnfilterableFloat });
    let sample = draft.code(|b| b.u32(3));
    let columns = [
        draft.access(plain(image, None, ImageOp::Load), &[Value::ZERO, Value::ZERO, sample], 4),
        draft.access(plain(image, None, ImageOp::Size), &[], 2),
        draft.access(plain(image, None, ImageOp::Levels), &[], 1),
    ];
    let output = draft.results(7);
    draft.code(|b| store_row(b, output, &columns.concat()));
    for host in HOSTS {
        assert_eq!(draft.dispatch(host, 1)[0], [0, 0, 0, 1f32.to_bits(), SIDE, 2, 4], "{host:?}");
    }
}
