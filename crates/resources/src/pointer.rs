//! Finds the one pointer that a 64-bit address is an offset from.
//!
//! The high half decides: it must be the high half of one traced pointer, plus terms that no
//! pointer is made of, such as carries and shifted indices.

use shaderlift_ir::recipe::{Step, Word};
use shaderlift_ir::{Op, Type, Value, guest};
use smallvec::SmallVec;

use super::choice::{Choice, Words};
use super::trace::Tracer;

/// With more buffers than this to pick from, the heap is cheaper.
pub const MAX_BUFFER_CANDIDATES: usize = 8;
/// How many values one question may visit.
const BUDGET: u32 = 96;
/// How deep in a sum a pointer's low half is looked for.
const MAX_TERMS: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Integer,
    Pointer([Word; 2]),
    /// Whatever the rest is: an undefined value, or a phi on its way round a loop.
    Same,
}

struct Walk {
    budget: u32,
    open_phis: SmallVec<[Value; 8]>,
}

/// The pointers that an address may count from.
pub struct Pointer {
    pub choice: Choice,
    /// How far the address lies from the pointer.
    pub offset: Value,
    /// The offset is the address's low half, from which the pointer's is still to be subtracted.
    pub is_absolute: bool,
    /// Nothing shows that the access does not lie before the pointer.
    pub assumes_forward: bool,
}

impl Tracer<'_, '_> {
    /// A binding starts at its pointer, so it serves only accesses that cannot lie before that.
    /// `goes_forward` says that what the access adds to this address is not negative.
    pub fn pointer(&mut self, [low, high]: [Value; 2], goes_forward: bool) -> Option<Pointer> {
        let is_bare = self.book.guest.regions().is_empty();
        let root = self.root(high);
        let is_user_data = |[low, _]: [Word; 2]| matches!(self.book.step(low), Step::UserData { .. });
        let leads = self.user_pointers_lead && root.is_some_and(is_user_data);
        // Constants may lie on either side of the code.
        let is_code = root.is_some_and(|[_, high]| matches!(self.book.step(high), Step::CodeAddress { .. }));
        let own_words = |tracer: &mut Self| {
            let own = [low, high].map(|half| tracer.trace(half));
            (own, own.iter().all(|&word| tracer.book.is_complete(word)))
        };
        // A sum is no pointer by itself, so the index in it need not be traced.
        let mut is_displaced = |root: [Word; 2]| {
            !is_code && self.function.op(high) == Op::IAdd || {
                let (own, is_traced) = own_words(self);
                root != own && !(is_code && (is_traced || !is_bare))
            }
        };
        if let Some(root) = root
            && is_displaced(root)
            && (is_bare || leads || self.starts_allocation(root))
        {
            let choice = Choice::of([root[..].into()].into());
            let rest = self.without(low, root[0]);
            return Some(Pointer {
                choice,
                offset: rest.unwrap_or(low),
                is_absolute: rest.is_none(),
                assumes_forward: is_bare,
            });
        }
        // Trying each outcome of an offset would only make bindings that overlap.
        let (own, is_traced) = own_words(self);
        let is_sum = matches!(self.book.step(own[0]), Step::Apply { op: Op::IAdd, .. });
        if (root.is_some() || is_sum) && !is_traced {
            return None;
        }
        let choice = self.choose(&[low, high], None)?;
        let serves = |words: &Words| goes_forward || is_bare || self.starts_allocation([words[0], words[1]]);
        let is_usable =
            choice.candidates.len() <= MAX_BUFFER_CANDIDATES && choice.candidates.iter().all(serves);
        let assumes_forward = is_bare && !goes_forward;
        is_usable.then_some(Pointer { choice, offset: Value::ZERO, is_absolute: false, assumes_forward })
    }

    /// For an address that is an offset from one of a few pointers in memory, which the shader picks.
    pub fn picked_pointer(&mut self, [low, mut high]: [Value; 2]) -> Option<Pointer> {
        for _ in 0..MAX_TERMS {
            let Some([x, y, _]) = self.function.matches(high, Op::IAdd) else {
                break;
            };
            let half = self.classify(x, &mut Walk { budget: BUDGET, open_phis: SmallVec::new() });
            let (kept, other) = if half == Some(Half::Integer) { (y, x) } else { (x, y) };
            let other = self.classify(other, &mut Walk { budget: BUDGET, open_phis: SmallVec::new() });
            high = (other == Some(Half::Integer)).then_some(kept)?;
        }
        let mut choice = self.choose(&[high], None)?;
        let is_bare = self.book.guest.regions().is_empty();
        for words in &mut choice.candidates {
            let Step::Load { low, high, offset } = *self.book.step(words[0]) else {
                return None;
            };
            let before = self.book.as_constant(offset)?.checked_sub(4)?;
            let offset = self.book.constant(before);
            words.insert(0, self.book.add(Step::Load { low, high, offset }));
            if !is_bare && !self.starts_allocation([words[0], words[1]]) {
                return None;
            }
        }
        let is_few = choice.candidates.len() <= MAX_BUFFER_CANDIDATES;
        is_few.then_some(Pointer { choice, offset: low, is_absolute: true, assumes_forward: is_bare })
    }

