//! The values and the memory of one workgroup, and what an instruction does to them.

use shaderlift::debug::Snapshot;
use shaderlift_ir::{Atomic, Builtin, Class, Function, Op, ResourceKind, Type, Value, eval};

/// What memory holds before it is written, and what a read gives where its guard is false.
const JUNK: u32 = 0xbad0_f00d;
/// Past this many blocks or jumps, a workgroup is taken never to end.
const MAX_TRANSFERS: u32 = 1 << 22;

enum Memory {
    Bound(usize),
    Shared(Vec<u32>),
    /// For each lane.
    Private(Vec<Vec<u32>>),
}

pub struct Workgroup<'a> {
    pub function: &'a Function,
    /// In wave form, with those that pad the last wave.
    pub lanes: usize,
    /// Each value's lanes lie together.
    values: Vec<u64>,
    memories: Vec<Memory>,
    buffers: &'a mut [Vec<u32>],
    transfers: u32,
}

impl<'a> Workgroup<'a> {
    /// `bound` gives the buffer of each resource that has one.
    pub fn new(
        snapshot: &'a Snapshot,
        place: [u32; 3],
        buffers: &'a mut [Vec<u32>],
        bound: &[Option<usize>],
    ) -> Result<Self, String> {
        let (function, interface) = (&snapshot.program.function, &snapshot.program.interface);
        let [width, height, depth] = interface.workgroup_size;
        let threads = width * height * depth;
        let is_padded = snapshot.phase == "resolve" && !function.branches_per_lane;
        let lanes = threads.next_multiple_of(if is_padded { function.wave_size } else { 1 }) as usize;
        let memory = |(resource, buffer): (&shaderlift_ir::Resource, &Option<usize>)| match resource.kind {
            ResourceKind::Shared { words } => Ok(Memory::Shared(vec![JUNK; words as usize])),
            ResourceKind::Private { words } => Ok(Memory::Private(vec![vec![JUNK; words as usize]; lanes])),
            _ => buffer.map(Memory::Bound).ok_or_else(|| format!("`{}` is no buffer", resource.name)),
        };
        let memories = interface.resources.iter().zip(bound).map(memory).collect::<Result<_, _>>()?;
        let values = vec![0; function.value_count() * lanes];
        let mut group = Workgroup { function, lanes, values, memories, buffers, transfers: 0 };
        for value in (0..function.value_count() as u32).map(Value) {
            if let Some(bits) = function.constant(value) {
                group.values[value.index() * lanes..][..lanes].fill(bits);
            }
        }
        for &input in function.inputs() {
            let inst = function.inst(input);
            for lane in 0..lanes as u32 {
                let word = match inst.op {
                    Op::Undef => 0,
                    Op::Length => group.words(inst.imm, 0).len() as u32,
                    Op::Builtin => match Builtin::ALL[usize::from(inst.imm)] {
                        Builtin::Lane => lane % function.wave_size,
                        Builtin::Live => (lane < threads).into(),
                        Builtin::LocalIndex => lane,
                        Builtin::LocalX => lane % width,
                        Builtin::LocalY => lane / width % height,
                        Builtin::LocalZ => lane / width / height,
                        Builtin::GroupX => place[0],
                        Builtin::GroupY => place[1],
                        Builtin::GroupZ => place[2],
                        other => return Err(format!("{other:?} cannot be evaluated")),
                    },
                    other => return Err(unknown(other)),
                };
                group.set(input, lane as usize, word.into());
            }
        }
        Ok(group)
    }

    pub fn get(&self, value: Value, lane: usize) -> u64 {
        self.values[value.index() * self.lanes + lane]
    }

    pub fn set(&mut self, value: Value, lane: usize, bits: u64) {
        self.values[value.index() * self.lanes + lane] = bits;
    }

    pub fn count_transfer(&mut self) -> Result<(), String> {
        self.transfers += 1;
        if self.transfers < MAX_TRANSFERS { Ok(()) } else { Err("it does not end".into()) }
    }

    fn words(&mut self, resource: u16, lane: usize) -> &mut [u32] {
        match &mut self.memories[usize::from(resource)] {
            Memory::Bound(buffer) => &mut self.buffers[*buffer],
            Memory::Shared(words) => words,
            Memory::Private(lanes) => &mut lanes[lane],
        }
    }

