//! Finds the words that a program reads from the guest, and what its code does with each.

use std::collections::BTreeMap;

use shaderlift_ir::guest::{self, Guest};
use shaderlift_ir::origin::Origin;
use shaderlift_ir::recipe::{Recipe, Step, Word};
use shaderlift_ir::{Builtin, Class, Function, Op, Output, Program, Value, eval};

use super::draft::displace;
use super::mesh::{Attribute, Role};

/// Where a word comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Home {
    UserData(u16),
    Memory(u64),
}

/// What the code does with a word.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Uses {
    pub is_float: bool,
    pub is_factor: bool,
    /// A bit for each component of the position that depends on it.
    pub position: u8,
    /// How often a literal scales it, as happens to the time.
    pub scalings: u32,
    /// Whether it is compared with a literal or a loop's counter, and whether with anything else.
    pub bounds_a_loop: bool,
    pub bounds_an_index: bool,
}

impl Uses {
    fn add(&mut self, other: Uses) {
        self.is_float |= other.is_float;
        self.is_factor |= other.is_factor;
        self.position |= other.position;
        self.scalings = self.scalings.saturating_add(other.scalings);
        self.bounds_a_loop |= other.bounds_a_loop;
        self.bounds_an_index |= other.bounds_an_index;
    }
}

/// A word that is read from a fixed place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fixed {
    pub binding: usize,
    /// Where the binding, or the table that a parameter is read from, starts.
    pub base: u64,
    pub uses: Uses,
}

/// A buffer that is read at places which only the running shader knows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Indexed {
    pub span: (u64, u64),
    pub is_float: bool,
}

#[derive(Default)]
pub(super) struct Survey {
    pub fixed: BTreeMap<Home, Fixed>,
    /// By binding. Vertex attributes are left out.
    pub indexed: BTreeMap<usize, Indexed>,
    pub attributes: Vec<Attribute>,
}

/// Its value, and its home and that home's base if it is copied from one.
type Parameter = (Option<u32>, Option<(Home, u64)>);

/// What a binding's words are.
enum Contents {
    Span(u64, u64),
    Parameters(Vec<Parameter>),
    Other,
}

/// `program` is in lane form.
pub(super) fn survey(program: &Program, guest: &Guest) -> Survey {
    let function = &program.function;
    let blocks = function.blocks.iter();
    let order: Vec<Value> = blocks.flat_map(|block| block.phis.iter().chain(&block.insts)).copied().collect();
    let contents: Vec<Contents> = program
        .interface
        .resources
        .iter()
        .map(|resource| contents(resource.origin.as_ref(), guest))
        .collect();
    let uses = find_uses(program, &order);
    let [first, second] = [0, 1].map(|vertex| evaluate(function, &order, &contents, guest, vertex));
    let (mut survey, mut fetches) = (Survey::default(), BTreeMap::<_, Vec<_>>::new());
    for &load in order.iter().filter(|&&value| function.op(value) == Op::Load) {
        let inst = function.inst(load);
        let (binding, index, uses) = (usize::from(inst.imm), inst.args[1], uses[load.index()]);
        let home = match (&contents[binding], function.word(index)) {
            (&Contents::Span(base, _), Some(index)) => {
                Some((Home::Memory(base + 4 * u64::from(index)), base))
            }
            (Contents::Parameters(words), Some(index)) => words.get(index as usize).and_then(|word| word.1),
            (&Contents::Span(base, size), None) => {
                let indices = first[index.index()].zip(second[index.index()]);
                if let Some((start, next)) = indices.filter(|it| (1..=64).contains(&it.1.wrapping_sub(it.0)))
                {
                    let key = (binding, function.offset(load), 4 * (next - start) as u32);
                    fetches.entry(key).or_default().push((base + 4 * start, uses));
                    continue;
                }
                let indexed = survey.indexed.entry(binding).or_default();
                *indexed = Indexed { span: (base, size), is_float: indexed.is_float || uses.is_float };
                // The first bone and the first instance count as constants.
                let first = indices.filter(|it| it.0 == it.1 && 4 * it.0 < size && uses.position != 0);
                first.map(|(index, _)| (Home::Memory(base + 4 * index), base))
            }
            _ => None,
        };
        if let Some((home, base)) = home {
            survey.fixed.entry(home).or_insert(Fixed { binding, base, uses: Uses::default() }).uses.add(uses);
        }
    }
    survey.attributes = attributes(fetches);
    survey
}

