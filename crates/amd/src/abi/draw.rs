//! The fixed-function state of a captured draw.

use shaderlift_input::{Source, State, Work};
use shaderlift_ir::{Code, Diagnostic, Stage};
use shaderlift_job::{Compare, Cull, FrontFace, Topology, Viewport};
use shaderlift_stages::DrawState;

fn refusal(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::UnsupportedByTarget, format!("the draw {what}, so it cannot be run"))
        .help("its shaders can still be translated")
}

pub fn draw_state(source: &Source) -> Result<DrawState, Diagnostic> {
    let Some(Work::Draw(draw)) = source.work else { return Err(refusal("is not in the input")) };
    let states = source.shaders.iter().filter_map(|shader| shader.state.as_ref());
    let state: State = states.flat_map(State::iter).map(|(name, value)| (name.into(), value)).collect();
    let is_plain =
        source.shaders.iter().all(|shader| matches!(shader.stage, Some(Stage::Vertex | Stage::Fragment)));
    let topology = match state.bits("VGT_PRIMITIVE_TYPE", 5, 0) {
        1 => Topology::PointList,
        2 => Topology::LineList,
        3 => Topology::LineStrip,
        6 => Topology::TriangleStrip,
        other if other != 4 && is_plain => return Err(refusal(format_args!("has primitive type {other}"))),
        _ => Topology::TriangleList,
    };
    let cull = *[Cull::None, Cull::Front, Cull::Back]
        .get(state.bits("PA_SU_SC_MODE_CNTL", 1, 0) as usize)
        .ok_or_else(|| refusal("culls both faces"))?;
    let masks = if state.has("CB_TARGET_MASK") { state.get("CB_TARGET_MASK") } else { u32::MAX };
    let depth =
        (Compare::ALL[state.bits("DB_DEPTH_CONTROL", 6, 4) as usize], state.bit("DB_DEPTH_CONTROL", 2));
    Ok(DrawState {
        topology,
        cull,
        front_face: if state.bit("PA_SU_SC_MODE_CNTL", 2) { FrontFace::Cw } else { FrontFace::Ccw },
        viewport: if state.has("PA_CL_VPORT_XSCALE") {
            viewport(&state)?
        } else {
            Viewport::covering(draw.size)
        },
        depth: state.bit("DB_DEPTH_CONTROL", 1).then_some(depth),
        write_masks: std::array::from_fn(|target| masks >> (4 * target) & 15),
    })
}

fn viewport(state: &State) -> Result<Viewport, Diagnostic> {
    let [x, y, z] = ["X", "Y", "Z"].map(|axis| {
        ["SCALE", "OFFSET"].map(|term| f32::from_bits(state.get(&format!("PA_CL_VPORT_{axis}{term}"))))
    });
    if !(x[0] > 0.0 && y[0] > 0.0 && [x, y, z].as_flattened().iter().all(|term| term.is_finite())) {
        return Err(refusal("has a viewport that is mirrored or empty"));
    }
    if state.has("PA_CL_CLIP_CNTL") && !state.bit("PA_CL_CLIP_CNTL", 19) {
        return Err(refusal("clips depth from -1 to 1"));
    }
    let (width, height) = (2.0 * x[0], 2.0 * y[0]);
    Ok(Viewport { x: x[1] - x[0], y: y[1] - y[0], width, height, min_depth: z[1], max_depth: z[1] + z[0] })
}
