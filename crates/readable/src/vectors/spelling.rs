//! Spells vectors shortly: swizzles for runs of components, and the geometric functions.

use rustc_hash::FxHashMap;

use crate::graph::{Graph, Id, Ids, Node};
use crate::operation::{Function, Kind, Lanes, Op, Ty};

/// A factor that is a smaller power of two is written as a divisor.
const MIN_FACTOR: f32 = 1.0 / 8.0;

struct Speller {
    known: FxHashMap<(Op, Ty, Ids), Id>,
    /// Whether floats may be rounded otherwise.
    is_loose: bool,
}

pub(crate) fn respell(graph: &mut Graph, is_loose: bool) {
    let mut speller = Speller { known: FxHashMap::default(), is_loose };
    graph.rewrite(|graph, id| speller.respell(graph, id).unwrap_or(id));
}

/// The scalar that a vector repeats.
fn repeated(graph: &Graph, id: Id) -> Id {
    graph.operands(id, Op::Construct).map_or(id, |[scalar]| scalar)
}

/// The bits of each component, if all are constant.
fn constants(graph: &Graph, id: Id) -> Option<Vec<u32>> {
    match graph[id].op {
        Op::Construct => graph[id].args.iter().map(|&arg| graph.word(arg)).collect(),
        _ => Some(vec![graph.word(id)?]),
    }
}

impl Speller {
    /// A node that is shared throughout the shader. It is written where all its readers can see it.
    fn shared(&mut self, graph: &mut Graph, op: Op, ty: Ty, args: &[Id], home: u32) -> Id {
        let takes = args.first().map_or(ty.kind, |&arg| graph[arg].ty.kind);
        *self.known.entry((op, ty, args.into())).or_insert_with(|| graph.add(op, ty, takes, args, home))
    }

    fn swizzle(&mut self, graph: &mut Graph, vector: Id, lanes: &[u8]) -> Id {
        let (base, picked) = graph.picked(vector);
        let lanes: Lanes = lanes.iter().map(|&lane| picked[usize::from(lane)]).collect();
        let Node { ty, home, .. } = graph[base];
        match lanes.iter().copied().eq(0..ty.width) {
            true => base,
            false => self.shared(graph, Op::Swizzle(lanes), ty.kind.times(lanes.len()), &[base], home),
        }
    }

    fn construct(&mut self, graph: &mut Graph, ty: Ty, args: &[Id], home: u32) -> Id {
        if args.iter().all(|&arg| arg == args[0]) {
            return self.shared(graph, Op::Construct, ty, &args[..1], home);
        }
        // A buffer of mixed words is cast a word at a time, which is undone here.
        let cast = |&arg: &Id| graph.operands(arg, Op::Cast).map(|[source]| source);
        if let Some(sources) = args.iter().map(cast).collect::<Option<Ids>>()
            && sources.iter().all(|&source| graph.picked(source).0 == graph.picked(sources[0]).0)
        {
            let source = self.construct(graph, graph[sources[0]].ty.kind.times(args.len()), &sources, home);
            return self.shared(graph, Op::Cast, ty, &[source], graph[source].home);
        }
        let picks: Vec<(Id, Lanes)> = args.iter().map(|&arg| graph.picked(arg)).collect();
        let runs: Vec<_> = picks.chunk_by(|x, y| x.0 == y.0 && graph[x.0].ty.width > 1).collect();
        let piece = |run: &&[(Id, Lanes)]| {
            self.swizzle(graph, run[0].0, &run.iter().map(|pick| pick.1[0]).collect::<Lanes>())
        };
        match runs.iter().map(piece).collect::<Ids>()[..] {
            [whole] => whole,
            ref pieces => self.shared(graph, Op::Construct, ty, pieces, home),
        }
    }

    /// Changes each component of a constant.
    fn map_constant(&mut self, graph: &mut Graph, id: Id, map: impl Fn(u32) -> u32) -> Option<Id> {
        let Node { ty, home, .. } = graph[id];
        let mapped = constants(graph, id)?.into_iter().map(|bits| Op::Constant(map(bits).into()));
        let components: Ids = mapped.map(|op| self.shared(graph, op, ty.kind.into(), &[], home)).collect();
        Some(if ty.width == 1 {
            components[0]
        } else {
            self.shared(graph, Op::Construct, ty, &components, home)
        })
    }