    fn starts_allocation(&self, pointer: [Word; 2]) -> bool {
        let [Some(low), Some(high)] = pointer.map(|word| self.book.value(word)) else {
            return false;
        };
        let (guest, address) = (self.book.guest, guest::address(low, high));
        guest.extent(address, 1) == 1 && guest.extent(address.wrapping_sub(1), 1) == 0
    }

    /// The pointer that the address with this high half comes from.
    fn root(&mut self, high: Value) -> Option<[Word; 2]> {
        match self.classify(high, &mut Walk { budget: BUDGET, open_phis: SmallVec::new() })? {
            Half::Pointer(words) => Some(words),
            _ => None,
        }
    }

    /// The pointer whose high half is this word of user data, of the code's address or of a load.
    fn pointer_ending_in(&mut self, value: Value) -> Option<[Word; 2]> {
        let (inst, high) = (self.function.inst(value), self.trace(value));
        let low = match (inst.op, inst.imm.checked_sub(1)) {
            _ if !self.book.is_complete(high) => return None,
            (Op::UserData, Some(index)) => self.book.add(Step::UserData { index }),
            (Op::CodeAddress, Some(_)) => self.book.add(Step::CodeAddress { high: false }),
            (Op::Extract, _) => (self.loaded)(self, inst.args[0], i32::from(inst.imm) - 1, 0)?,
            _ => return None,
        };
        Some([low, high])
    }

    fn classify(&mut self, value: Value, walk: &mut Walk) -> Option<Half> {
        use Op::*;
        walk.budget = walk.budget.checked_sub(1)?;
        let inst = self.function.inst(value);
        let [x, y, z] = inst.args;
        let either = |a: Half, b: Half| match (a, b) {
            (Half::Same, other) | (other, Half::Same) => Some(other),
            _ => (a == b).then_some(a),
        };
        match inst.op {
            Const | Shl | Shr | Sar | IMul | UMulHi | SMulHi => Some(Half::Integer),
            Undef => Some(Half::Same),
            UserData | CodeAddress | Extract => {
                // Accesses to one buffer come in runs.
                if self.last_pointer.0 != value {
                    self.last_pointer = (value, self.pointer_ending_in(value));
                }
                self.last_pointer.1.map(Half::Pointer)
            }
            IAdd | ISub | Or | And => match (self.classify(x, walk)?, self.classify(y, walk)?) {
                (Half::Integer, Half::Integer) => Some(Half::Integer),
                (half, Half::Integer) if matches!(inst.op, IAdd | ISub) => Some(half),
                (half, _) if inst.op == And && self.function.word(y) == Some(0xffff) => Some(half),
                (Half::Integer, half) if inst.op == IAdd => Some(half),
                _ => None,
            },
            Select => either(self.classify(y, walk)?, self.classify(z, walk)?),
            ReadFirst => self.classify(self.function.read_if_active(value), walk),
            Phi if walk.open_phis.contains(&value) => Some(Half::Same),
            Phi => {
                walk.open_phis.push(value);
                let mut half = Half::Same;
                for edge in 0..self.function.operands(value).len() {
                    half = either(half, self.classify(self.function.operands(value)[edge], walk)?)?;
                }
                walk.open_phis.pop();
                Some(half)
            }
            _ => None,
        }
    }

    /// A sum without its term `word`, if it has that term.
    fn without(&mut self, sum: Value, word: Word) -> Option<Value> {
        self.remove_term(sum, word, MAX_TERMS)
    }

    fn remove_term(&mut self, sum: Value, word: Word, depth: u32) -> Option<Value> {
        let inst = self.function.inst(sum);
        if matches!(inst.op, Op::UserData | Op::CodeAddress | Op::Extract) {
            return (self.trace(sum) == word).then_some(Value::ZERO);
        }
        let ([x, y, _], depth) = (self.function.matches(sum, Op::IAdd)?, depth.checked_sub(1)?);
        let (rest, other) = match self.remove_term(x, word, depth) {
            Some(rest) => (rest, y),
            None => (self.remove_term(y, word, depth)?, x),
        };
        Some(if rest == Value::ZERO {
            other
        } else {
            self.add_after(sum, Op::IAdd, Type::B32, &[rest, other])
        })
    }
}
