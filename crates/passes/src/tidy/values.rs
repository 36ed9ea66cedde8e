//! Walks a function's instructions: applies the rules for idioms, uses what branches have shown,
//! and shares equal values between blocks.

use rustc_hash::FxHashMap;
use shaderlift_ir::cfg::Cfg;
use shaderlift_ir::{Block, Builder, Class, Function, Inst, Interface, Op, Terminator, Value, rewrite};

use super::bounds::{Bound, Bounds};
use super::{addresses, division, fields, floats, integers, magic, pairs};

/// How many conjunctions a branch's condition is taken apart through.
const CONDITION_DEPTH: u32 = 4;

/// What a rule works with.
pub(super) struct Rules<'b, 'f> {
    pub b: &'b mut Builder<'f>,
    pub bounds: Bounds,
    /// Whether the longest patterns have had their turn, so that their parts may be rewritten.
    pub is_late: bool,
    /// Earlier values, each with what its later uses should take instead.
    pub aliases: Vec<(Value, Value)>,
}

impl Rules<'_, '_> {
    pub(super) fn bound(&self, value: Value) -> Bound {
        self.bounds.of(self.b.function, value)
    }

    fn apply(&mut self, value: Value) -> Option<Value> {
        let longest = [magic::constant_division, division::division, pairs::join_pair, floats::tidy_float];
        let shorter = [fields::tidy_field, integers::tidy_integer];
        longest.into_iter().find_map(|rule| rule(self, value)).or_else(|| {
            shorter.into_iter().find_map(|rule| if self.is_late { rule(self, value) } else { None })
        })
    }
}

struct Walker {
    cfg: Cfg,
    /// The blocks before this one have been entered.
    next_block: u32,
    /// What each old value became.
    renamed: Vec<Value>,
    /// Each entry holds in the blocks that its own block dominates.
    aliases: FxHashMap<Value, (Value, Block)>,
    made: FxHashMap<Inst, (Value, Block)>,
}

pub(super) fn tidy_values(function: &mut Function, interface: &Interface, is_late: bool) {
    let bounds = Bounds { workgroup_size: interface.workgroup_size };
    let mut walker = Walker {
        cfg: Cfg::new(function),
        next_block: 0,
        renamed: (0..function.value_count() as u32).map(Value).collect(),
        aliases: FxHashMap::default(),
        made: FxHashMap::default(),
    };
    rewrite(function, |b, value| {
        let class = b.function.op(value).class();
        if class == Class::Input {
            return integers::lone_coordinate(b, value, bounds);
        }
        walker.enter(b.function, b.block());
        let block = b.block();
        for position in 0..b.function.operands(value).len() {
            let operand = walker.decided(b.function, b.function.operands(value)[position], block);
            b.function.operands_mut(value)[position] = operand;
        }
        let mut rules = Rules { b, bounds, is_late, aliases: Vec::new() };
        if class != Class::Pure || rules.b.function.op(value).arity().is_none() {
            if is_late {
                addresses::tidy_address(&mut rules, value);
            }
            floats::unscale_cube(rules.b.function, interface, value);
            return None;
        }
        let result = walker.share(&mut rules, value);
        walker.renamed[value.index()] = result;
        walker.aliases.extend(rules.aliases.into_iter().map(|(old, new)| (old, (new, block))));
        Some(result)
    });
}

impl Walker {
    /// Learns from the branches that alone lead to the blocks up to `current`.
    fn enter(&mut self, function: &Function, current: Block) {
        for block in (self.next_block..=current.0).map(Block) {
            if let [from] = function.block(block).predecessors[..]
                && let Terminator::Branch(condition, accept, _) = function.block(from).terminator
            {
                let condition = self.renamed[condition.index()];
                take_apart(function, condition, block == accept, CONDITION_DEPTH, &mut |part, holds| {
                    if function.op(part) != Op::Const && self.alias(part, block) == part {
                        self.aliases.insert(part, (if holds { Value::TRUE } else { Value::FALSE }, block));
                    }
                });
            }
        }
        self.next_block = current.0 + 1;
    }

    fn alias(&self, value: Value, user: Block) -> Value {
        match self.aliases.get(&value) {
            Some(&(alias, home)) if self.cfg.dominates(home, user) => alias,
            _ => value,
        }
    }

    /// Also looks through a choice that was made earlier, on a condition that is known here.
    fn decided(&self, function: &Function, value: Value, user: Block) -> Value {
        let arms = function.matches(value, Op::Select);
        let chosen = arms.map_or(value, |[condition, accept, reject]| match self.alias(condition, user) {
            Value::TRUE => accept,
            Value::FALSE => reject,
            _ => value,
        });
        self.alias(chosen, user)
    }

    fn share(&mut self, rules: &mut Rules, value: Value) -> Value {
        let (inst, block) = (rules.b.function.inst(value), rules.b.block());
        // A value that left a loop would need a variable.
        let is_in_scope = |home: Block| {
            self.cfg.dominates(home, block)
                && self.cfg.innermost_loop(home).is_none_or(|header| self.cfg.loop_contains(header, block))
        };
        if let Some(&(earlier, _)) = self.made.get(&inst).filter(|&&(_, home)| is_in_scope(home)) {
            return earlier;
        }
        let result = rules.apply(value).unwrap_or_else(|| rules.b.push(inst));
        self.made.insert(inst, (result, block));
        result
    }
}

/// Reports each Boolean whose value follows from `condition` being `holds`, itself included.
pub(super) fn take_apart(
    function: &Function,
    condition: Value,
    holds: bool,
    depth: u32,
    learn: &mut impl FnMut(Value, bool),
) {
    learn(condition, holds);
    let inst = function.inst(condition);
    match (inst.op, holds) {
        _ if depth == 0 => {}
        (Op::Not, _) => take_apart(function, inst.args[0], !holds, depth - 1, learn),
        (Op::And, true) | (Op::Or, false) => {
            for part in &inst.args[..2] {
                take_apart(function, *part, holds, depth - 1, learn);
            }
        }
        _ => {}
    }
}
