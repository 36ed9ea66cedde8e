//! The fixed-function state of a captured draw.

use shaderlift_input::maxwell::{self as capture, ClipDepth, WindowOrigin};
use shaderlift_input::{Source, Work};
use shaderlift_ir::{Code, Diagnostic};
use shaderlift_job::{Compare, Cull, FrontFace, Topology, Viewport};
use shaderlift_stages::DrawState;

fn refusal(what: &str) -> Diagnostic {
    Diagnostic::error(Code::UnsupportedByTarget, format!("the draw {what}, so it cannot be run"))
        .help("its shaders can still be translated")
}

pub fn draw_state(source: &Source) -> Result<DrawState, Diagnostic> {
    let (Some(Work::Draw(draw)), Some(capture::Pipeline { draw: state, .. })) =
        (source.work, &source.maxwell)
    else {
        return Err(refusal("is not in the input"));
    };
    if state.clip_depth != ClipDepth::ZeroToOne {
        return Err(refusal("clips depth from -1 to 1"));
    }
    if state.window_origin != WindowOrigin::UpperLeft {
        return Err(refusal("counts rows from the bottom"));
    }
    Ok(DrawState {
        topology: match state.topology {
            capture::Topology::Points => Topology::PointList,
            capture::Topology::Lines => Topology::LineList,
            capture::Topology::LineStrip => Topology::LineStrip,
            capture::Topology::TriangleStrip => Topology::TriangleStrip,
            capture::Topology::Triangles | capture::Topology::Patches => Topology::TriangleList,
        },
        cull: Cull::None,
        front_face: if state.front_face == capture::FrontFace::Cw { FrontFace::Cw } else { FrontFace::Ccw },
        viewport: state.viewport.map_or(Ok(Viewport::covering(draw.size)), viewport)?,
        depth: Some((Compare::Less, true)),
        write_masks: [0xf; 8],
    })
}

fn viewport(capture::Viewport { scale, translate }: capture::Viewport) -> Result<Viewport, Diagnostic> {
    if !(scale[0] > 0.0 && scale[1] > 0.0 && scale.iter().chain(&translate).all(|term| term.is_finite())) {
        return Err(refusal("has a viewport that is mirrored or empty"));
    }
    Ok(Viewport {
        x: translate[0] - scale[0],
        y: translate[1] - scale[1],
        width: 2.0 * scale[0],
        height: 2.0 * scale[1],
        min_depth: translate[2],
        max_depth: translate[2] + scale[2],
    })
}
