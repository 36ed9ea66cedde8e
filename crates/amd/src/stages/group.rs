//! What a group of the GS stage starts with.
//!
//! The hardware may pack primitives into groups as it likes. Here each primitive has vertices of its
//! own, and a group is one wave wherever one primitive fits in it.

use shaderlift_input::Draw;
use shaderlift_ir::{
    Block, Builder, Builtin, Code, Diagnostic, Function, Interface, Stage, Terminator, Value,
};
use shaderlift_stages::{Assembly, PointLists, count_in_run, divide, multiply_add};

use super::patches::Patches;
use super::{Lifted, inconsistent, user_word};
use crate::abi::{UserWord, merged_sgpr};
use crate::infer;
use crate::lift::Register;

pub(super) const MAX_THREADS: u32 = 256;

/// Where a group's primitives come from.
#[derive(Clone, Copy)]
pub(super) enum Feed {
    /// Workgroups go through the primitives along x, and through the instances along y.
    Draw(Assembly),
    /// Workgroups go through one patch's primitives along x, and through all patches along y.
    Patches(Patches),
    /// Each of the draw's vertices is one group of this many threads.
    Mesh(u32),
}

pub(super) fn assembly(shader: &Lifted) -> Result<Assembly, Diagnostic> {
    const TYPE: &str = "VGT_PRIMITIVE_TYPE";
    Ok(match shader.state.bits(TYPE, 5, 0) {
        _ if !shader.state.has(TYPE) => Assembly::List(3),
        1 => Assembly::List(1),
        2 => Assembly::List(2),
        3 => Assembly::Strip(2),
        4 => Assembly::List(3),
        5 => Assembly::Fan,
        6 => Assembly::Strip(3),
        10 => Assembly::List(4),
        11 => Assembly::Strip(4),
        12 => Assembly::List(6),
        other => {
            return Err(Diagnostic::error(
                Code::UnsupportedStage,
                format!("{TYPE} {other} is not assembled"),
            )
            .help("draw a list, a fan, or a strip without adjacent triangles"));
        }
    })
}

impl Feed {
    pub fn of_draw(shader: &Lifted) -> Result<Self, Diagnostic> {
        if shader.analysis.stage() == Stage::Mesh {
            return Ok(Feed::Mesh(shader.state.bits("VGT_GS_MAX_VERT_OUT", 10, 0)));
        }
        assembly(shader).map(Feed::Draw)
    }

