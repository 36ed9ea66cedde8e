//! Chooses a type for each value that the IR leaves as bits, so that few casts are needed.
//!
//! Selects, variables, loads and stores only pass bits along. Those that feed one another form a class
//! with one type. A class is a float if floats are all that is known of it, or all that enters it, or
//! all that reads it. Integers then take the sign of their neighbours. A poor choice costs a cast.

use rustc_hash::FxHashMap;

use crate::graph::{Graph, Id, Node, ROOT};
use crate::operation::{Function, Kind, Op};

const FLOAT_SOURCE: u8 = 1;
const INTEGER_SOURCE: u8 = 2;
const MEMORY_SOURCE: u8 = 4;
const FLOAT_USE: u8 = 8;
const INTEGER_USE: u8 = 16;
const MEMORY_USE: u8 = 32;
/// A change of sign, or a constant that would be a strange integer.
const FLOAT_HINT: u8 = 64;

const LIKELY_FLOATS: std::ops::Range<f32> = 1e-6..1e9;
/// How often signs are averaged with their neighbours', and then how often they are put to a vote.
const SIGN_SWEEPS: (usize, usize) = (12, 4);

/// The kind that a node wants of an operand, unless any will do.
fn wanted(graph: &Graph, node: &Node, position: usize) -> Option<Kind> {
    let operand = &graph[node.args[position]];
    match (node.op, position) {
        _ if operand.op == Op::Construct || operand.ty.kind == Kind::Bool => None,
        (Op::Swizzle(_), _) => None,
        (Op::Shl | Op::Shr, 1) | (Op::Load(_) | Op::Store(_) | Op::Atomic(..), 0) => Some(Kind::Uint),
        _ => Some(node.takes),
    }
}

/// A union-find over the nodes, then the variables.
struct Classes(Vec<u32>);

