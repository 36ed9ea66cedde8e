//! What surrounds a shader at either end of a draw: vertex buffers, the rasteriser and the targets.

mod draw;
pub(crate) mod fetch;
pub(crate) mod fragment;
pub(crate) mod raster;

use shaderlift_ir::{Output, Value};

use crate::lift::{Lifter, Surface};
pub use draw::draw_state;

/// A compute shader has no attributes.
pub(crate) struct Compute {
    pub workgroup_size: [u32; 3],
}

impl Surface for Compute {
    fn start(&mut self, l: &mut Lifter) -> Value {
        l.interface.workgroup_size = self.workgroup_size;
        Value::TRUE
    }
}

fn write_output(l: &mut Lifter, output: Output, value: Value) {
    l.b.output(l.interface.outputs.len() as u16, Value::TRUE, value);
    l.interface.outputs.push(output);
}
