//! A wave as the debugger sees it.

use shaderlift_amd::isa::{M0, TTMP0, Target, VCC_HI, VCC_LO};
use shaderlift_amd::lift::{Register, Slot};
use shaderlift_input::State;

use super::Wave;
use super::pixel::{color_formats, convert};
use super::wave::{Status, TRANSFER, is_scalar};
use crate::debug::{RegisterKind, Waiting, Watched};

/// VCC as a mask, after the registers that the wave holds.
const VCC: u16 = TRANSFER as u16 + 2;
const MASKS: [u16; 2] = [Register::Exec.variable() as u16, VCC];

pub(super) struct View<'a> {
    pub wave: &'a Wave,
    pub state: &'a State,
}

fn describe(register: Register) -> (String, RegisterKind) {
    use RegisterKind::*;
    match register {
        Register::Sgpr(VCC_LO) => ("vcc_lo".into(), Scalar),
        Register::Sgpr(VCC_HI) => ("vcc_hi".into(), Scalar),
        Register::Sgpr(M0) => ("m0".into(), Scalar),
        Register::Sgpr(number @ TTMP0..) => (format!("ttmp{}", number - TTMP0), Scalar),
        Register::Sgpr(number) => (format!("s{number}"), Scalar),
        Register::Vgpr(number) => (format!("v{number}"), Vector),
        Register::Exec => ("EXEC".into(), Mask),
        Register::Alive => ("alive".into(), Mask),
        Register::Scc => ("SCC".into(), Flag),
        Register::FlatScratchLow => ("flat_scratch_lo".into(), Scalar),
        Register::FlatScratchHigh => ("flat_scratch_hi".into(), Scalar),
    }
}

impl Watched for View<'_> {
    fn registers(&self) -> Vec<Option<(String, RegisterKind)>> {
        let beyond = [None, None, Some(("VCC".into(), RegisterKind::Mask))];
        Register::all().map(describe).map(Some).chain(beyond).collect()
    }

    fn masks(&self) -> &'static [u16] {
        &MASKS
    }

    fn read(&self, register: u16) -> Vec<u32> {
        let size = self.wave.size();
        if register == VCC {
            let bit =
                |lane: usize| self.wave.read(Register::Sgpr(VCC_LO + lane as u8 / 32), 0) >> (lane % 32) & 1;
            return (0..size).map(bit).collect();
        }
        self.wave.registers[usize::from(register)][..if is_scalar(register.into()) { 1 } else { size }]
            .to_vec()
    }

    fn stack(&self) -> Vec<Waiting> {
        Vec::new()
    }

    fn has_ended(&self) -> bool {
        self.wave.status == Status::Ended
    }

    fn export(&self, number: u16, bits: u32) -> Option<(String, u32)> {
        let Slot::Export { target, component, .. } = Slot::from_number(number) else { return None };
        let (component, axis) = (usize::from(component), ["x", "y", "z", "w"][usize::from(component)]);
        let name = match target {
            Target::Mrt(index) => {
                let (target, format) = color_formats(self.state).nth(index.into())?;
                let (component, value) = convert(format, component, bits)?;
                return Some((crate::color_name(target, component), value));
            }
            Target::MrtZ => ["depth", "stencil", "sample mask", "coverage alpha"][component].into(),
            Target::Pos(index) => format!("pos{index}.{axis}"),
            Target::Param(index) => format!("param{index}.{axis}"),
            Target::Prim => "prim".into(),
            Target::Null => return None,
        };
        Some((name, bits))
    }
}
