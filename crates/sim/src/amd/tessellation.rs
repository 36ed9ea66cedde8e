//! Launches the HS stage, and tessellates the patches that it gives factors to.

use super::draw::Pipeline;
use super::group::Group;
use super::pixel::Attributes;
use super::program::Program;
use super::{Gpu, Wave, guest_bytes, inconsistent};
use crate::Result;
use crate::tessellator::{Domain, Spacing, Tessellator};

/// A group's patches are drawn before the next group starts, so all use the start of each ring.
pub(super) const OFF_CHIP_OFFSET: u32 = 0;
const FACTOR_OFFSET: u32 = 0;
const MAX_THREADS: u32 = 256;

pub(super) fn draw(
    gpu: &mut Gpu,
    program: &mut Program,
    pipeline: &mut Pipeline,
    vertices: u32,
    instance: u32,
) -> Result<()> {
    let state = program.state;
    let [most_patches, inputs, outputs] =
        [(7, 0), (13, 8), (19, 14)].map(|(high, low)| state.bits("VGT_LS_HS_CONFIG", high, low));
    if [most_patches, inputs, outputs].contains(&0) {
        return Err(inconsistent("VGT_LS_HS_CONFIG gives a group no patches, or a patch no control points"));
    }
    let tessellator = tessellator(state.get("VGT_TF_PARAM"))?;
    let ring = u64::from(state.get("VGT_TF_MEMORY_BASE")) << 8
        | u64::from(state.bits("VGT_TF_MEMORY_BASE_HI", 7, 0)) << 40;
    let (total, most_patches) = (vertices / inputs, most_patches.min(MAX_THREADS / inputs.max(outputs)));
    for first in (0..total).step_by(most_patches as usize) {
        let patches = most_patches.min(total - first);
        let waves = launch(program, first..first + patches, [inputs, outputs], instance);
        gpu.expect_vertices((first * inputs..(first + patches) * inputs).map(|vertex| [vertex, instance]));
        Group::run(gpu, program, waves, &Attributes::NONE)?;
        for patch in 0..patches {
            let (outer, inner) = factors(gpu, ring + u64::from(FACTOR_OFFSET), tessellator.domain, patch)?;
            let mesh = tessellator.run(&outer, &inner);
            for primitive in &mesh.primitives {
                let inputs = |&point: &u32| {
                    let [u, v] = mesh.points[point as usize].map(f32::to_bits);
                    [u, v, patch, first + patch]
                };
                pipeline.add(gpu, primitive.iter().map(inputs).collect(), first + patch)?;
            }
        }
        pipeline.flush(gpu)?;
    }
    Ok(())
}

fn tessellator(parameters: u32) -> Result<Tessellator> {
    use Spacing::*;
    let field = |first: u32, mask: u32| (parameters >> first & mask) as usize;
    let domain = [Domain::Isolines, Domain::Triangles, Domain::Quads].get(field(0, 3));
    let spacing = [Equal, PowerOfTwo, FractionalOdd, FractionalEven].get(field(2, 7));
    match (domain, spacing, field(5, 7)) {
        (Some(&domain), Some(&spacing), topology @ ..4) => {
            Ok(Tessellator { domain, spacing, clockwise: topology == 2, point_mode: topology == 0 })
        }
        _ => Err(inconsistent(format!("VGT_TF_PARAM {parameters:#x} has a reserved value"))),
    }
}

fn launch(
    program: &Program,
    patches: std::ops::Range<u32>,
    [inputs, outputs]: [u32; 2],
    instance: u32,
) -> Vec<Wave> {
    let size = program.wave_size();
    let counts = [inputs, outputs].map(|points| patches.len() * points as usize);
    let count = counts[0].max(counts[1]).div_ceil(size);
    let wave = |index: usize| {
        let mut wave = Wave::merged(program, index, count, counts);
        wave.set_sgpr(2, OFF_CHIP_OFFSET);
        wave.set_sgpr(4, FACTOR_OFFSET);
        for (lane, thread) in (0..size).zip((index * size) as u32..) {
            let (patch, point) = (thread / outputs, thread % outputs);
            let vertex = (patches.start * inputs).wrapping_add(thread);
            wave.set_vgprs(
                0,
                lane,
                &[patches.start.wrapping_add(patch), patch & 0xff | point << 8, vertex, thread],
            );
            wave.set_vgprs(5, lane, &[instance]);
        }
        wave
    };
    (0..count).map(wave).collect()
}

/// The outer and inner levels of a patch, in Vulkan's order.
fn factors(gpu: &mut Gpu, ring: u64, domain: Domain, patch: u32) -> Result<(Vec<f32>, Vec<f32>)> {
    let (outer_count, inner_count) = domain.levels();
    let count = outer_count + inner_count;
    let bytes = guest_bytes(&mut gpu.memory, ring + u64::from(patch) * 4 * count as u64)?;
    let words =
        bytes.as_chunks().0.get(..count).ok_or_else(|| inconsistent("the ring of factors is too small"))?;
    let mut outer: Vec<f32> = words.iter().copied().map(f32::from_le_bytes).collect();
    let inner = outer.split_off(outer_count);
    if domain == Domain::Isolines {
        // The hardware takes the number of segments first.
        outer.reverse();
    }
    Ok((outer, inner))
}
