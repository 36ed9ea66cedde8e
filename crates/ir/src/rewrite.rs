//! Rebuilds a function in place, one instruction at a time.

use crate::function::Tidiness;
use crate::op::{OpSet, set_of};
use crate::{Builder, Class, Function, Op, Terminator, Type, Value};

/// What has happened to each value. Zero means nothing, so that most instructions cost one test.
pub(crate) struct Fates {
    entries: Vec<u32>,
    /// Whether replacements were chosen before the rewrite began, and so may be replaced in it.
    pub is_seeded: bool,
}

impl Fates {
    /// It or its operands changed, so its users may fold.
    const CHANGED: u32 = 1;
    /// The upper bits are the value that takes its place.
    const REPLACED: u32 = 2;

    pub(crate) fn new(function: &Function) -> Self {
        Fates { entries: vec![0; function.value_count()], is_seeded: false }
    }

    #[inline]
    pub(crate) fn replace(&mut self, old: Value, new: Value) {
        self.entries[old.index()] = new.0 << 2 | Self::REPLACED | Self::CHANGED;
    }

    /// The same, but no rule looks into a load or a plain input, so users of one are not folded again.
    #[inline]
    fn replace_in(&mut self, function: &mut Function, old: Value, new: Value) {
        let is_opaque = matches!(function.op(new), Op::Load | Op::UserData | Op::Varying);
        self.entries[old.index()] = new.0 << 2 | Self::REPLACED | u32::from(!is_opaque);
        function.tidiness = Tidiness::Changed;
    }

    #[inline]
    pub(crate) fn replacement(&self, value: Value) -> Option<Value> {
        let fate = self.entries[value.index()];
        (fate & Self::REPLACED != 0).then_some(Value(fate >> 2))
    }

    #[inline]
    fn last(&self, value: Value) -> Value {
        match self.is_seeded.then(|| self.entries.get(value.index())).flatten() {
            Some(fate) if fate & Self::REPLACED != 0 => Value(fate >> 2),
            _ => value,
        }
    }

    /// Takes in the fates of a value's operands, and tells whether it may now fold.
    #[inline(always)]
    fn note(&mut self, value: Value, news: u32) -> bool {
        let own = &mut self.entries[value.index()];
        *own |= news >> 1 & news & Self::CHANGED;
        (news | *own) & Self::CHANGED != 0
    }

    /// Replaces an operand if it is to be, and gives its fate.
    #[inline(always)]
    fn apply(&self, operand: &mut Value) -> u32 {
        let fate = self.entries[operand.index()];
        if fate & Self::REPLACED != 0 {
            *operand = self.last(Value(fate >> 2));
        }
        fate
    }
}

/// Offers every input (but constants) and every instruction (but phis) to `edit`, which may build
/// a replacement and return it. What it declines is kept, and folded again if anything near it
/// has changed.
///
/// `edit` sees an instruction whose operands are already replaced, with the builder at its place
/// and its machine offset. To delete an instruction that has no result, return any value. Guarded
/// instructions whose guard is false are dropped unseen.
///
/// Requires that blocks come after their dominators, as [`simplify`](crate::simplify) leaves them.
pub fn rewrite(function: &mut Function, mut edit: impl FnMut(&mut Builder, Value) -> Option<Value>) {
    rewrite_from(function, Fates::new(function), &[true; _], true, &mut edit);
}

/// The same, offering only what is one of `ops`, which is quicker. Unless one of those crosses lanes,
/// it does not look for equal Booleans among what has not changed.
pub fn rewrite_only(
    function: &mut Function,
    ops: &[Op],
    mut edit: impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
    if !function.has_any(ops) && function.unfolded.is_empty() {
        return;
    }
    rewrite_from(
        function,
        Fates::new(function),
        &set_of(ops),
        ops.iter().any(|op| op.class() == Class::CrossLane),
        &mut edit,
    );
}

type Edit<'e> = &'e mut dyn FnMut(&mut Builder, Value) -> Option<Value>;

/// The pure operations whose operands are inline.
const IS_PLAIN: OpSet = {
    let (mut is_plain, mut index) = ([false; _], 0);
    while index < Op::ALL.len() {
        is_plain[index] = Op::ALL[index].has_only_operands() && matches!(Op::ALL[index].class(), Class::Pure);
        index += 1;
    }
    is_plain
};

