//! Generates the other stage for a lone vertex or fragment shader, so that it can be drawn.

use shaderlift_ir::{
    Builder, Builtin, Function, Interface, Interpolation, Op, Output, Program, SampleType, Stage, Value,
    Varying,
};

/// A triangle that covers the target. Each smooth input is (u, v, 1, 1), where u and v run from 0
/// at the top left to 1. Flat inputs are zeros.
pub(crate) fn full_screen_vertex(inputs: &[Varying]) -> Program {
    generate(Stage::Vertex, Vec::new(), |b| {
        let index = b.builtin(Builtin::VertexIndex);
        let [zero, one, two] = [0.0, 1.0, 2.0].map(|value| b.f32(value));
        let [u, v] = [1, 2].map(|corner| {
            let is_far = b.ieq_imm(index, corner);
            b.select(is_far, two, zero)
        });
        let [x, y] = [u, v].map(|coordinate| {
            let doubled = b.fmul(coordinate, two);
            b.fsub(doubled, one)
        });
        let position =
            (0..).zip([x, y, zero, one]).map(|(component, value)| (Output::Position { component }, value));
        let varyings = inputs.iter().map(|&varying| {
            let is_flat = varying.interpolation == Interpolation::Flat;
            (
                Output::Varying(varying),
                if is_flat { zero } else { [u, v, one, one][usize::from(varying.component)] },
            )
        });
        position.chain(varyings).collect()
    })
}

/// Shows the first smooth output of a vertex shader as a colour, or else white.
pub(crate) fn plain_fragment(outputs: &[Output]) -> Program {
    let smooth = outputs.iter().filter_map(|output| match output {
        Output::Varying(varying) if varying.interpolation != Interpolation::Flat => Some(*varying),
        _ => None,
    });
    let first = smooth.min_by_key(|varying| varying.location);
    let inputs: Vec<_> = (0..3).filter_map(|component| Some(Varying { component, ..first? })).collect();
    let shown = inputs.len();
    generate(Stage::Fragment, inputs, |b| {
        let channel = |component: u8| {
            let value = if usize::from(component) < shown {
                b.input(Op::Varying, component.into())
            } else {
                b.f32(1.0)
            };
            (Output::Color { location: 0, component, sample_type: SampleType::Float }, value)
        };
        (0..4).map(channel).collect()
    })
}

fn generate(
    stage: Stage,
    inputs: Vec<Varying>,
    body: impl FnOnce(&mut Builder) -> Vec<(Output, Value)>,
) -> Program {
    let mut function = Function::new(32);
    let mut b = Builder::new(&mut function);
    let (outputs, values): (Vec<_>, Vec<_>) = body(&mut b).into_iter().unzip();
    let always = b.bool(true);
    for (slot, value) in (0..).zip(values) {
        b.output(slot, always, value);
    }
    shaderlift_ir::simplify(&mut function).expect("one small block is within every limit");
    Program {
        stage,
        function: function.into(),
        interface: Interface { inputs, outputs, ..Interface::default() },
    }
}