fn contents(origin: Option<&Origin>, guest: &Guest) -> Contents {
    let Some(Origin::Parameters { values }) = origin else {
        let span = origin.and_then(|origin| origin.range()?.evaluate(guest));
        return span.map_or(Contents::Other, |(address, size)| Contents::Span(address, size));
    };
    let words = (0..values.steps.len() as u32).map(Word).collect();
    let known = Recipe { steps: values.steps.clone(), words }.evaluate(guest);
    let home = |word: Word| {
        let step = match &values.steps[word.index()] {
            // A load with a bounds check.
            Step::Apply { op: Op::Select, operands } => &values.steps[operands[1].index()],
            step => step,
        };
        match *step {
            Step::UserData { index } => Some((Home::UserData(index), 0)),
            Step::Load { low, high, offset } => {
                let base = guest::address(known[low.index()]?, known[high.index()]?);
                Some((Home::Memory(displace(base, known[offset.index()]?)), base))
            }
            _ => None,
        }
    };
    Contents::Parameters(values.words.iter().map(|&word| (known[word.index()], home(word))).collect())
}

/// One sweep backwards; a phi comes before what it takes from its loop, so a second settles those.
fn find_uses(program: &Program, order: &[Value]) -> Vec<Uses> {
    use Op::*;
    let function = &program.function;
    let mut uses = vec![Uses::default(); function.value_count()];
    let is_pass =
        program.interface.resources.iter().any(|it| matches!(it.origin, Some(Origin::Internal { .. })));
    let is_literal = |value: &Value| function.constant(*value).is_some();
    let is_counter = |&value: &Value| {
        let is_phi = |value: &Value| function.op(*value) == Phi;
        is_literal(&value) || is_phi(&value) || function.operands(value).iter().any(is_phi)
    };
    for (sweep, &value) in [0, 1].into_iter().flat_map(|sweep| order.iter().rev().map(move |it| (sweep, it)))
    {
        let (op, operands, own) = (function.op(value), function.operands(value), uses[value.index()]);
        for (place, &operand) in operands.iter().enumerate() {
            let partner = operands.get(place ^ 1).filter(|_| place < 2);
            let mut new = Uses::default();
            match op {
                Select if place == 0 => {}
                Select | Phi | ReadFirst | FNeg | FAbs => {
                    new = Uses { scalings: 0, is_float: own.is_float || matches!(op, FNeg | FAbs), ..own };
                }
                Output if place == 1 => {
                    new.is_float = true;
                    if let self::Output::Position { component } =
                        program.interface.outputs[usize::from(function.inst(value).imm)]
                    {
                        new.position = 1 << component;
                    }
                }
                // Stages that run as compute passes store their outputs.
                Store if place == 2 => new.is_float = is_pass,
                ULt | SLt => {
                    new.bounds_a_loop = partner.is_some_and(is_counter);
                    new.bounds_an_index = !new.bounds_a_loop;
                }
                _ if op.class() == Class::Pure => {
                    new.position = own.position;
                    new.is_float = (FAdd..=FToU).contains(&op) && (op != Ldexp || place == 0)
                        || matches!(op, FToDouble | FToHalf | FToHalfRtz);
                    new.is_factor = matches!(op, FMul | FDiv | FFma) && place < 2;
                    new.scalings = u32::from(sweep == 0 && new.is_factor && partner.is_some_and(is_literal));
                }
                _ => {}
            }
            uses[operand.index()].add(new);
        }
    }
    uses
}

