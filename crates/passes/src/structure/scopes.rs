//! Passes a value through a variable where it is used outside the statement list that defines it.

use rustc_hash::FxHashMap;
use shaderlift_ir::{Inst, Op, Statement, Type, Value};

use smallvec::SmallVec;

use super::Context;

/// Once all uses are mended, the home of a value that escapes.
const ESCAPED: u32 = u32::MAX;

struct Scopes<'c, 'f> {
    context: &'c mut Context<'f>,
    /// The list that defines each value. Inputs count as defined in list 0, the outermost.
    homes: Vec<u32>,
    is_open: Vec<bool>,
    /// The variable of each value, or component of a tuple, that escapes its list.
    escapes: FxHashMap<Value, SmallVec<[(u16, u32); 2]>>,
    /// What the lists that are being visited are to get, each with its position.
    additions: Vec<(usize, Value)>,
}

pub(super) fn repair(context: &mut Context, body: &mut Vec<Statement>) {
    let may_escape = context.may_escape;
    if !may_escape && !cfg!(debug_assertions)
        || body.iter().all(|statement| matches!(statement, Statement::Inst(_)))
    {
        return;
    }
    let homes = vec![0; context.function.value_count()];
    let mut scopes =
        Scopes { context, homes, is_open: Vec::new(), escapes: FxHashMap::default(), additions: Vec::new() };
    scopes.reload(body);
    assert!(may_escape || scopes.escapes.is_empty(), "a value escapes from plain branches");
    if !scopes.escapes.is_empty() {
        scopes.escapes.keys().for_each(|value| scopes.homes[value.index()] = ESCAPED);
        scopes.save(body);
    }
}

/// Inserts statements ahead of the given positions, which are in order.
fn insert_all(list: &mut Vec<Statement>, additions: &[(usize, Value)]) {
    let length = list.len() + additions.len();
    let mut unmoved = std::mem::replace(list, Vec::with_capacity(length)).into_iter();
    for (earlier, &(position, value)) in additions.iter().enumerate() {
        let gap = position + earlier - list.len();
        list.extend(unmoved.by_ref().take(gap));
        list.push(Statement::Inst(value));
    }
    list.extend(unmoved);
}

impl Scopes<'_, '_> {
    fn is_visible(&self, value: Value) -> bool {
        self.is_open[self.homes[value.index()] as usize]
    }

    #[inline]
    fn add_since(&mut self, earlier: usize, list: &mut Vec<Statement>) {
        if self.additions.len() > earlier {
            insert_all(list, &self.additions[earlier..]);
            self.additions.truncate(earlier);
        }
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

    #[inline]
    fn reload(&mut self, list: &mut Vec<Statement>) {
        if !list.is_empty() {
            self.reload_all(list);
        }
    }

    fn reload_all(&mut self, list: &mut Vec<Statement>) {
        let scope = self.is_open.len();
        self.is_open.push(true);
        let earlier = self.additions.len();
        for (position, statement) in list.iter_mut().enumerate() {
            let fetch = |scopes: &mut Self, value: Value| {
                if scopes.is_visible(value) {
                    return value;
                }
                let variable = scopes.variable(value, 0, scopes.context.function.ty(value));
                let copy = scopes.context.get(variable);
                scopes.additions.push((position, copy));
                copy
            };
            match statement {
                Statement::Inst(value) => {
                    let inst = self.context.function.inst(*value);
                    self.homes[value.index()] = scope as u32;
                    let function = &*self.context.function;

                    let mut sees_all = true;
                    function.visit_operands(*value, |operand| sees_all &= self.is_visible(operand));
                    if sees_all {
                        continue;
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
        self.add_since(earlier, list);
    }

    fn save(&mut self, list: &mut Vec<Statement>) {
        let earlier = self.additions.len();
        for (position, statement) in list.iter_mut().enumerate() {
            match statement {
                Statement::Inst(value) if self.homes.get(value.index()) == Some(&ESCAPED) => {
                    for (component, variable) in self.escapes.remove(value).unwrap_or_default() {
                        let mut saved = *value;
                        if self.context.function.ty(*value) == Type::Tuple {
                            let extract = Inst::new(Op::Extract, Type::B32, component, &[*value]);
                            saved =
                                self.context.function.allocate(extract, self.context.function.offset(*value));
                            self.additions.push((position + 1, saved));
                        }
                        self.additions.push((position + 1, self.context.set(variable, saved)));
                    }
                }
                Statement::If { accept, reject, .. } => {
                    [accept, reject].into_iter().filter(|arm| !arm.is_empty()).for_each(|arm| self.save(arm));
                }
                Statement::Loop(body) => self.save(body),
                Statement::Inst(_) | Statement::Break | Statement::Continue | Statement::Return => {}
            }
        }
        self.add_since(earlier, list);
    }
}
