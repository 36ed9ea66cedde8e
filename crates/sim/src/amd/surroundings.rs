//! What an instruction reaches outside its wave's registers: memories, attributes, exports and messages.

use shaderlift_amd::image::{Access, Rdna};
use shaderlift_amd::isa::Target;
use shaderlift_amd::lift::{Message, Parameter, Slot};
use shaderlift_amd::resolve::direct;
use shaderlift_input::GuestMemory;
use shaderlift_ir::{Builtin, Op};

use super::pixel::Attributes;
use super::wave::{Effects, Exported};
use super::{guest_bytes, inconsistent};
use crate::Result;
use crate::image::{self, Codecs, Images};
use crate::wave::{Journal, Lanes, MAX_LANES, Space, Step, Surroundings, lanes_in, unknown};

/// The most vertices that a lane of a legacy geometry shader may emit.
const MAX_EMITTED: u32 = 1024;
const ADDRESS_BITS: u64 = (1 << 48) - 1;

pub(super) struct Reach<'a> {
    pub memory: &'a mut GuestMemory,
    pub gds: &'a mut [u8],
    pub lds: &'a mut [u8],
    pub codecs: &'a mut Codecs,
    pub effects: &'a mut Effects,
    pub attributes: &'a Attributes,
    pub image: Option<Access>,
    pub junk: u8,
    pub wave_size: usize,
    pub wave_index: usize,
    /// For the whole wave.
    pub scratch_bytes: u32,
    /// FLAT_SCR. Code may reach the same scratch memory through a V# at this address.
    pub scratch_address: u64,
}

impl Surroundings for Reach<'_> {
    fn memory(&mut self, resource: u16, lane: usize, index: u64) -> Result<&mut [u8]> {
        let start = usize::try_from(index.saturating_mul(4)).unwrap_or(usize::MAX);
        let in_scratch = index.wrapping_sub(self.scratch_address) & ADDRESS_BITS;
        Ok(match resource {
            direct::GUEST if index == direct::OUT_OF_RANGE => &mut [],
            direct::GUEST if in_scratch < self.scratch_bytes.into() => {
                self.scratch_word(in_scratch as usize / 4)
            }
            direct::GUEST => guest_bytes(self.memory, index)?,
            direct::SHARED => self.lds.get_mut(start..).unwrap_or_default(),
            direct::GDS => self.gds.get_mut(start..).unwrap_or_default(),
            _ if start.saturating_mul(self.wave_size) >= self.scratch_bytes as usize => &mut [],
            _ => self.scratch_word(index as usize * self.wave_size + lane),
        })
    }

    fn space(&self, resource: u16, _: usize) -> Option<Space> {
        Some(match resource {
            direct::GUEST => Space::Guest,
            direct::SHARED => Space::Shared,
            direct::GDS => Space::Gds,
            _ => Space::Private,
        })
    }

    fn input(&mut self, step: &Step, result: &mut [u64]) -> Result<()> {
        match (step.op, Parameter::from_number(step.imm)) {
            (Op::Varying, Some(parameter)) => result.fill(self.attributes.term(parameter).into()),
            (Op::Builtin, _) if step.imm == Builtin::LocalIndex as u16 => {
                let first = (self.wave_index * self.wave_size) as u64;
                result.iter_mut().zip(first..).for_each(|(to, thread)| *to = thread);
            }
            _ => return Err(unknown(step)),
        }
        Ok(())
    }

    fn perform(
        &mut self,
        step: &Step,
        guard: u64,
        values: &[Lanes],
        results: &mut [Lanes],
        journal: &mut Journal,
    ) -> Result<()> {
        if step.op != Op::Output {
            let access = self.image.ok_or_else(|| unknown(step))?;
            let operands = |lane: usize| image::operands(step, values, lane);
            let images = Images { memory: self.memory, codecs: self.codecs, descriptors: &Rdna, journal };
            return image::run(images, access, guard, &operands, results);
        }
        let payload = &values[step.operands[1] as usize];
        match Slot::from_number(step.imm) {
            Slot::Export { target, component, compressed } => {
                let exported = self.exported(target, component.into());
                exported.lanes |= guard;
                exported.compressed = compressed;
                for lane in lanes_in(guard) {
                    exported.values[lane] = payload[lane] as u32;
                    journal.export(step.imm, lane, payload[lane] as u32);
                }
            }
            Slot::Message(Message::Allocate) => self.effects.allocation = Some(payload[0] as u32),
            Slot::Message(Message::Geometry { emit, cut, stream: 0 }) => self.emit(guard, emit, cut)?,
            // Only the first stream is drawn.
            Slot::Message(_) => {}
        }
        Ok(())
    }
}

impl Reach<'_> {
    fn scratch_word(&mut self, index: usize) -> &mut [u8] {
        let scratch = &mut self.effects.scratch;
        if scratch.len() <= index {
            scratch.resize(index + 1, [self.junk; 4]);
        }
        &mut scratch[index]
    }

    fn exported(&mut self, target: Target, component: usize) -> &mut Exported {
        let exports = &mut self.effects.exports;
        let found =
            exports.iter().position(|exported| (exported.target, exported.component) == (target, component));
        let index = found.unwrap_or_else(|| {
            exports.push(Exported { target, component, lanes: 0, compressed: false, values: [0; MAX_LANES] });
            exports.len() - 1
        });
        &mut exports[index]
    }

    fn emit(&mut self, guard: u64, emits: bool, cuts: bool) -> Result<()> {
        self.effects.strips.resize_with(self.wave_size, || vec![0]);
        for lane in lanes_in(guard) {
            let strips = &mut self.effects.strips[lane];
            let open = strips.len() - 1;
            strips[open] += u32::from(emits);
            if strips.iter().sum::<u32>() > MAX_EMITTED {
                return Err(inconsistent(format!(
                    "a geometry shader emits more than {MAX_EMITTED} vertices"
                )));
            }
            if cuts && strips[open] != 0 {
                strips.push(0);
            }
        }
        Ok(())
    }
}