impl Classes {
    fn root(&mut self, member: usize) -> usize {
        let mut member = member;
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    fn join(&mut self, x: usize, y: usize) {
        let (x, y) = (self.root(x), self.root(y));
        self.0[x.max(y)] = x.min(y) as u32;
    }
}

/// A value and one of its readers, with the kinds that they have so far.
struct Edge {
    source: Id,
    user: Id,
    given: Kind,
    wanted: Kind,
}

fn passes_bits(kind: Kind) -> bool {
    matches!(kind, Kind::Word | Kind::Wide)
}

pub(crate) fn choose(graph: &mut Graph) {
    let (order, count) = (graph.order(), graph.nodes.len());
    let mut classes = Classes((0..(count + graph.variables.len()) as u32).collect());
    let mut edges = Vec::new();
    for &user in &order {
        if let Op::Read { variable, .. } | Op::Write(variable) = graph[user].op {
            classes.join(user.index(), count + variable as usize);
        }
        for (position, &source) in graph[user].args.iter().enumerate() {
            let (given, Some(wanted)) = (graph[source].ty.kind, wanted(graph, &graph[user], position)) else {
                continue;
            };
            if passes_bits(given) && passes_bits(wanted) && graph.constant(source).is_none() {
                classes.join(source.index(), user.index());
            } else {
                edges.push(Edge { source, user, given, wanted });
            }
        }
    }
    let is_float = find_floats(graph, &order, &edges, &mut classes);
    let signs = find_signs(graph, &edges, &mut classes, &is_float);
    let mut settle = |member: usize, kind: Kind| {
        let root = classes.root(member);
        match kind {
            Kind::Wide => [Kind::Pair, Kind::Double][usize::from(is_float[root])],
            Kind::Word if is_float[root] => Kind::Float,
            Kind::Word | Kind::Integer => [Kind::Uint, Kind::Int][usize::from(signs[root] > 0.0)],
            _ => kind,
        }
    };
    for (index, variable) in graph.variables.iter_mut().enumerate() {
        variable.kind = settle(count + index, variable.kind);
    }
    for &id in &order {
        let node = &mut graph[id];
        let changes_sign = node.takes == Kind::Word && matches!(node.op, Op::Neg | Op::Call(Function::Abs));
        (node.ty.kind, node.takes) = (settle(id.index(), node.ty.kind), settle(id.index(), node.takes));
        if changes_sign && node.takes != Kind::Float {
            let (op, mask) = if node.op == Op::Neg { (Op::Xor, 0x8000_0000) } else { (Op::And, 0x7fff_ffff) };
            let mask = graph.add(Op::Constant(mask), Kind::Word, Kind::Word, &[], ROOT);
            graph[id].op = op;
            graph[id].args.push(mask);
        }
    }
    insert_casts(graph, &order);
}

fn find_floats(graph: &Graph, order: &[Id], edges: &[Edge], classes: &mut Classes) -> Vec<bool> {
    let mut traits = vec![0; classes.0.len()];
    for &id in order {
        traits[classes.root(id.index())] |= match graph[id].op {
            Op::Load(_) | Op::Uniform { .. } => MEMORY_SOURCE,
            Op::Store(_) => MEMORY_USE,
            Op::Neg | Op::Call(Function::Abs) => FLOAT_HINT,
            _ => 0,
        };
    }
    for edge in edges {
        match graph.float(edge.source) {
            Some(_) if edge.wanted != Kind::Word => {}
            Some(number) if LIKELY_FLOATS.contains(&number.abs()) => {
                traits[classes.root(edge.user.index())] |= FLOAT_HINT
            }
            Some(number)
                if number.is_subnormal() || number.is_nan() && number.to_bits() != f32::NAN.to_bits() =>
            {
                traits[classes.root(edge.user.index())] |= INTEGER_SOURCE;
            }
            Some(_) => {}
            None if passes_bits(edge.wanted) => {
                traits[classes.root(edge.user.index())] |=
                    if edge.given.is_real() { FLOAT_SOURCE } else { INTEGER_SOURCE };
            }
            None if passes_bits(edge.given) => {
                traits[classes.root(edge.source.index())] |=
                    if edge.wanted.is_real() { FLOAT_USE } else { INTEGER_USE };
            }
            None => {}
        }
    }
    let is_float = |traits: u8| {
        traits & (FLOAT_SOURCE | FLOAT_USE | FLOAT_HINT) != 0 && traits & (INTEGER_SOURCE | INTEGER_USE) == 0
            || traits & (FLOAT_SOURCE | INTEGER_SOURCE | MEMORY_SOURCE) == FLOAT_SOURCE
            || traits & (FLOAT_USE | INTEGER_USE | MEMORY_USE) == FLOAT_USE
    };
    traits.into_iter().map(is_float).collect()
}

/// Gives a number for each class, which is positive if it should be signed.
fn find_signs(graph: &Graph, edges: &[Edge], classes: &mut Classes, is_float: &[bool]) -> Vec<f32> {
    // The last two entries stand for all that is unsigned, and all that is signed.
    let count = classes.0.len();
    let mut signs = vec![0.0; count];
    signs.extend([-1.0, 1.0]);
    let mut end = |id: Id, kind: Kind| match kind {
        Kind::Uint => Some(count),
        Kind::Int => Some(count + 1),
        Kind::Integer | Kind::Word => {
            Some(classes.root(id.index())).filter(|&root| kind == Kind::Integer || !is_float[root])
        }
        _ => None,
    };
    let mut links = Vec::new();
    for edge in edges.iter().filter(|edge| graph.constant(edge.source).is_none()) {
        if let (Some(x), Some(y)) = (end(edge.source, edge.given), end(edge.user, edge.wanted)) {
            links.extend([(x, y), (y, x)].into_iter().filter(|&(from, to)| from < count && from != to));
        }
    }
    // One cast serves all the readers of a value.
    links.sort_unstable();
    links.dedup();
    let neighbourhoods: Vec<_> = links.chunk_by(|x, y| x.0 == y.0).collect();
    for sweep in 0..SIGN_SWEEPS.0 + SIGN_SWEEPS.1 {
        for step in 0..neighbourhoods.len() {
            let links = neighbourhoods[if sweep % 2 == 0 { step } else { neighbourhoods.len() - 1 - step }];
            let (own, values) = (links[0].0, links.iter().map(|link| signs[link.1]));
            let side = |sign: f32| if sign > 0.0 { 1.0 } else { -1.0 };
            signs[own] = match sweep < SIGN_SWEEPS.0 {
                true => values.sum::<f32>() / links.len() as f32,
                false => values.map(side).sum::<f32>() + side(signs[own]) / 2.0,
            };
        }
    }
    signs
}

fn insert_casts(graph: &mut Graph, order: &[Id]) {
    let mut casts = FxHashMap::default();
    for &user in order {
        for position in 0..graph[user].args.len() {
            let source = graph[user].args[position];
            let Node { op, ty, home, .. } = graph[source];
            graph[user].args[position] = match wanted(graph, &graph[user], position) {
                None if op == Op::Construct && ty.width == 1 => graph[source].args[0],
                Some(kind) if matches!(op, Op::Constant(_)) => {
                    *casts.entry((source, kind)).or_insert_with(|| graph.add(op, kind, kind, &[], home))
                }
                Some(kind) if kind != ty.kind => *casts
                    .entry((source, kind))
                    .or_insert_with(|| graph.add(Op::Cast, kind, ty.kind, &[source], home)),
                _ => source,
            };
        }
    }
}
