//! The pictures that a draw leaves: colour targets cleared to zero, and a depth target cleared to one.

use shaderlift_input::{Draw, MAX_MEMORY_BYTES};
use shaderlift_ir::{Code, Diagnostic};
use shaderlift_job::Compare;

use crate::sampler::holds;
use crate::{Output, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct DepthTest {
    pub compare: Compare,
    pub writes: bool,
}

pub(crate) struct Targets {
    width: usize,
    colors: Vec<Vec<[u32; 4]>>,
    depths: Option<Vec<f32>>,
    test: Option<DepthTest>,
}

impl Targets {
    pub fn new(draw: &Draw, test: Option<DepthTest>) -> Result<Self> {
        let pixels = u64::from(draw.size[0]) * u64::from(draw.size[1]);
        if pixels.saturating_mul(16 * u64::from(draw.targets) + 4) > MAX_MEMORY_BYTES {
            let message = format!("the draw's targets take more than {MAX_MEMORY_BYTES} bytes");
            return Err(Diagnostic::error(Code::LimitExceeded, message).help("draw a smaller picture"));
        }
        Ok(Targets {
            width: draw.size[0] as usize,
            colors: vec![vec![[0; 4]; pixels as usize]; draw.targets as usize],
            depths: draw.depth.then(|| vec![1.0; pixels as usize]),
            test,
        })
    }

    pub fn tests_depth(&self) -> bool {
        self.depths.is_some() && self.test.is_some()
    }

    /// Whether a fragment passes the depth test. If so, its depth is written.
    pub fn test_depth(&mut self, [x, y]: [u32; 2], depth: f32) -> bool {
        let (Some(depths), Some(test)) = (&mut self.depths, self.test) else { return true };
        let (stored, depth) = (&mut depths[y as usize * self.width + x as usize], depth.clamp(0.0, 1.0));
        let passes = holds(test.compare, depth, *stored);
        if passes && test.writes {
            *stored = depth;
        }
        passes
    }

    /// A pixel of a colour target, if the draw has that target.
    pub fn color(&mut self, target: usize, [x, y]: [u32; 2]) -> Option<&mut [u32; 4]> {
        self.colors.get_mut(target)?.get_mut(y as usize * self.width + x as usize)
    }

    pub fn into_outputs(self) -> impl Iterator<Item = Output> {
        let colors = self.colors.into_iter().enumerate().map(|(index, pixels)| Output {
            name: format!("color{index}"),
            bytes: pixels.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect(),
        });
        colors.chain(self.depths.map(|depths| Output {
            name: "depth".to_owned(),
            bytes: depths.iter().flat_map(|depth| depth.to_le_bytes()).collect(),
        }))
    }
}