    /// Runs an instruction in some lanes, which are in order. A tree has spent its guards.
    pub fn execute(&mut self, value: Value, lanes: &[usize], obeys_guards: bool) -> Result<(), String> {
        let function = self.function;
        let (inst, operands) = (function.inst(value), function.operands(value));
        match inst.op.class() {
            Class::Pure => {
                let source = function.ty(inst.args[0]);
                let [x, y, z] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(Value::FALSE));
                for &lane in lanes {
                    let bits = [self.get(x, lane), self.get(y, lane), self.get(z, lane)];
                    let result = match inst.op {
                        Op::LaneBit => (bits[0] | bits[1] << 32) >> (lane % function.wave_size as usize) & 1,
                        op => eval::apply(op, source, bits).ok_or_else(|| unknown(op))?,
                    };
                    self.set(value, lane, result);
                }
            }
            Class::CrossLane => {
                let size = function.wave_size as usize;
                for wave in lanes.chunk_by(|x, y| x / size == y / size) {
                    self.cross_lane(value, wave)?;
                }
            }
            Class::Read | Class::Effect => {
                for &lane in lanes {
                    let happens = !obeys_guards || self.get(operands[0], lane) != 0;
                    let result = if happens { self.access(value, lane)? } else { JUNK.into() };
                    self.set(value, lane, result);
                }
            }
            _ if inst.op == Op::Barrier => {}
            _ => return Err(unknown(inst.op)),
        }
        Ok(())
    }

    fn access(&mut self, value: Value, lane: usize) -> Result<u64, String> {
        let (inst, operands) = (self.function.inst(value), self.function.operands(value));
        let [index, data, second] = [1, 2, 3].map(|at| operands.get(at).map_or(0, |&x| self.get(x, lane)));
        if !matches!(inst.op, Op::Load | Op::Store | Op::StoreBits | Op::Atomic) {
            return Err(unknown(inst.op));
        }
        let span = index as usize..index as usize + if inst.ty == Type::B64 { 2 } else { 1 };
        let Some(words) = self.words(inst.imm, lane).get_mut(span) else { return Ok(0) };
        let old = words.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word));
        let new = match inst.op {
            Op::Store => data,
            Op::StoreBits => old & !second | data & second,
            Op::Atomic => eval::atomic(Atomic::ALL[inst.aux() as usize], inst.ty, old, data, second),
            _ => old,
        };
        words.iter_mut().zip([new, new >> 32]).for_each(|(word, bits)| *word = bits as u32);
        Ok(old)
    }

    /// `wave` has the lanes of one wave that run the instruction together.
    fn cross_lane(&mut self, value: Value, wave: &[usize]) -> Result<(), String> {
        let (inst, size) = (self.function.inst(value), self.function.wave_size as usize);
        let ([x, y, z], first) = (inst.args, wave[0] / size * size);
        let group = &*self;
        let voters = |vote: Value| wave.iter().copied().filter(move |&lane| group.get(vote, lane) != 0);
        let ballot = voters(x).fold(0_u64, |mask, lane| mask | 1 << (lane - first));
        let named = |lane: usize| first + self.get(y, lane) as usize % size;
        let read = |lane: usize| if wave.contains(&lane) { self.get(x, lane) } else { JUNK.into() };
        let result = |&lane: &usize| {
            Ok(match inst.op {
                Op::Ballot => ballot >> (32 * inst.imm) & 0xffff_ffff,
                Op::Any => (ballot != 0).into(),
                Op::QuadAny => (ballot >> ((lane - first) & !3) & 15 != 0).into(),
                Op::ReadFirst => read(voters(y).next().unwrap_or(first)),
                Op::Shuffle => read(named(lane)),
                Op::QuadSwizzle => read(lane & !3 | usize::from(inst.imm) >> (lane % 4 * 2) & 3),
                Op::Scatter => voters(z).rfind(|&sender| named(sender) == lane).map_or(0, read),
                op => return Err(unknown(op)),
            })
        };
        let results = wave.iter().map(result).collect::<Result<Vec<u64>, _>>()?;
        wave.iter().zip(results).for_each(|(&lane, bits)| self.set(value, lane, bits));
        Ok(())
    }
}

fn unknown(op: Op) -> String {
    format!("`{}` cannot be evaluated", op.name())
}
