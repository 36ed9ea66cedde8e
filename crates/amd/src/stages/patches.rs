//! Tessellation: the HS stage as a compute pass, and where each patch's results lie in the rings.
//!
//! All groups run before any patch is drawn, so each has its own part of both rings.

use shaderlift_input::Draw;
use shaderlift_ir::{Builder, Builtin, Code, Diagnostic, Interface, Program, Stage, Value};
use shaderlift_stages::{
    Domain, PointLists, Primitives, Spacing, Tessellator, count_in_run, divide, multiply_add,
};

use super::group::{Feed, MAX_THREADS, wave_info};
use super::{Lifted, Plan, inconsistent, too_large, user_word};
use crate::abi::vertex::VertexInputs;
use crate::abi::{Surface, UserWord, bind, merged_sgpr, stray_export};
use crate::lift::memory::{Access, Address, Space, Transfer};
use crate::lift::{Register, Slot};

/// Each group's part of the off-chip ring.
const OFF_CHIP_BYTES: u32 = 32 << 10;
/// The last word of a V# that is addressed by byte offset.
const RAW_BUFFER: u32 = 0x3101_6fac;

#[derive(Clone, Copy)]
pub(super) struct Patches {
    pub tessellator: Tessellator,
    per_group: u32,
    /// The control points of a patch, before the control shader and after it.
    inputs: u32,
    outputs: u32,
    factor_ring_bytes: u32,
}

/// Where the HS stage has put a patch.
pub(super) struct Place {
    /// Its number in its instance.
    pub id: Value,
    pub in_group: Value,
    pub off_chip: Value,
    /// Its byte offset in the ring of factors.
    factors: Value,
}

/// Reads `VGT_TF_PARAM`, unless it has a reserved value.
fn tessellator(register: u32) -> Option<Tessellator> {
    // As in Direct3D, it is the shader that rounds factors to powers of two.
    let spacings = [Spacing::Equal, Spacing::Equal, Spacing::Odd, Spacing::Even];
    let topology = Some(register >> 5 & 7).filter(|&topology| topology < 4)?;
    Some(Tessellator {
        domain: *[Domain::Isolines, Domain::Triangles, Domain::Quads].get(register as usize & 3)?,
        spacing: *spacings.get(register as usize >> 2 & 7)?,
        makes_points: topology == 0,
        is_counter_clockwise: topology == 3,
    })
}

impl Plan<'_> {
    pub(super) fn add_control(
        &mut self,
        mut shader: Lifted,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Patches, Diagnostic> {
        let state = shader.state;
        let [most, inputs, outputs] =
            [(7, 0), (13, 8), (19, 14)].map(|(high, low)| state.bits("VGT_LS_HS_CONFIG", high, low));
        if [most, inputs, outputs].contains(&0) {
            return Err(inconsistent(
                "VGT_LS_HS_CONFIG gives a group no patches, or a patch no control points",
            ));
        }
        let tessellator = tessellator(state.get("VGT_TF_PARAM"))
            .ok_or_else(|| inconsistent("VGT_TF_PARAM has a reserved value"))?;
        if tessellator.spacing != Spacing::Equal {
            let message =
                "fractional tessellation may put an edge's two short segments elsewhere than the hardware";
            notes.push(
                Diagnostic::warning(Code::Approximated, message).help("compare pictures with a tolerance"),
            );
        }
        let factor_ring_bytes =
            if state.has("VGT_TF_RING_SIZE") { 4 * state.bits("VGT_TF_RING_SIZE", 16, 0) } else { u32::MAX };
        let patches = Patches {
            tessellator,
            per_group: most.min(MAX_THREADS / inputs.max(outputs)),
            inputs,
            outputs,
            factor_ring_bytes,
        };
        let workgroups = [(self.draw.vertices / inputs).div_ceil(patches.per_group), self.draw.instances, 1];
        let groups = u64::from(workgroups[0]) * u64::from(workgroups[1]);
        let factor_bytes = groups.saturating_mul((patches.per_group * patches.factor_bytes()).into());
        let off_chip_parts = state.bits("VGT_HS_OFFCHIP_PARAM", 9, 0) + 1;
        if factor_bytes > factor_ring_bytes.into()
            || state.has("VGT_HS_OFFCHIP_PARAM") && groups > off_chip_parts.into()
        {
            return Err(too_large("all its patches must fit in the tessellation rings at once"));
        }
        let mut function = shader.take_function();
        let threads = (patches.per_group * inputs.max(outputs)).next_multiple_of(function.wave_size);
        bind(
            &mut function,
            &mut ControlSurface { patches, threads, user_sgprs: shader.analysis.user_sgprs() },
        )?;
        let interface = Interface { workgroup_size: [threads, 1, 1], ..Interface::default() };
        let program = Program { stage: Stage::Compute, function, interface };
        self.add_pass(Stage::TessControl.name(), &shader, program, workgroups, Vec::new())?;
        Ok(patches)
    }

    /// Adds the pass that lists each patch's vertices for the groups of `shader`.
    pub(super) fn add_point_lists(&mut self, shader: &Lifted, patches: Patches) -> Result<Feed, Diagnostic> {
        let program = PointLists::program(patches.tessellator, |b, patch| {
            let place = patches.place(b, patch);
            patches.factors(b, &place)
        });
        let count = patches.count(self.draw);
        let buffer = PointLists::buffer(patches.tessellator, count.into());
        self.add_pass("tessellator", shader, program, [1, count, 1], vec![buffer])?;
        Ok(Feed::Patches(patches))
    }
}

