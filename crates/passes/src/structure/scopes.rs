//! Passes a value through a variable where it is used outside the statement list that defines it.

use rustc_hash::FxHashMap;
use shaderlift_ir::{Inst, Op, Statement, Type, Value};

use super::Context;

/// Once all uses are mended, the home of a value that escapes.
const ESCAPED: u32 = u32::MAX;

struct Scopes<'c, 'f> {
    context: &'c mut Context<'f>,
    /// The list that defines each value. Inputs count as defined in list 0, the outermost.
    homes: Vec<u32>,
    is_open: Vec<bool>,
    /// The variable of each value, or component of a tuple, that escapes its list.
    escapes: FxHashMap<Value, Vec<(u16, u32)>>,
}

pub(super) fn repair(context: &mut Context, body: &mut Vec<Statement>) {
    if body.iter().all(|statement| matches!(statement, Statement::Inst(_))) {
        return;
    }
    let homes = vec![0; context.function.value_count()];
    let mut scopes = Scopes { context, homes, is_open: Vec::new(), escapes: FxHashMap::default() };
    scopes.reload(body);
    if !scopes.escapes.is_empty() {
        scopes.escapes.keys().for_each(|value| scopes.homes[value.index()] = ESCAPED);
        scopes.save(body);
    }
}

/// Inserts statements ahead of the given positions, which are in order.
fn insert_all(list: &mut Vec<Statement>, additions: Vec<(usize, Value)>) {
    if additions.is_empty() {
        return;
    }
    let room = Vec::with_capacity(list.len() + additions.len());
    let mut additions = additions.into_iter().peekable();
    for (position, statement) in std::mem::replace(list, room).into_iter().enumerate() {
        while let Some((_, value)) = additions.next_if(|&(at, _)| at == position) {
            list.push(Statement::Inst(value));
        }
        list.push(statement);
    }
    list.extend(additions.map(|(_, value)| Statement::Inst(value)));
}

impl Scopes<'_, '_> {
    fn is_visible(&self, value: Value) -> bool {
        self.is_open[self.homes[value.index()] as usize]
    }

    fn variable(&mut self, value: Value, component: u16, ty: Type) -> u32 {
        let variables = self.escapes.entry(value).or_default();
        if let Some(&(_, variable)) = variables.iter().find(|&&(known, _)| known == component) {
            return variable;
        }
        let variable = self.context.variable(ty);
        variables.push((component, variable));
        variable
    }

    fn reload(&mut self, list: &mut Vec<Statement>) {
        let scope = self.is_open.len();
        self.is_open.push(true);
        let mut additions = Vec::new();
        for (position, statement) in list.iter_mut().enumerate() {
            let mut fetch = |scopes: &mut Self, value: Value| {
                if scopes.is_visible(value) {
                    return value;
                }
                let variable = scopes.variable(value, 0, scopes.context.function.ty(value));
                let copy = scopes.context.get(variable);
                additions.push((position, copy));
                copy
            };
            match statement {
                Statement::Inst(value) => {
                    let inst = self.context.function.inst(*value);
                    self.homes[value.index()] = scope as u32;
                    let function = &*self.context.function;
                    let has_guard = inst.op.is_guarded() && function.operands(*value)[0] != Value::TRUE;
                    let mut sees_all = true;
                    function.visit_operands(*value, |operand| sees_all &= self.is_visible(operand));
                    if !has_guard && sees_all {
                        continue;
                    }
                    if has_guard {
                        self.context.function.operands_mut(*value)[0] = Value::TRUE;
                    }
                    if inst.op == Op::Extract && !self.is_visible(inst.args[0]) {
                        let variable = self.variable(inst.args[0], inst.imm, Type::B32);
                        self.context
                            .function
                            .redefine(*value, Inst::new(Op::Get, Type::B32, 0, &[]).with_aux(variable));
                    }
                    for index in 0..self.context.function.operands(*value).len() {
                        let operand = self.context.function.operands(*value)[index];
                        if !self.is_visible(operand) {
                            self.context.function.operands_mut(*value)[index] = fetch(self, operand);
                        }
                    }
                }
                Statement::If { condition, accept, reject } => {
                    *condition = fetch(self, *condition);
                    self.reload(accept);
                    self.reload(reject);
                }
                Statement::Loop(body) => self.reload(body),
                Statement::Break | Statement::Continue | Statement::Return => {}
            }
        }
        self.is_open[scope] = false;
        insert_all(list, additions);
    }

    fn save(&mut self, list: &mut Vec<Statement>) {
        let mut additions = Vec::new();
        for (position, statement) in list.iter_mut().enumerate() {
            match statement {
                Statement::Inst(value) if self.homes.get(value.index()) == Some(&ESCAPED) => {
                    for (component, variable) in self.escapes.remove(value).unwrap_or_default() {
                        let mut saved = *value;
                        if self.context.function.ty(*value) == Type::Tuple {
                            let extract = Inst::new(Op::Extract, Type::B32, component, &[*value]);
                            saved =
                                self.context.function.allocate(extract, self.context.function.offset(*value));
                            additions.push((position + 1, saved));
                        }
                        additions.push((position + 1, self.context.set(variable, saved)));
                    }
                }
                Statement::If { accept, reject, .. } => {
                    self.save(accept);
                    self.save(reject);
                }
                Statement::Loop(body) => self.save(body),
                Statement::Inst(_) | Statement::Break | Statement::Continue | Statement::Return => {}
            }
        }
        insert_all(list, additions);
    }
}
