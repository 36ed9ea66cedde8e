//! What a lifted instruction reaches outside its warp's registers: memories and textures.

use shaderlift_input::GuestMemory;
use shaderlift_maxwell::resolve::{direct, measures};
use shaderlift_resources::image::{Access, Operation};

use super::LANES;
use super::program::Program;
use crate::Result;
use crate::gpu::guest_bytes;
use crate::image::{self, Codecs, Images};
use crate::wave::{Journal, Lanes, Space, Step, Surroundings, lanes_in, unknown};

pub(super) struct Reach<'a, 's> {
    pub memory: &'a mut GuestMemory,
    pub codecs: &'a mut Codecs,
    pub program: &'a Program<'s>,
    pub shared: &'a mut [u8],
    pub local: &'a mut Vec<[[u8; 4]; LANES]>,
    pub junk: u8,
    pub helpers: u32,
    pub images: &'a [Access],
    /// Holds a copy of memory that may only be read.
    pub spare: [u8; 8],
}

impl Surroundings for Reach<'_, '_> {
    fn memory(&mut self, resource: u16, lane: usize, index: u64) -> Result<&mut [u8]> {
        let start = usize::try_from(index.saturating_mul(4)).unwrap_or(usize::MAX);
        Ok(match resource {
            direct::GUEST if self.helpers >> lane & 1 == 0 => guest_bytes(self.memory, index)?,
            // A helper's address may be anything, and its stores do nothing.
            direct::GUEST => {
                let bytes = self.memory.tail(index).unwrap_or_default();
                self.spare = std::array::from_fn(|byte| bytes.get(byte).copied().unwrap_or(0));
                &mut self.spare
            }
            direct::CONSTANTS => {
                let slot = u8::try_from(index >> 14).unwrap_or(u8::MAX);
                self.spare =
                    u64::from(self.program.constant(self.memory, slot, start as u32 & 0xffff)).to_le_bytes();
                &mut self.spare
            }
            direct::SHARED => self.shared.get_mut(start..).unwrap_or_default(),
            _ if start >= self.program.local_bytes => &mut [],
            _ => {
                if self.local.len() <= start / 4 {
                    self.local.resize(start / 4 + 1, [[self.junk; 4]; LANES]);
                }
                &mut self.local[start / 4][lane]
            }
        })
    }

    fn space(&self, resource: u16, lane: usize) -> Option<Space> {
        match resource {
            direct::GUEST => (self.helpers >> lane & 1 == 0).then_some(Space::Guest),
            direct::SHARED => Some(Space::Shared),
            _ => Some(Space::Private),
        }
    }

    fn input(&mut self, step: &Step, _: &mut [u64]) -> Result<()> {
        Err(unknown(step))
    }

    fn perform(
        &mut self,
        step: &Step,
        guard: u64,
        values: &[Lanes],
        results: &mut [Lanes],
        journal: &mut Journal,
    ) -> Result<()> {
        let access = *self.images.get(step.aux as usize).ok_or_else(|| unknown(step))?;
        let guard = if access.operation.writes() { guard & !u64::from(self.helpers) } else { guard };
        let operands = |lane: usize| image::operands(step, values, lane);
        let images =
            Images { memory: self.memory, codecs: self.codecs, descriptors: &self.program.tables, journal };
        image::run(images, access, guard, &operands, results)?;
        for lane in lanes_in(if access.operation == Operation::QuerySize { guard } else { 0 }) {
            let Some(texture) = self.program.tables.texture(operands(lane).image[0]) else { continue };
            let sizes = measures(texture.dim)
                .map(|measure| measure.map_or(0, |(axis, divisor)| results[axis][lane] / u64::from(divisor)));
            results.iter_mut().zip(sizes).for_each(|(component, size)| component[lane] = size);
        }
        Ok(())
    }
}