impl Patches {
    /// Of each primitive that the tessellator makes.
    pub fn corners(self) -> u32 {
        self.tessellator.corners()
    }

    /// How many patches a draw has in all its instances.
    pub fn count(self, draw: Draw) -> u32 {
        (draw.vertices / self.inputs).saturating_mul(draw.instances)
    }

    /// How many primitives the host draws, if it runs the evaluation shader as a vertex shader.
    pub fn host_primitives(self, draw: Draw) -> u64 {
        u64::from(self.count(draw)) * u64::from(self.tessellator.vertices_per_patch() / self.corners())
    }

    fn per_instance(self, b: &mut Builder) -> Value {
        let vertices = user_word(b, UserWord::DrawVertices);
        b.udiv_imm(vertices, self.inputs)
    }

    /// The byte offsets, in the off-chip ring and in that of factors, of an instance's nth group.
    fn ring_offsets(self, b: &mut Builder, instance: Value, nth: Value) -> [Value; 2] {
        let patches = self.per_instance(b);
        let rounded = b.iadd_imm(patches, self.per_group - 1);
        let groups = b.udiv_imm(rounded, self.per_group);
        let earlier = b.imul(instance, groups);
        let group = b.iadd(earlier, nth);
        [OFF_CHIP_BYTES, self.per_group * self.factor_bytes()].map(|size| b.imul_imm(group, size))
    }

    fn factor_bytes(self) -> u32 {
        4 * self.tessellator.factor_count()
    }

    /// `patch` counts through all instances.
    pub fn place(self, b: &mut Builder, patch: Value) -> Place {
        let per_instance = self.per_instance(b);
        let instance = b.udiv(patch, per_instance);
        let earlier = b.imul(instance, per_instance);
        let id = b.isub(patch, earlier);
        let (nth, in_group) = divide(b, id, self.per_group);
        let [off_chip, group_factors] = self.ring_offsets(b, instance, nth);
        Place {
            id,
            in_group,
            off_chip,
            factors: multiply_add(b, in_group, self.factor_bytes(), group_factors),
        }
    }

    fn factors(self, b: &mut Builder, place: &Place) -> Vec<Value> {
        let [low, high] = [UserWord::FactorRingLow, UserWord::FactorRingHigh].map(|word| user_word(b, word));
        let base = [low, high, b.u32(self.factor_ring_bytes), b.u32(RAW_BUFFER)];
        let factor = |index: u32| {
            let address = Address { base, ..Address::at(b.iadd_imm(place.factors, 4 * index)) };
            let loaded = Access::new(Space::Buffer, Transfer::Bytes(4)).emit(b, Value::TRUE, address, &[]);
            b.extract(loaded, 0)
        };
        (0..self.tessellator.factor_count()).map(factor).collect()
    }

    /// What an evaluation shader starts with as a host vertex shader.
    pub fn vertex_inputs(self, b: &mut Builder, primitives: Primitives) -> VertexInputs {
        let host_vertex = b.builtin(Builtin::VertexIndex);
        let (primitive, corner) = primitives.corner(b, host_vertex);
        let vertex = multiply_add(b, primitive, primitives.corners, corner);
        let (patch, vertex) = divide(b, vertex, self.tessellator.vertices_per_patch());
        let place = self.place(b, patch);
        let factors = self.factors(b, &place);
        let point = self.tessellator.point(b, &factors, vertex);
        // A vertex that does not exist repeats a corner of the patch, so that its accesses are harmless.
        let [u, v] = [point.u, point.v].map(|coordinate| b.select(point.exists, coordinate, Value::ZERO));
        VertexInputs {
            exists: point.exists,
            words: [u, v, place.in_group, place.id],
            off_chip: Some(place.off_chip),
        }
    }
}

struct ControlSurface {
    patches: Patches,
    threads: u32,
    user_sgprs: u8,
}

impl Surface for ControlSurface {
    fn entry(&mut self, b: &mut Builder, register: Register, _: Value) -> Option<Value> {
        let Patches { per_group, inputs, outputs, .. } = self.patches;
        let [nth, instance, thread] =
            [Builtin::GroupX, Builtin::GroupY, Builtin::LocalIndex].map(|id| b.builtin(id));
        let first = b.imul_imm(nth, per_group);
        let (patch, point) = divide(b, thread, outputs);
        Some(match register {
            Register::Sgpr(2) => self.patches.ring_offsets(b, instance, nth)[0],
            Register::Sgpr(3) => {
                let total = self.patches.per_instance(b);
                let count = count_in_run(b, total, first, per_group);
                let counts = [inputs, outputs].map(|points| b.imul_imm(count, points));
                wave_info(b, self.threads, counts)
            }
            Register::Sgpr(4) => self.patches.ring_offsets(b, instance, nth)[1],
            Register::Sgpr(number) => merged_sgpr(b, number, self.user_sgprs)?,
            Register::Vgpr(0) => b.iadd(first, patch),
            Register::Vgpr(1) => multiply_add(b, point, 1 << 8, patch),
            Register::Vgpr(2) => multiply_add(b, first, inputs, thread),
            Register::Vgpr(3) => thread,
            Register::Vgpr(5) => instance,
            _ => return None,
        })
    }

    fn export(&mut self, _: &mut Builder, _: Slot, _: Value, _: Value) -> Result<(), Diagnostic> {
        Err(stray_export())
    }
}