/// The values that follow from the vertex's number and from constants, if all other memory is zeros.
fn evaluate(
    function: &Function,
    order: &[Value],
    contents: &[Contents],
    guest: &Guest,
    vertex: u64,
) -> Vec<Option<u64>> {
    let mut known = vec![None; function.value_count()];
    for &input in function.inputs() {
        known[input.index()] = match function.constant(input) {
            None if function.is_builtin(input, Builtin::VertexIndex) => Some(vertex),
            None if function.is_builtin(input, Builtin::InstanceIndex) => Some(0),
            constant => constant,
        };
    }
    for &value in order {
        known[value.index()] = outcome(function, value, contents, guest, &known);
    }
    known
}

fn outcome(
    function: &Function,
    value: Value,
    contents: &[Contents],
    guest: &Guest,
    known: &[Option<u64>],
) -> Option<u64> {
    let inst = function.inst(value);
    let operand = |value: Value| known[value.index()].or_else(|| function.constant(value));
    match (inst.op, inst.op.class()) {
        (Op::Load, _) => match (&contents[usize::from(inst.imm)], function.word(inst.args[1])) {
            (Contents::Span(base, _), Some(index)) => guest.word(base + 4 * u64::from(index)).map(u64::from),
            (Contents::Parameters(words), Some(index)) => words.get(index as usize)?.0.map(u64::from),
            _ => Some(0),
        },
        (op, Class::Pure) => {
            let mut bits = [0; 3];
            for (slot, &value) in bits.iter_mut().zip(function.operands(value)) {
                *slot = operand(value)?;
            }
            eval::apply(op, function.ty(*function.operands(value).first()?), bits)
        }
        _ => None,
    }
}

/// Tells vectors of floats apart by their length, and by whether the position depends on them. Each
/// fetch is one instruction's words of one binding, under its stride.
fn attributes(fetches: BTreeMap<(usize, u32, u32), Vec<(u64, Uses)>>) -> Vec<Attribute> {
    let vector = |((_, _, stride), words): ((usize, u32, u32), Vec<(u64, Uses)>)| {
        if words.iter().all(|word| !word.1.is_float && word.1.position != 0) {
            let attribute = Attribute { address: words[0].0, stride, components: 1, role: Role::ByteWeights };
            return Some((attribute, 0));
        }
        let floats = words.iter().filter(|word| word.1.is_float);
        let (address, last) =
            (floats.clone().map(|word| word.0).min()?, floats.clone().map(|word| word.0).max()?);
        let components = ((last - address) / 4 + 1).min(4) as u32;
        let moving = floats.filter(|word| word.1.position != 0).count();
        let role = match components {
            3 => Role::Normal,
            4 if moving == 4 => Role::Weights,
            4 => Role::Color,
            _ => Role::Coordinates,
        };
        Some((Attribute { address, stride, components, role }, moving))
    };
    let mut vectors: Vec<(Attribute, usize)> = fetches.into_iter().filter_map(vector).collect();
    let candidates = vectors.iter_mut().filter(|vector| vector.1 >= 2);
    if let Some((position, _)) = candidates.min_by_key(|vector| (vector.1 != 3, vector.1 != 4)) {
        position.role = Role::Position;
    }
    vectors.into_iter().map(|vector| vector.0).collect()
}

/// The matrix that gives the position: for each component, the words on which it alone depends.
pub(super) fn last_matrix(fixed: &BTreeMap<Home, Fixed>) -> Option<[Vec<Home>; 4]> {
    let rows = [0, 1, 2, 3].map(|component| {
        let words =
            fixed.iter().filter(|(_, word)| word.uses.is_float && word.uses.position == 1 << component);
        words.map(|(&home, _)| home).collect::<Vec<_>>()
    });
    rows.iter().all(|row| matches!(row.len(), 3 | 4) && row.len() == rows[0].len()).then_some(rows)
}
