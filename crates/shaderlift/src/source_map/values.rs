//! An index of a tree's values.

use rustc_hash::FxHashMap;
use shaderlift_ir::trace::Subject;
use shaderlift_ir::{Class, Function, NO_OFFSET, Op, Statement, Tree, Value};

/// The most values that one search visits, which keeps the time linear.
pub(super) const MAX_SEARCHED: usize = 96;

/// The `if` around a value.
#[derive(Clone, Copy)]
pub(super) struct Arm {
    pub condition: Value,
    /// The lowest offset of an effect directly within it.
    pub first_effect: u32,
}

/// A tree's values, by what they have to do with one another.
pub(super) struct Values<'a> {
    pub function: &'a Function,
    /// Each comes after its operands.
    pub in_order: Vec<Value>,
    by_offset: FxHashMap<u32, Vec<Value>>,
    pub arms: FxHashMap<Value, Arm>,
    /// The conditions of `if`s, each under what it is without negations.
    tests: FxHashMap<Value, Vec<Value>>,
    /// The `Set`s of each variable.
    sets: FxHashMap<u32, Vec<Value>>,
    /// For each value, its users that belong to no instruction.
    pub loose_users: FxHashMap<Value, Vec<Value>>,
}

fn without_negation(function: &Function, condition: Value) -> Value {
    function.matches(condition, Op::Not).map_or(condition, |operands| operands[0])
}

impl<'a> Values<'a> {
    pub fn new(function: &'a Function, tree: &Tree) -> Self {
        let (in_order, by_offset, arms, tests, sets, loose_users) = Default::default();
        let mut values = Self { function, in_order, by_offset, arms, tests, sets, loose_users };
        values.add(&tree.body, None);
        values
    }

    fn add(&mut self, statements: &[Statement], condition: Option<Value>) {
        let function = self.function;
        let own = statements.iter().filter_map(|statement| match statement {
            Statement::Inst(value) => Some(*value),
            _ => None,
        });
        let effects = own.filter(|&value| function.op(value).class() == Class::Effect);
        let first_effect = effects.map(|value| function.offset(value)).min().unwrap_or(NO_OFFSET);
        for statement in statements {
            match *statement {
                Statement::Inst(value) => {
                    self.in_order.push(value);
                    self.arms.extend(condition.map(|condition| (value, Arm { condition, first_effect })));
                    let is_set = function.op(value) == Op::Set;
                    if is_set {
                        self.sets.entry(function.inst(value).aux()).or_default().push(value);
                    }
                    if function.offset(value) != NO_OFFSET {
                        self.by_offset.entry(function.offset(value)).or_default().push(value);
                    }
                    for &operand in function
                        .operands(value)
                        .iter()
                        .filter(|_| is_set || function.offset(value) == NO_OFFSET)
                    {
                        self.loose_users.entry(operand).or_default().push(value);
                    }
                }
                Statement::If { condition, ref accept, ref reject } => {
                    let tests = self.tests.entry(without_negation(function, condition)).or_default();
                    tests.extend((!tests.contains(&condition)).then_some(condition));
                    self.add(accept, Some(condition));
                    self.add(reject, Some(condition));
                }
                Statement::Loop(ref body) => self.add(body, condition),
                Statement::Break | Statement::Continue | Statement::Return => {}
            }
        }
    }

    pub(super) fn at(&self, offset: u32) -> &[Value] {
        self.by_offset.get(&offset).map_or(&[], Vec::as_slice)
    }

    pub(super) fn tests_of(&self, condition: Value) -> impl Iterator<Item = Subject> {
        self.tests
            .get(&without_negation(self.function, condition))
            .into_iter()
            .flatten()
            .map(|&test| Subject::Test(test))
    }

    /// Those of `start`, and of the variables and selects that feed them, that have `wanted` as an operand.
    pub(super) fn users_behind(&self, start: &[Value], wanted: Value) -> Vec<Value> {
        let function = self.function;
        let mut seen: Vec<Value> = start.iter().copied().take(MAX_SEARCHED).collect();
        let (mut users, mut next) = (Vec::new(), 0);
        while let Some(&value) = seen.get(next) {
            let operands = function.operands(value);
            users.extend(operands.contains(&wanted).then_some(value));
            let variable = (function.op(value) == Op::Get).then(|| function.inst(value).aux());
            let sets = variable.and_then(|variable| self.sets.get(&variable)).into_iter().flatten();
            let links = operands.iter().filter(|&&operand| {
                function.op(operand).class() != Class::Input
                    && (matches!(function.op(operand), Op::Get | Op::Select)
                        || function.offset(operand) == NO_OFFSET)
            });
            for &link in sets.chain(links).take(MAX_SEARCHED - seen.len()) {
                seen.extend((!seen.contains(&link)).then_some(link));
            }
            next += 1;
        }
        users
    }
}
