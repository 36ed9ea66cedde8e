//! Names locals by what they are for.
//!
//! Values with the same role are told apart by a number that is drawn from the shape of each one's own
//! expression, not by counting them. So a change in one place leaves the names elsewhere alone.

use rustc_hash::FxHashMap;
use shaderlift_ir::{Interface, ResourceKind};

use crate::keywords::identifier;
use crate::layout::{self, Layout};
use crate::operation::{Function, Kind, Op, Ty};
use crate::ports::Ports;
use crate::source::{Expression, Source, Statement, walk};

use super::{COUNTERS, Scope};

/// How many levels of an expression its number is drawn from.
const SHAPE_DEPTH: u32 = 3;

/// What a local holds until it is assigned.
static ZERO: Expression =
    Expression { op: Op::Constant(0), ty: Ty { kind: Kind::Uint, width: 1 }, args: Vec::new(), node: None };

pub(super) struct Roles<'a> {
    interface: &'a Interface,
    layouts: &'a [Layout],
    /// In the order of the text, each local's first value that says something.
    values: Vec<(u32, &'a Expression)>,
    /// What a local's readers, or its loop, make it.
    given: Vec<Option<&'static str>>,
    pub is_uv: Vec<bool>,
}

impl<'a> Roles<'a> {
    pub(super) fn find(
        source: &'a Source,
        interface: &'a Interface,
        layouts: &'a [Layout],
        ports: &Ports,
    ) -> Self {
        let (given, is_uv) = (vec![None; source.locals.len()], vec![false; ports.inputs.len()]);
        let mut roles = Roles { interface, layouts, values: Vec::new(), given, is_uv };
        let mut positions = vec![None; source.locals.len()];
        let is_dull = |value: &Expression| {
            !value.any(&|part| !matches!(part.op, Op::Constant(_) | Op::Construct)) || value.local().is_some()
        };
        walk(&source.body, &mut |statement| {
            let declared =
                if let Statement::Declare { local, .. } = *statement { Some((local, &ZERO)) } else { None };
            for (local, value) in statement
                .assignments()
                .map(|assignment| (assignment.local, &assignment.value))
                .chain(declared)
            {
                let position = *positions[local as usize].get_or_insert_with(|| {
                    roles.values.push((local, value));
                    roles.values.len() - 1
                });
                let (known, given) = (&mut roles.values[position].1, &mut roles.given[local as usize]);
                if is_dull(known) {
                    let grows =
                        value.op == Op::Add && value.args.iter().any(|arg| arg.local() == Some(local));
                    let counts = grows && value.ty.kind.is_integer() && value.args[1].constant() == Some(1);
                    let is_copied = value.local().is_some() && !std::ptr::eq(*known, value);
                    let role = [(counts, "count"), (grows, "total"), (is_copied, "state")]
                        .into_iter()
                        .find(|role| role.0);
                    (*known, *given) =
                        (value, given.filter(|&role| role != "state").or(role.map(|role| role.1)));
                }
            }
            statement
                .expressions()
                .for_each(|expression| expression.walk(&mut |part| roles.note_reader(part)));
        });
        roles.find_counters(&source.body, 0);
        roles
    }

    fn note_reader(&mut self, reader: &Expression) {
        let Some(first) = reader.args.first() else { return };
        let role = match reader.op {
            Op::Image { sampler: Some(_), .. } if first.ty.width == 2 => "uv",
            Op::Image { .. } | Op::Fetch(_) | Op::ImageAtomic(..) if first.ty.width > 1 => "coord",
            Op::Load(_) | Op::Store(_) | Op::Atomic(..) => "index",
            _ => return,
        };
        match (first.op, first.args.first().map(|arg| arg.op)) {
            (Op::Local(local), _) => self.given[local as usize] = Some(role),
            (Op::Swizzle(_), Some(Op::Input(port))) if role == "uv" => self.is_uv[usize::from(port)] = true,
            _ => {}
        }
    }

