//! Rebuilds a function in place, one instruction at a time.

use crate::function::Tidiness;
use crate::{Builder, Class, Function, Op, Terminator, Type, Value};

/// What has happened to each value. Zero means nothing, so that most instructions cost one test.
pub(crate) struct Fates {
    entries: Vec<u32>,
    /// Whether replacements were chosen before the rewrite began, and so may be replaced in it.
    pub is_seeded: bool,
}

impl Fates {
    /// Its operands changed, so its users may fold.
    const CHANGED: u32 = 1;
    /// The upper bits are the value that takes its place.
    const REPLACED: u32 = 2;

    pub(crate) fn new(function: &Function) -> Self {
        Fates { entries: vec![0; function.value_count()], is_seeded: false }
    }

    #[inline]
    pub(crate) fn replace(&mut self, old: Value, new: Value) {
        self.entries[old.index()] = new.0 << 2 | Self::REPLACED;
    }

    #[inline]
    pub(crate) fn replacement(&self, value: Value) -> Option<Value> {
        let fate = self.entries[value.index()];
        (fate & Self::REPLACED != 0).then_some(Value(fate >> 2))
    }

    #[inline]
    fn last(&self, value: Value) -> Value {
        match self.entries.get(value.index()) {
            Some(fate) if self.is_seeded && fate & Self::REPLACED != 0 => Value(fate >> 2),
            _ => value,
        }
    }

    fn apply(&self, operands: &mut [Value]) {
        for operand in operands {
            if let Some(new) = self.replacement(*operand) {
                *operand = self.last(new);
            }
        }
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
pub fn rewrite(function: &mut Function, edit: impl FnMut(&mut Builder, Value) -> Option<Value>) {
    rewrite_from(function, Fates::new(function), edit);
}

/// The same, with some values replaced from the start.
#[inline]
pub(crate) fn rewrite_from(
    function: &mut Function,
    mut fates: Fates,
    mut edit: impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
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
    for index in 0..b.function.inputs().len() {
        let input = b.function.inputs()[index];
        if let Some(new) = edit(&mut b, input).filter(|&new| new != input) {
            fates.replace(input, new);
            b.function.tidiness = Tidiness::Changed;
        }
    }
    let mut rest = &old[..];
    for block in b.function.block_ids() {
        b.switch_to(block);
        let insts;
        (insts, rest) = rest[1..].split_at(rest[0].index());
        for &value in insts {
            let Some(has_news) = prepare(&mut b, &mut fates, value) else { continue };
            match edit(&mut b, value) {
                Some(new) => {
                    fates.replace(value, new);
                    b.function.tidiness = Tidiness::Changed;
                }
                None => keep(&mut b, &mut fates, value, has_news),
            }
        }
    }
    if function.tidiness == Tidiness::Changed {
        replace_on_edges(function, &fates);
    }
}

/// Replaces an instruction's operands, and tells whether it may now fold. `None` if it is dropped.
#[inline(always)]
fn prepare(b: &mut Builder, fates: &mut Fates, value: Value) -> Option<bool> {
    b.offset = b.function.offset(value);
    let (inst, mut news) = (&b.function.insts[value.index()], 0);
    let is_guarded = inst.op.is_guarded();
    inst.visit(&b.function.lists, |operand| news |= fates.entries[operand.index()]);
    if news & Fates::REPLACED != 0 {
        fates.apply(b.function.parts_mut(value).1);
    }
    if is_guarded {
        let guard = b.function.operands(value)[0];
        if guard != Value::TRUE && (guard == Value::FALSE || b.function.op(guard) == Op::Undef) {
            let undefined = b.function.undef(b.function.ty(value));
            fates.replace(value, undefined);
            b.function.tidiness = Tidiness::Changed;
            return None;
        }
    }
    let own = &mut fates.entries[value.index()];
    *own |= u32::from(news & Fates::REPLACED != 0);
    Some(news | *own != 0)
}

#[inline(always)]
fn keep(b: &mut Builder, fates: &mut Fates, value: Value, has_news: bool) {
    let inst = b.function.inst(value);
    let has_news = has_news || b.function.unfolded.last() == Some(&value);
    // The passes for waves take equal Booleans to be one value.
    if !has_news && inst.ty != Type::Bool && inst.op.class() != Class::CrossLane {
        return b.append(value);
    }
    // Every word that is loaded comes this way, when its pending operation is replaced.
    if inst.op == Op::Extract
        && let Some(component) = b.fold_extract(inst.args[0], inst.imm)
    {
        b.function.tidiness = Tidiness::Changed;
        return fates.replace(value, component);
    }
    fold_again(b, fates, value, has_news);
}

#[inline(never)]
fn fold_again(b: &mut Builder, fates: &mut Fates, value: Value, has_news: bool) {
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
