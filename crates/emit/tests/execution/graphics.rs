//! Draws: orientation, varyings, derivatives, discards and the other outputs.

use shaderlift_ir::{
    Atomic, Builder, Builtin, Derivative, Interpolation, Op, Output, SampleType, Sampling, Stage, Statement,
    Type, Value, Varying,
};
use shaderlift_job::{
    ColorTarget, Compare, Cull, DepthTarget, FrontFace, Pass, Readback, RenderPass, Texture, TextureFormat,
    Topology, Viewport,
};

use crate::draft::Draft;
use crate::hosts::{HOSTS, Host};

const SIDE: u32 = 4;
/// A signalling NaN, which must reach the fragment shader unchanged.
const FLAT_BITS: u32 = 0x7f80_0001;

fn varying(location: u8, component: u8, interpolation: Interpolation, sampling: Sampling) -> Varying {
    Varying { location, component, interpolation, sampling }
}

/// The window's x and y, then [`FLAT_BITS`].
fn varyings() -> [Varying; 3] {
    [
        varying(0, 2, Interpolation::Perspective, Sampling::Center),
        varying(2, 1, Interpolation::Linear, Sampling::Centroid),
        varying(5, 3, Interpolation::Flat, Sampling::Center),
    ]
}

fn write(draft: &mut Draft, output: Output, value: Value) {
    let outputs = &mut draft.program.interface.outputs;
    outputs.push(output);
    let slot = outputs.len() as u16 - 1;
    draft.code(|b| b.output(slot, Value::TRUE, value));
}

/// A triangle that covers the target, clockwise in the picture, with w = 2 and depth 0.25.
fn vertex_shader() -> Draft {
    let mut draft = Draft::new(Stage::Vertex);
    let ([x, y], [column, row], [z, w, flat]) = draft.code(|b| {
        let index = b.builtin(Builtin::VertexIndex);
        let mut corner = |near: f32, far: f32| {
            [1, 2].map(|vertex| {
                let (is_far, far, near) = (b.ieq_imm(index, vertex), b.f32(far), b.f32(near));
                b.select(is_far, far, near)
            })
        };
        (corner(-2.0, 6.0), corner(0.0, 2.0 * SIDE as f32), [b.f32(0.5), b.f32(2.0), b.u32(FLAT_BITS)])
    });
    for (component, value) in (0..).zip([x, y, z, w]) {
        write(&mut draft, Output::Position { component }, value);
    }
    for (varying, value) in varyings().into_iter().zip([column, row, flat]) {
        write(&mut draft, Output::Varying(varying), value);
    }
    draft
}

pub fn fragment_shader() -> (Draft, [Value; 3]) {
    let mut draft = Draft::new(Stage::Fragment);
    draft.program.interface.inputs = varyings().to_vec();
    let inputs = draft.code(|b| [0, 1, 2].map(|index| b.input(Op::Varying, index)));
    (draft, inputs)
}

pub fn write_color(draft: &mut Draft, location: u8, sample_type: SampleType, values: &[Value]) {
    for (component, &value) in (0..).zip(values) {
        write(draft, Output::Color { location, component, sample_type }, value);
    }
}

/// Gives the fragment shader's readbacks, then each colour target, then the depths.
fn draw_with(host: Host, vertex: &Draft, fragment: &Draft, formats: &[TextureFormat]) -> Vec<Vec<u32>> {
    let mut job = fragment.job.clone();
    let mut target = |format: TextureFormat| {
        let texture = job.add_texture(Texture::plain("target", format, [SIDE; 2]));
        job.add_readback(Readback::Texture { texture });
        texture
    };
    let colors =
        formats.iter().map(|&format| ColorTarget { texture: target(format), clear: None, write_mask: 15 });
    let (colors, texture) = (colors.collect(), target(TextureFormat::Depth32Float));
    let pass = RenderPass {
        vertex: job.add_module(host.module(vertex)),
        fragment: Some(job.add_module(host.module(fragment))),
        bindings: fragment.bindings.clone(),
        topology: Topology::TriangleList,
        cull: Cull::None,
        front_face: FrontFace::Cw,
        viewport: Viewport::covering([SIDE; 2]),
        colors,
        depth: Some(DepthTarget { texture, clear: Some(1.0), compare: Compare::Less, write: true }),
        vertices: 3,
        instances: 1,
    };
    job.passes.push(Pass::Render(pass));
    host.run(&job)
}

pub fn draw(host: Host, fragment: &Draft, formats: &[TextureFormat]) -> Vec<Vec<u32>> {
    draw_with(host, &vertex_shader(), fragment, formats)
}

/// Checks floats against a function of the pixel's centre.
pub fn assert_picture<const N: usize>(host: Host, words: &[u32], expected: impl Fn(f32, f32) -> [f32; N]) {
    assert_eq!(words.len(), (SIDE * SIDE) as usize * N);
    for (index, pixel) in (0..).zip(words.chunks(N)) {
        let want = expected((index % SIDE) as f32 + 0.5, (index / SIDE) as f32 + 0.5);
        let got: Vec<f32> = pixel.iter().map(|&word| f32::from_bits(word)).collect();
        let is_close = got.iter().zip(want).all(|(got, want)| (got - want).abs() < 1e-4);
        assert!(is_close, "{host:?}: pixel {index} is {got:?}, not {want:?}");
    }
}

fn is_left_of(b: &mut Builder, x: Value, edge: f32) -> Value {
    let edge = b.f32(edge);
    b.flt(x, edge)
}