    fn find_counters(&mut self, list: &[Statement], depth: usize) {
        for statement in list {
            let mut depth = depth;
            if let Statement::Loop(repeated) = statement
                && let Some(step) = &repeated.step
            {
                let is_own = repeated.start.as_ref().is_some_and(|start| start.declares);
                self.given[step.local as usize] =
                    Some(COUNTERS.get(depth).copied().filter(|_| is_own).unwrap_or("counter"));
                depth += usize::from(is_own);
            }
            statement.lists().for_each(|inner| self.find_counters(inner, depth));
        }
    }

    /// A word for what an expression gives.
    fn role(&self, value: &Expression) -> String {
        let resource = |index: u16| &self.interface.resources[usize::from(index)];
        let after = |stem: &str, index: u16| match resource(index)
            .name
            .strip_prefix("texture")
            .or_else(|| resource(index).name.strip_prefix("image"))
        {
            Some(number) if number.parse::<u16>().is_ok() => format!("{stem}{number}"),
            _ => identifier(&format!("{}_{stem}", resource(index).name)),
        };
        if let Some(name) = self.row_name(value) {
            return name;
        }
        let is_float = value.ty.kind.is_real();
        let word = match value.op {
            _ if value.ty.kind == Kind::Bool => "test",
            Op::Swizzle(_) | Op::Neg | Op::Cast if !value.args[0].args.is_empty() => {
                return self.role(&value.args[0]);
            }
            Op::Image { function, image, .. }
                if function.contains("Size") || function.contains("Dimensions") =>
            {
                return after("size", image);
            }
            Op::Image { image, .. } | Op::Fetch(image) => return after("tex", image),
            Op::Load(access) if matches!(resource(access.resource).kind, ResourceKind::Uniform { .. }) => {
                "row"
            }
            Op::Load(_) => "data",
            Op::Atomic(..) | Op::ImageAtomic(..) => "old",
            Op::Call(Function::Dot) if value.args[0].is_same(&value.args[1]) => "len_sq",
            Op::Call(function) => function.words().2,
            Op::Mul if value.args[0].is_same(&value.args[1]) => "square",
            Op::Div if value.args[0].constant() == Some(1f32.to_bits()) => "recip",
            Op::Mul
                if !is_float
                    && value.args[1].constant().is_some_and(|factor| factor.min(!factor) > 1 << 24) =>
            {
                "hash"
            }
            Op::Helper("pow_legacy") => "power",
            Op::Add => "sum",
            Op::Sub => "delta",
            Op::Mul => "scaled",
            Op::Div if is_float => "ratio",
            Op::Div => "quotient",
            Op::Rem => "rest",
            Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Not => "bits",
            Op::Select => "choice",
            Op::Construct => "v",
            Op::Local(_) => "previous",
            _ if is_float => "real",
            _ => "num",
        };
        word.into()
    }

    /// A name for words of a buffer that has no members, like the one that a member there would have.
    fn row_name(&self, value: &Expression) -> Option<String> {
        let words = if value.op == Op::Cast { &value.args[0] } else { value };
        let (row, first) = match words.op {
            Op::Swizzle(lanes) if lanes.windows(2).all(|pair| pair[0] + 1 == pair[1]) => {
                (&words.args[0], u32::from(lanes[0]))
            }
            _ => (words, 0),
        };
        let Op::Member { resource, row, .. } = row.op else { return None };
        let (first, resource) = (row * 4 + first, usize::from(resource));
        let span = first..first + u32::from(value.ty.width);
        self.layouts[resource]
            .members
            .is_empty()
            .then(|| identifier(&layout::name(&self.interface.resources[resource], &span)))
    }