    pub fn corners(self) -> u32 {
        match self {
            Self::Draw(assembly) => assembly.corners(),
            Self::Patches(patches) => patches.corners(),
            Self::Mesh(_) => 1,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Group {
    feed: Feed,
    lists: Option<PointLists>,
    /// A whole number of waves.
    pub threads: u32,
    /// The most input primitives.
    primitives: u32,
    /// How many times a geometry shader runs on each.
    instances: u32,
    /// For an NGG geometry shader, how many threads each run needs.
    amplification: Option<u32>,
    /// What vertices' numbers are multiplied by in v0, v1 and v4, unless v0 is ready for export.
    vertex_stride: Option<u32>,
    provokes_last: bool,
    user_sgprs: u8,
    /// The most groups that one patch is given.
    patch_share: u32,
}

/// The values that differ from group to group and from thread to thread.
#[derive(Clone, Copy)]
pub(super) struct Launch {
    group_info: Value,
    wave_info: Value,
    off_chip: Value,
    vgprs: [Value; 9],
}

impl Group {
    pub fn new(shader: &Lifted, feed: Feed, interface: &mut Interface) -> Result<Self, Diagnostic> {
        let (state, analysis) = (shader.state, shader.analysis);
        let (lanes, is_geometry) = (analysis.machine.wave_size, analysis.stage() == Stage::Geometry);
        let is_instanced = is_geometry && state.bit("VGT_GS_INSTANCE_CNT", 0);
        let instances = if is_instanced { state.bits("VGT_GS_INSTANCE_CNT", 8, 2).max(1) } else { 1 };
        let amplification = (is_geometry && state.bit("VGT_SHADER_STAGES_EN", 13))
            .then(|| state.bits("GE_NGG_SUBGRP_CNTL", 8, 0).max(1));
        let each = feed.corners().max(instances * amplification.unwrap_or(1));
        let limit = |high, low| {
            if state.has("VGT_GS_ONCHIP_CNTL") {
                state.bits("VGT_GS_ONCHIP_CNTL", high, low)
            } else {
                MAX_THREADS
            }
        };
        let primitives = (lanes / each).min(limit(10, 0) / feed.corners()).min(limit(21, 11)).max(1);
        let threads = if let Feed::Mesh(threads) = feed { threads } else { primitives * each };
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(inconsistent(format!("a group of the GS stage cannot have {threads} threads")));
        }
        let vertex_stride = match state.has("VGT_SHADER_STAGES_EN") {
            true => {
                (!state.bit("VGT_SHADER_STAGES_EN", 25)).then(|| state.bits("VGT_ESGS_RING_ITEMSIZE", 14, 0))
            }
            false => (!infer::vertex::passes_primitive_through(&analysis.flow)).then_some(1),
        };
        let threads = threads.next_multiple_of(lanes);
        interface.workgroup_size = [threads, 1, 1];
        Ok(Group {
            feed,
            lists: if let Feed::Patches(patches) = feed {
                Some(PointLists::new(interface, patches.tessellator))
            } else {
                None
            },
            threads,
            primitives,
            instances,
            amplification,
            vertex_stride,
            provokes_last: shader.primitives(1).provokes_last,
            user_sgprs: analysis.user_sgprs(),
            patch_share: u32::MAX,
        })
    }

    fn groups_per_patch(&self, patches: Patches) -> u32 {
        (patches.tessellator.vertices_per_patch() / patches.corners())
            .div_ceil(self.primitives)
            .min(self.patch_share)
    }

    /// Shares `slots` threads evenly among the patches, and gives how many primitives each may then have.
    pub fn share_among_patches(&mut self, slots: u64, draw: Draw) -> Option<u32> {
        let Feed::Patches(patches) = self.feed else { return None };
        let share = slots.checked_div(u64::from(self.threads) * u64::from(patches.count(draw)))?;
        self.patch_share = u32::try_from(share).ok().filter(|&share| share != 0)?;
        Some(self.patch_share.saturating_mul(self.primitives))
    }

    pub fn workgroups(&self, draw: Draw) -> [u32; 3] {
        match self.feed {
            Feed::Draw(assembly) => {
                [assembly.count(draw.vertices).div_ceil(self.primitives), draw.instances, 1]
            }
            Feed::Patches(patches) => [self.groups_per_patch(patches), patches.count(draw), 1],
            Feed::Mesh(_) => [draw.vertices, draw.instances, 1],
        }
    }

    /// How many threads a draw has in all.
    pub fn slots(&self, draw: Draw) -> u64 {
        let [x, y, _] = self.workgroups(draw).map(u64::from);
        (x * y).saturating_mul(self.threads.into())
    }

    /// The number in the draw of this group's first thread.
    pub fn first_slot(&self, b: &mut Builder) -> Value {
        let row_length = match self.feed {
            Feed::Draw(assembly) => {
                let vertices = user_word(b, UserWord::DrawVertices);
                let total = assembly.count_of(b, vertices);
                let rounded = b.iadd_imm(total, self.primitives - 1);
                b.udiv_imm(rounded, self.primitives)
            }
            Feed::Patches(patches) => b.u32(self.groups_per_patch(patches)),
            Feed::Mesh(_) => user_word(b, UserWord::DrawVertices),
        };
        let [x, y] = [Builtin::GroupX, Builtin::GroupY].map(|axis| b.builtin(axis));
        let row = b.imul(y, row_length);
        let number = b.iadd(row, x);
        b.imul_imm(number, self.threads)
    }

    /// This thread's number in the draw.
    pub fn slot(&self, b: &mut Builder) -> Value {
        let (first, thread) = (self.first_slot(b), b.builtin(Builtin::LocalIndex));
        b.iadd(first, thread)
    }

    /// The number of this group's first primitive in its instance or patch, and how many it has.
    fn work(&self, b: &mut Builder) -> (Value, Value) {
        let total = match (self.feed, self.lists) {
            (Feed::Patches(patches), Some(lists)) => {
                let patch = b.builtin(Builtin::GroupY);
                let vertices = lists.count(b, patch);
                b.udiv_imm(vertices, patches.corners())
            }
            (Feed::Draw(assembly), _) => {
                let vertices = user_word(b, UserWord::DrawVertices);
                assembly.count_of(b, vertices)
            }
            _ => Value::ONES,
        };
        let x = b.builtin(Builtin::GroupX);
        let first = b.imul_imm(x, self.primitives);
        (first, count_in_run(b, total, first, self.primitives))
    }

    /// Puts `clear` at the start of a freshly lifted function. A group without work does nothing else.
    pub fn add_prologue(&self, function: &mut Function, clear: impl FnOnce(&mut Builder, Value)) {
        let exit = Block(function.blocks.len() as u32 - 1);
        let b = &mut Builder::new(function);
        let slot = self.slot(b);
        clear(b, slot);
        if let (Some(_), Terminator::Jump(start)) = (self.lists, b.function.block(Block::ENTRY).terminator) {
            let count = self.work(b).1;
            let is_idle = b.ieq(count, Value::ZERO);
            b.function.block_mut(Block::ENTRY).terminator = Terminator::Branch(is_idle, exit, start);
            b.function.block_mut(exit).predecessors.push(Block::ENTRY);
        }
    }

    pub fn launch(&self, b: &mut Builder) -> Launch {
        let mut vgprs = [Value::ZERO; 9];
        let (counts, off_chip) = if let Feed::Mesh(threads) = self.feed {
            vgprs[5] = b.builtin(Builtin::GroupX);
            ([b.u32(threads); 2], Value::ZERO)
        } else {
            let (first, count) = self.work(b);
            let off_chip = self.fill_vgprs(b, first, &mut vgprs);
            ([self.feed.corners(), self.instances].map(|each| b.imul_imm(count, each)), off_chip)
        };
        let announced = self.amplification.map_or(counts[0], |each| b.imul_imm(counts[1], each));
        let [vertices, primitives] = [b.shl_imm(announced, 12), b.shl_imm(counts[1], 22)];
        Launch {
            group_info: b.or(vertices, primitives),
            wave_info: wave_info(b, self.threads, counts),
            off_chip,
            vgprs,
        }
    }

    /// Gives the thread its primitive and its vertex, and returns the off-chip offset.
    fn fill_vgprs(&self, b: &mut Builder, first: Value, vgprs: &mut [Value; 9]) -> Value {
        let (corners, thread) = (self.feed.corners(), b.builtin(Builtin::LocalIndex));
        let (primitive, instance) = divide(b, thread, self.instances);
        let first_vertex = b.imul_imm(primitive, corners);
        let mut pack = |from: u32, count: u32, width: u32, stride: u32| {
            (from..corners.min(from + count)).fold(Value::ZERO, |word, corner| {
                let vertex = b.iadd_imm(first_vertex, corner);
                let field = b.imul_imm(vertex, stride << (width * (corner - from)));
                b.or(word, field)
            })
        };
        [vgprs[0], vgprs[1], vgprs[4]] = match self.vertex_stride {
            Some(stride) => [0, 2, 4].map(|from| pack(from, 2, 16, stride)),
            None => [pack(0, 3, 10, 1), Value::ZERO, Value::ZERO],
        };
        [vgprs[2], vgprs[3]] = [b.iadd(first, primitive), instance];
        let y = b.builtin(Builtin::GroupY);
        match (self.feed, self.lists) {
            (Feed::Patches(patches), Some(lists)) => {
                let (vertex, place) = (multiply_add(b, first, corners, thread), patches.place(b, y));
                [vgprs[5], vgprs[6]] = lists.point(b, y, vertex);
                [vgprs[2], vgprs[7], vgprs[8]] = [place.id, place.in_group, place.id];
                return place.off_chip;
            }
            (Feed::Draw(assembly), _) => {
                let (primitive, corner) = divide(b, thread, corners);
                let primitive = b.iadd(first, primitive);
                [vgprs[5], vgprs[8]] = [assembly.vertex(b, primitive, corner, self.provokes_last), y];
            }
            _ => {}
        }
        Value::ZERO
    }

    pub fn entry(&self, b: &mut Builder, launch: &Launch, register: Register) -> Option<Value> {
        match register {
            Register::Sgpr(2) => Some(launch.group_info),
            Register::Sgpr(3) => Some(launch.wave_info),
            Register::Sgpr(4) => Some(launch.off_chip),
            Register::Sgpr(number) => merged_sgpr(b, number, self.user_sgprs),
            Register::Vgpr(number) => launch.vgprs.get(usize::from(number)).copied(),
            _ => None,
        }
    }
}

/// s3 of a merged stage, whose group has `counts` threads for each of its two jobs.
pub(super) fn wave_info(b: &mut Builder, threads: u32, counts: [Value; 2]) -> Value {
    let lanes = b.function.wave_size;
    let thread = if threads == lanes { Value::ZERO } else { b.builtin(Builtin::LocalIndex) };
    let index = b.shr_imm(thread, lanes.ilog2());
    let first = b.imul_imm(index, lanes);
    let [low, high] = counts.map(|count| count_in_run(b, count, first, lanes));
    let fields = [(low, 0xff, 0), (high, 0xff, 8), (index, 15, 24)];
    let waves = b.u32((threads / lanes) << 28);
    fields.into_iter().fold(waves, |word, (value, mask, shift)| {
        let value = b.and_imm(value, mask);
        let field = b.shl_imm(value, shift);
        b.or(word, field)
    })
}