    fn respell(&mut self, graph: &mut Graph, id: Id) -> Option<Id> {
        let Node { op, ty, takes, ref args, home, .. } = graph[id].clone();
        let is_all = |graph: &Graph, id: Id, test: &dyn Fn(u32) -> bool| {
            constants(graph, id).is_some_and(|all| all.into_iter().all(test))
        };
        let is_negative = |bits: u32| {
            if takes == Kind::Float {
                f32::from_bits(bits) < 0.0
            } else {
                (-0xffff..0).contains(&(bits as i32))
            }
        };
        let negate = |bits: u32| if takes == Kind::Float { bits ^ 1 << 31 } else { bits.wrapping_neg() };
        let (op, args): (Op, Ids) = match (op, &args[..]) {
            (Op::Swizzle(lanes), &[vector]) => return Some(self.swizzle(graph, vector, &lanes)),
            (Op::Construct, _) => return Some(self.construct(graph, ty, args, home)),
            _ if matches!(takes, Kind::Double | Kind::Pair | Kind::Bool) => return None,
            (Op::Add, &[x, y]) if is_all(graph, y, &is_negative) => {
                (Op::Sub, [x, self.map_constant(graph, y, negate)?][..].into())
            }
            (Op::Add, &[x, y]) if takes == Kind::Float => {
                let is_loss = |&[_, term]: &[Id; 2]| {
                    graph.operands(term, Op::Mul).is_some_and(|[_, by]| is_all(graph, by, &is_negative))
                };
                let [other, term] = [[x, y], [y, x]].into_iter().find(is_loss)?;
                let factors = [graph[term].args[0], self.map_constant(graph, graph[term].args[1], negate)?];
                let product = self.shared(graph, Op::Mul, ty, &factors, graph[term].home);
                (Op::Sub, [other, self.respell(graph, product).unwrap_or(product)][..].into())
            }
            (Op::Mul, &[x, y]) if takes == Kind::Float => {
                let is_small_power = |bits: u32| {
                    bits << 9 == 0 && (2f32.powi(-32)..MIN_FACTOR).contains(&f32::from_bits(bits))
                };
                if is_all(graph, y, &is_small_power) {
                    (
                        Op::Div,
                        [x, self.map_constant(graph, y, |bits| f32::from_bits(bits).recip().to_bits())?][..]
                            .into(),
                    )
                } else if let Some(divisor) = graph.float(repeated(graph, y)).and_then(whole_reciprocal) {
                    let [one, divisor] = [1.0, divisor].map(|number: f32| {
                        self.shared(graph, Op::Constant(number.to_bits().into()), takes.into(), &[], home)
                    });
                    let fraction = self.shared(graph, Op::Fraction, takes.into(), &[one, divisor], home);
                    (
                        op,
                        [
                            x,
                            if ty.width == 1 {
                                fraction
                            } else {
                                self.shared(graph, Op::Construct, ty, &[fraction], home)
                            },
                        ][..]
                            .into(),
                    )
                } else {
                    let vector = self.normalized(graph, x, y).or_else(|| self.normalized(graph, y, x))?;
                    return Some(self.shared(graph, Op::Call(Function::Normalize), ty, &[vector], home));
                }
            }
            (Op::Div, &[x, y])
                if self.is_loose
                    && graph.operands(repeated(graph, y), Op::Call(Function::Length)) == Some([x]) =>
            {
                (Op::Call(Function::Normalize), [x][..].into())
            }
            (Op::Call(Function::Abs), &[x]) => return squared(graph, x).map(|_| x),
            (Op::Call(Function::Sqrt), &[x]) => (Op::Call(Function::Length), [squared(graph, x)?][..].into()),
            (Op::Select, &[condition, accept, reject]) if ty.width == 1 => {
                let one = if takes == Kind::Float { 1f32.to_bits() } else { 1 };
                (graph.word(accept)? == one && graph.word(reject)? == 0)
                    .then(|| (Op::Convert, [condition][..].into()))?
            }
            _ => return None,
        };
        (graph[id].op, graph[id].args) = (op, args);
        None
    }

    fn normalized(&self, graph: &Graph, vector: Id, factor: Id) -> Option<Id> {
        let [square] = graph.operands(repeated(graph, factor), Op::Call(Function::InverseSqrt))?;
        squared(graph, square)
            .filter(|&squared| components(graph, squared) == components(graph, vector))
            .map(|_| vector)
    }
}

/// The whole number that a factor is one over, if that is shorter than its own digits.
fn whole_reciprocal(factor: f32) -> Option<f32> {
    let divisor = factor.recip().round();
    ((3.0..=65535.0).contains(&divisor)
        && f64::from(divisor).recip() as f32 == factor
        && factor.to_string().len() > 8)
        .then_some(divisor)
}

/// The components of a vector, whatever their order.
fn components(graph: &Graph, vector: Id) -> Vec<(Id, u8)> {
    let pieces =
        if graph[vector].op == Op::Construct { graph[vector].args.clone() } else { [vector][..].into() };
    let lanes = |(base, lanes): (Id, Lanes)| lanes.iter().map(|&lane| (base, lane)).collect::<Vec<_>>();
    let mut components: Vec<_> = pieces.iter().flat_map(|&piece| lanes(graph.picked(piece))).collect();
    components.sort_unstable();
    components
}

/// The vector whose squared length `id` is.
fn squared(graph: &Graph, id: Id) -> Option<Id> {
    graph.operands(id, Op::Call(Function::Dot)).and_then(|[x, y]| (x == y).then_some(x))
}