    pub(super) fn name_locals(&self, scope: &mut Scope) -> Vec<String> {
        let mut names = vec![String::new(); self.given.len()];
        let mut counts = FxHashMap::<String, u32>::default();
        for &(local, value) in &self.values {
            names[local as usize] = self.given[local as usize].map_or_else(|| self.role(value), String::from);
            *counts.entry(names[local as usize].clone()).or_default() += 1;
        }
        let (roles, mut attempts) = (names.clone(), FxHashMap::<u64, u64>::default());
        for (&(local, _), shape) in self.values.iter().zip(self.shapes(&roles)) {
            let role = &roles[local as usize];
            if COUNTERS.contains(&role.as_str())
                || counts[role] == 1 && identifier(role) == *role && scope.taken.insert(role.clone())
            {
                continue;
            }
            let separator = if role.ends_with(|letter: char| letter.is_ascii_digit()) { "_" } else { "" };
            let attempt = attempts.entry(shape.0).or_default();
            let mut candidates = (2..).map(|failures: u32| {
                *attempt += 1;
                // Two digits, or more where those are crowded.
                let (mut hash, lowest) = (shape, 10u64.pow((failures / 2).min(9)));
                hash.add(&attempt.to_string());
                format!("{role}{separator}{}", lowest + (hash.0 >> 16) % (9 * lowest))
            });
            names[local as usize] =
                candidates.find(|name| scope.taken.insert(name.clone())).unwrap_or_default();
        }
        names
    }

    /// For each value, the least detailed shape that no other has. The first has no constants, which
    /// are what variations most often differ in; the last has the shapes of the values that it reads.
    fn shapes(&self, roles: &[String]) -> Vec<Hash> {
        let describe = |locals: &[String], has_constants: bool| -> Vec<Hash> {
            let shape = |&(local, value): &(u32, &Expression)| {
                let mut shape = Hash::default();
                shape.add(&roles[local as usize]);
                self.add_shape(&mut shape, value, (locals, has_constants), SHAPE_DEPTH);
                shape
            };
            self.values.iter().map(shape).collect()
        };
        let (mut shapes, detailed, mut locals) =
            (describe(roles, false), describe(roles, true), roles.to_vec());
        for (&(local, _), shape) in self.values.iter().zip(&detailed) {
            locals[local as usize] = shape.0.to_string();
        }
        for finer in [detailed, describe(&locals, true)] {
            let mut counts = FxHashMap::<u64, u32>::default();
            shapes.iter().for_each(|shape| *counts.entry(shape.0).or_default() += 1);
            shapes
                .iter_mut()
                .zip(finer)
                .filter(|(shape, _)| counts[&shape.0] > 1)
                .for_each(|(shape, finer)| *shape = finer);
        }
        shapes
    }

    fn add_shape(&self, shape: &mut Hash, value: &Expression, detail: (&[String], bool), depth: u32) {
        let (locals, has_constants) = detail;
        match value.op {
            Op::Cast => return self.add_shape(shape, &value.args[0], detail, depth),
            Op::Local(local) => shape.add(&locals[local as usize]),
            Op::Swizzle(lanes) => shape.add(&lanes.letters()),
            Op::Constant(bits) if has_constants => shape.add(&bits.to_string()),
            Op::Load(access) if has_constants => shape.add(&access.offset.to_string()),
            Op::Member { resource, member, row } if has_constants => {
                let member = self.layouts[usize::from(resource)].members.get(member as usize);
                shape.add(&(member.map_or(0, |member| member.word) + row * 4).to_string());
            }
            _ => shape.add(&self.role(value)),
        }
        value.args.iter().filter(|_| depth > 0).for_each(|arg| self.add_shape(shape, arg, detail, depth - 1));
    }
}

/// FNV-1a, which is the same on every platform.
#[derive(Clone, Copy)]
struct Hash(u64);

impl Default for Hash {
    fn default() -> Self {
        Hash(0xcbf2_9ce4_8422_2325)
    }
}

impl Hash {
    fn add(&mut self, text: &str) {
        for byte in text.bytes().chain([0xff, 0xfe, 0xfd]) {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
}