/// The same, with some values replaced from the start. The passes for waves take equal Booleans to
/// be one value, which `shares_booleans` makes them.
pub(crate) fn rewrite_from(
    function: &mut Function,
    mut fates: Fates,
    offered: &OpSet,
    shares_booleans: bool,
    edit: Edit,
) {
    let is_untouched = function.unfolded.is_empty() && !fates.is_seeded && !shares_booleans;
    for value in function.unfolded.drain(..) {
        fates.entries[value.index()] |= Fates::CHANGED;
    }
    // All at once, since an edit may add instructions to any block.
    let mut old: Vec<Value> =
        Vec::with_capacity(function.blocks.iter().map(|block| block.insts.len() + 1).sum());
    for block in &mut function.blocks {
        old.push(Value(block.insts.len() as u32));
        old.append(&mut block.insts);
    }
    let mut b = Builder::new(function);
    let tidiness = std::mem::replace(&mut b.function.tidiness, Tidiness::Simplified);
    for index in 0..b.function.inputs().len() {
        let input = b.function.inputs()[index];
        if offered[b.function.op(input) as usize]
            && let Some(new) = edit(&mut b, input).filter(|&new| new != input)
        {
            fates.replace_in(b.function, input, new);
        }
    }
    let mut rest = &old[..];
    for block in b.function.block_ids() {
        b.switch_to(block);
        let mut insts;
        (insts, rest) = rest[1..].split_at(rest[0].index());
        // Up to the first change, operands need no look.
        if is_untouched && b.function.tidiness != Tidiness::Changed {
            let function = &mut *b.function;
            let stops = |&value: &Value| offered[function.op(value) as usize] || is_in_doubt(function, value);
            let kept;
            (kept, insts) = insts.split_at(insts.iter().position(stops).unwrap_or(insts.len()));
            function.blocks[block.index()].insts.extend_from_slice(kept);
        }
        for &value in insts {
            let inst = &mut b.function.insts[value.index()].inst;
            let op = inst.op;
            if offered[op as usize] || !IS_PLAIN[op as usize] {
                visit(&mut b, &mut fates, value, offered[op as usize].then_some(&mut *edit));
                continue;
            }
            let [x, y, z] = &mut inst.args;
            let (news, is_bool) =
                (fates.apply(x) | fates.apply(y) | fates.apply(z), shares_booleans && inst.ty == Type::Bool);
            if (news | fates.entries[value.index()]) & Fates::CHANGED == 0 && !is_bool {
                b.append(value);
            } else {
                let has_news = fates.note(value, news);
                keep(&mut b, &mut fates, value, has_news);
            }
        }
    }
    function.tidiness = function.tidiness.min(tidiness);
    if function.tidiness == Tidiness::Changed {
        replace_on_edges(function, &fates);
    }
}

/// Whether an instruction has a guard that may be false.
#[inline(always)]
fn is_in_doubt(function: &Function, value: Value) -> bool {
    function.op(value).is_guarded() && function.operands(value)[0] != Value::TRUE
}

/// Replaces an instruction's operands, and then drops it, lets `edit` replace it, or keeps it.
#[inline(always)]
fn visit(b: &mut Builder, fates: &mut Fates, value: Value, edit: Option<Edit>) {
    let (op, operands) = b.function.parts_mut(value);
    let news = operands.iter_mut().fold(0, |news, operand| news | fates.apply(operand));
    if let Some(&guard) = operands.first().filter(|&&guard| guard != Value::TRUE && op.is_guarded())
        && (guard == Value::FALSE || b.function.op(guard) == Op::Undef)
    {
        let undefined = b.function.undef(b.function.ty(value));
        return fates.replace_in(b.function, value, undefined);
    }
    let mut has_news = fates.note(value, news);
    if let Some(edit) = edit {
        b.offset = b.function.offset(value);
        if let Some(new) = edit(b, value) {
            return fates.replace_in(b.function, value, new);
        }
        has_news |= b.function.unfolded.last() == Some(&value);
    }
    match op.class() {
        Class::Pure | Class::CrossLane => keep(b, fates, value, has_news),
        _ => b.append(value),
    }
}

/// For a pure or cross-lane instruction.
#[inline(always)]
fn keep(b: &mut Builder, fates: &mut Fates, value: Value, has_news: bool) {
    let inst = &b.function.insts[value.index()].inst;
    // Every word that is loaded comes this way, when its pending operation is replaced.
    if inst.op == Op::Extract
        && let Some(component) = b.fold_extract(inst.args[0], inst.imm)
    {
        return fates.replace_in(b.function, value, component);
    }
    if has_news || inst.ty == Type::Bool || inst.op.class() == Class::CrossLane {
        fold_again(b, fates, value, has_news);
    } else {
        b.append(value);
    }
}

#[inline(never)]
fn fold_again(b: &mut Builder, fates: &mut Fates, value: Value, has_news: bool) {
    b.offset = b.function.offset(value);
    let new = b.reinsert(value, has_news);
    if new != value {
        fates.replace(value, new);
        b.function.tidiness = Tidiness::Changed;
    }
}

/// Replaces the operands of phis, the conditions of branches and the values in the trace.
fn replace_on_edges(function: &mut Function, fates: &Fates) {
    // An edit may have added phis, and values that they take.
    let replace = |value: Value| match value.index() < fates.entries.len() {
        true => fates.replacement(value).map_or(value, |new| fates.last(new)),
        false => value,
    };
    function.forward_trace(&mut { replace });
    for block in function.block_ids() {
        for index in 0..function.block(block).phis.len() {
            for operand in function.parts_mut(function.block(block).phis[index]).1 {
                *operand = replace(*operand);
            }
        }
        if let Terminator::Branch(condition, ..) = &mut function.block_mut(block).terminator {
            *condition = replace(*condition);
        }
    }
}
