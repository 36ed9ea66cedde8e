//! What a front end gives for an input: host shaders, and the state of their draw.

use shaderlift_ir::{Function, Program};
use shaderlift_job::{Compare, Cull, FrontFace, Topology, Viewport};

/// One host shader.
#[derive(Clone, Debug)]
pub struct Module {
    /// Unique among an input's modules, and fit for a file.
    pub name: String,
    /// The index of the guest shader that it comes from.
    pub shader: usize,
    pub program: Program,
    /// For a compute pass that prepares a draw, how many workgroups the captured draw needs.
    pub workgroups: Option<[u32; 3]>,
    /// For a vertex shader that replays such a pass, how many vertices to draw, in one instance.
    pub vertices: Option<u32>,
    /// And how they form primitives.
    pub topology: Option<Topology>,
    /// The name and the size in bytes of each buffer that passes hand to each other.
    pub internal: Vec<(String, u64)>,
}

impl Module {
    pub fn new(name: &str, shader: usize, program: Program) -> Self {
        Module {
            name: name.into(),
            shader,
            program,
            workgroups: None,
            vertices: None,
            topology: None,
            internal: Vec::new(),
        }
    }
}

/// Is told of the function after each phase.
pub type AfterPhase<'a> = &'a mut dyn FnMut(&'static str, &Function);

/// What a capture says of its draw, apart from its shaders.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawState {
    /// Unless the vertex [`Module`] has its own.
    pub topology: Topology,
    pub cull: Cull,
    pub front_face: FrontFace,
    pub viewport: Viewport,
    /// The depth test, and whether depth is written.
    pub depth: Option<(Compare, bool)>,
    /// For each target, the channels that are written, red in bit 0.
    pub write_masks: [u32; 8],
}