#[test]
fn inputs_and_derivatives_have_one_orientation() {
    use Builtin::*;
    let (mut draft, [x, y, flat]) = fragment_shader();
    let (position, slopes, integers) = draft.code(|b| {
        let (product, is_front) = (b.fmul(x, y), b.builtin(FrontFacing));
        let slopes = [Derivative::FineX, Derivative::FineY].map(|kind| b.derivative(product, kind));
        let coarse = [b.derivative(x, Derivative::CoarseX), b.derivative(y, Derivative::CoarseY)];
        let integers = [flat, b.bool_to_word(is_front), b.builtin(SampleMask)];
        ([FragX, FragY, FragZ, FragW].map(|builtin| b.builtin(builtin)), [slopes, coarse].concat(), integers)
    });
    write_color(&mut draft, 0, SampleType::Float, &position);
    write_color(&mut draft, 1, SampleType::Float, &slopes);
    write_color(&mut draft, 2, SampleType::Uint, &integers);
    for host in HOSTS {
        let targets = draw(
            host,
            &draft,
            &[TextureFormat::Rgba32Float, TextureFormat::Rgba32Float, TextureFormat::Rgba32Uint],
        );
        assert_picture(host, &targets[0], |x, y| [x, y, 0.25, 0.5]);
        assert_picture(host, &targets[1], |x, y| [y, x, 1.0, 1.0]);
        assert_eq!(targets[2], [FLAT_BITS, 1, 1, 0].repeat(16), "{host:?}");
    }
}

/// The loop ends only by its returns, and the derivative is in a branch.
#[test]
fn a_discard_in_a_loop_drops_the_pixel_and_ends() {
    let (mut draft, [x, y, _]) = fragment_shader();
    let is_left = draft.code(|b| is_left_of(b, x, 2.0));
    draft.repeat(|draft| {
        draft.when(is_left, |draft| {
            draft.code(|b| b.discard(Value::TRUE));
            draft.push(Statement::Return);
        });
        let is_right = draft.code(|b| b.not(is_left));
        draft.when(is_right, |draft| {
            let (slope, depth) = draft.code(|b| (b.derivative(y, Derivative::FineY), b.f32(0.75)));
            write_color(draft, 0, SampleType::Float, &[x, slope]);
            write(draft, Output::Depth, depth);
            draft.push(Statement::Return);
        });
    });
    for host in HOSTS {
        let targets = draw(host, &draft, &[TextureFormat::Rgba32Float]);
        assert_picture(host, &targets[0], |x, _| if x < 2.0 { [0.0; 4] } else { [x, 1.0, 0.0, 0.0] });
        assert_picture(host, &targets[1], |x, _| [if x < 2.0 { 1.0 } else { 0.75 }]);
    }
}

#[test]
fn clip_distances_and_the_sample_mask_remove_pixels() {
    let mut vertex = vertex_shader();
    let (distance, one) = vertex.code(|b| {
        let index = b.builtin(Builtin::VertexIndex);
        let (is_far, far, near) = (b.ieq_imm(index, 2), b.f32(7.0), b.f32(-1.0));
        (b.select(is_far, far, near), b.f32(1.0))
    });
    write(&mut vertex, Output::ClipDistance { index: 1 }, distance);
    write(&mut vertex, Output::PointSize, one);
    write(&mut vertex, Output::Layer, Value::ZERO);
    write(&mut vertex, Output::ViewportIndex, Value::ZERO);
    let (mut fragment, [x, y, _]) = fragment_shader();
    let mask = fragment.code(|b| {
        let is_left = is_left_of(b, x, 3.0);
        b.bool_to_word(is_left)
    });
    write(&mut fragment, Output::SampleMask, mask);
    write_color(&mut fragment, 0, SampleType::Float, &[y]);
    let check = |host: Host, vertex: &Draft| {
        let targets = draw_with(host, vertex, &fragment, &[TextureFormat::R32Float]);
        assert_picture(host, &targets[0], |x, y| [if x < 3.0 && y > 1.0 { y } else { 0.0 }]);
    };
    check(Host::Glasm, &vertex);
    write(&mut vertex, Output::CullDistance { index: 0 }, one);
    check(Host::Vulkan, &vertex);
    check(Host::Chromium, &vertex);
    let refusal = shaderlift_emit::glasm(&vertex.program, &vertex.tree).unwrap_err();
    assert_eq!(refusal.message, "GLASM lacks cull distances");
}

/// The clip leaves helper invocations in the top quads.
#[test]
fn an_exchange_loop_ends_in_helper_invocations() {
    let mut vertex = vertex_shader();
    let distance = vertex.code(|b| {
        let index = b.builtin(Builtin::VertexIndex);
        let (is_far, far, near) = (b.ieq_imm(index, 2), b.f32(7.0), b.f32(-1.0));
        b.select(is_far, far, near)
    });
    write(&mut vertex, Output::ClipDistance { index: 0 }, distance);
    let (mut fragment, [x, ..]) = fragment_shader();
    let (counter, slope) = (fragment.storage(&[5], true), fragment.variable(Type::B32));
    let derivative = fragment.code(|b| {
        b.atomic(Atomic::Increment, counter, Value::TRUE, Value::ZERO, &[Value::ONES]);
        b.derivative(x, Derivative::FineX)
    });
    fragment.set(slope, derivative);
    let slope = fragment.get(slope);
    write_color(&mut fragment, 0, SampleType::Float, &[slope]);
    for host in HOSTS {
        assert_eq!(draw_with(host, &vertex, &fragment, &[TextureFormat::R32Float])[0], [5 + 12], "{host:?}");
    }
}
