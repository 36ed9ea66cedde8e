//! Atomic operations: the host's own where it has them, and compare-exchange loops elsewhere.

use rspirv::spirv::{Capability, GlslStd450Op as Glsl, MemorySemantics, Op as Spv, Scope, StorageClass};
use shaderlift_ir::{Atomic, Diagnostic, Inst, Stage, Type, Value};

use super::Emitter;
use super::memory::{Array, Inside};
use super::routines::{Callee, Routine};
use super::writer::Kind::{self, Bool, Double, Float, Long, Pair, Uint};
use super::writer::{Id, Writer, glsl, op};

/// Starts the name of a function that holds one compare-exchange, which must not fail spuriously.
pub const STRONG_SWAP: &str = "strong_compare_swap";

/// Where atomics act. An address is an index in an array, or the coordinates of a texel.
#[derive(Clone, Copy)]
pub(super) enum Site {
    Array(Array),
    Image { variable: Id, coordinates: Id },
}

#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub site: Site,
    pub resource: u16,
    pub name: &'a str,
    /// The integer type of the memory.
    pub kind: Kind,
    pub stage: Stage,
}

impl Target<'_> {
    fn pointer(self, w: &mut Writer, address: Id) -> Id {
        match self.site {
            Site::Array(array) => array.element(w, address),
            Site::Image { variable, .. } => {
                let texel = w.ty(self.kind);
                let (ty, sample) = (w.pointer_type(StorageClass::Image, texel), w.uint(0));
                w.typed(Spv::ImageTexelPointer, ty, &[variable, address, sample])
            }
        }
    }

    /// The scope and the memory semantics.
    fn ordering(self, w: &mut Writer) -> (Id, Id) {
        let is_shared = matches!(self.site, Site::Array(array) if array.class == StorageClass::Workgroup);
        let scope = if is_shared { Scope::Workgroup } else { Scope::Device };
        (w.uint(scope as u32), w.uint(MemorySemantics::RELAXED.bits()))
    }

    /// Does the operation, and gives the old value.
    pub fn apply(self, w: &mut Writer, kind: Atomic, address: Id, value: Id, second: Id) -> Id {
        if self.kind == Long {
            w.require(Capability::Int64Atomics);
        }
        let op = match kind {
            Atomic::CompareSwap => return self.compare_swap(w, address, value, second),
            Atomic::Swap => Spv::AtomicExchange,
            Atomic::Add => Spv::AtomicIAdd,
            Atomic::Sub => Spv::AtomicISub,
            Atomic::UMin => Spv::AtomicUMin,
            Atomic::UMax => Spv::AtomicUMax,
            // naga would take these for their unsigned twins.
            Atomic::SMin if !w.portable => Spv::AtomicSMin,
            Atomic::SMax if !w.portable => Spv::AtomicSMax,
            Atomic::And => Spv::AtomicAnd,
            Atomic::Or => Spv::AtomicOr,
            Atomic::Xor => Spv::AtomicXor,
            _ => return self.call_loop(w, kind, &[address, value, second]),
        };
        let (pointer, (scope, relaxed)) = (self.pointer(w, address), self.ordering(w));
        w.op(op, self.kind, &[pointer, scope, relaxed, value])
    }

    fn compare_swap(self, w: &mut Writer, address: Id, value: Id, expected: Id) -> Id {
        let exchange = |w: &mut Writer, address: Id, value: Id, expected: Id| {
            let (pointer, (scope, relaxed)) = (self.pointer(w, address), self.ordering(w));
            op!(w, AtomicCompareExchange, self.kind, pointer, scope, relaxed, relaxed, value, expected)
        };
        // WGSL's exchange is weak, and is retried in the named function. It always fails in a
        // fragment shader's helper invocations, which would retry for ever.
        if !w.portable || self.stage == Stage::Fragment {
            return exchange(w, address, value, expected);
        }
        let (word, callee) = (w.ty(Uint), Callee::StrongSwap { resource: self.resource });
        w.call_once_defined(callee, word, &[address, value, expected], |w| {
            let parameters = [("index", word), ("value", word), ("expected", word)];
            w.function(&format!("{STRONG_SWAP}_{}", self.name), word, &parameters, |w, ids| {
                Some(exchange(w, ids[0], ids[1], ids[2]))
            })
        })
    }

    fn call_loop(self, w: &mut Writer, kind: Atomic, arguments: &[Id; 3]) -> Id {
        let count = 2 + usize::from(kind.has_second_operand());
        let callee = Callee::Atomic { resource: self.resource, kind, is_wide: self.kind == Long };
        let ty = w.ty(self.kind);
        w.call_once_defined(callee, ty, &arguments[..count], |w| {
            let address = match self.site {
                Site::Array(_) => ("index", w.ty(Uint)),
                Site::Image { coordinates, .. } => ("coordinates", coordinates),
            };
            let name = format!("atomic_{kind:?}_{}", self.name).to_lowercase();
            w.function(&name, ty, &[address, ("value", ty), ("second", ty)][..count], |w, ids| {
                Some(self.exchange_loop(w, kind, ids[0], ids[1], ids[count - 1]))
            })
        })
    }

    fn exchange_loop(self, w: &mut Writer, kind: Atomic, address: Id, value: Id, second: Id) -> Id {
        let guess = w.local(self.kind);
        w.name(guess, "old");
        let (pointer, (scope, relaxed)) = (self.pointer(w, address), self.ordering(w));
        let first = op!(w, AtomicLoad, self.kind, pointer, scope, relaxed);
        w.statement(Spv::Store, &[guess, first]);
        let labels = w.open_loop();
        let old = op!(w, Load, self.kind, guess);
        let new = w.combine(kind, self.kind, old, value, second);
        let found = self.compare_swap(w, address, new, old);
        w.statement(Spv::Store, &[guess, found]);
        let mut done = op!(w, IEqual, Bool, found, old);
        if self.stage == Stage::Fragment && !w.portable {
            // What a helper invocation finds is undefined.
            w.require(Capability::DemoteToHelperInvocation);
            done = op!(w, LogicalOr, Bool, done, w.op(Spv::IsHelperInvocationEXT, Bool, &[]));
        }
        w.when(done, |w| w.terminate(Spv::Branch, &[labels.exit]));
        w.close_loop(&labels, None);
        op!(w, Load, self.kind, guess)
    }
}

impl Writer {
    /// What an operation leaves in memory, on integers of the type `ty`.
    fn combine(&mut self, kind: Atomic, ty: Kind, old: Id, value: Id, second: Id) -> Id {
        let w = self;
        let either =
            |w: &mut Self, test: Spv, x: Id, y: Id| op!(w, Select, ty, w.op(test, Bool, &[x, y]), value, old);
        match kind {
            Atomic::Swap => value,
            Atomic::CompareSwap => either(w, Spv::IEqual, old, second),
            Atomic::UMin => either(w, Spv::ULessThan, value, old),
            Atomic::UMax => either(w, Spv::ULessThan, old, value),
            Atomic::SMin => either(w, Spv::SLessThan, value, old),
            Atomic::SMax => either(w, Spv::SLessThan, old, value),
            Atomic::Add => op!(w, IAdd, ty, old, value),
            Atomic::Sub => op!(w, ISub, ty, old, value),
            Atomic::ReverseSub => op!(w, ISub, ty, value, old),
            Atomic::SubSaturate => op!(w, ISub, ty, old, glsl!(w, UMin, ty, old, value)),
            Atomic::And => op!(w, BitwiseAnd, ty, old, value),
            Atomic::Or => op!(w, BitwiseOr, ty, old, value),
            Atomic::Xor => op!(w, BitwiseXor, ty, old, value),
            Atomic::MaskOr => {
                op!(w, BitwiseOr, ty, op!(w, BitwiseAnd, ty, old, op!(w, Not, ty, value)), second)
            }
            Atomic::Increment => {
                let next = op!(w, IAdd, ty, old, w.constant(ty, 1));
                op!(w, Select, ty, op!(w, ULessThan, Bool, old, value), next, w.constant(ty, 0))
            }
            // Zero wraps round to the largest number, so the minimum covers both cases.
            Atomic::Decrement => glsl!(w, UMin, ty, op!(w, ISub, ty, old, w.constant(ty, 1)), value),
            Atomic::Wrap => {
                let is_short = op!(w, ULessThan, Bool, old, value);
                op!(w, Select, ty, is_short, op!(w, IAdd, ty, old, second), op!(w, ISub, ty, old, value))
            }
            Atomic::HalvesAdd | Atomic::HalvesMin | Atomic::HalvesMax => {
                let each = kind.on_each_half().expect("these work on halves");
                let [low, high] = [0, 16].map(|first| {
                    let [old, value] = [old, value].map(|bits| {
                        let half = op!(w, ShiftRightLogical, ty, bits, w.constant(ty, first));
                        op!(w, Bitcast, ty, w.call(Routine::FromHalf, &[half]))
                    });
                    let result = op!(w, Bitcast, Float, w.combine(each, ty, old, value, value));
                    let half = w.call(Routine::ToHalf { towards_zero: false }, &[result]);
                    op!(w, ShiftLeftLogical, ty, half, w.constant(ty, first))
                });
                op!(w, BitwiseOr, ty, low, high)
            }
            Atomic::FCompareSwap | Atomic::FAdd | Atomic::FMin | Atomic::FMax => {
                let real = if ty == Long { Double } else { Float };
                let other = if kind == Atomic::FCompareSwap { second } else { value };
                let operands = [old, other].map(|bits| op!(w, Bitcast, real, bits));
                let result = match kind {
                    Atomic::FCompareSwap => return either(w, Spv::FOrdEqual, operands[0], operands[1]),
                    Atomic::FMin if w.portable => w.call(Routine::Min, &operands),
                    Atomic::FMax if w.portable => w.call(Routine::Max, &operands),
                    Atomic::FMin => w.glsl(Glsl::NMin, real, &operands),
                    Atomic::FMax => w.glsl(Glsl::NMax, real, &operands),
                    _ => w.op(Spv::FAdd, real, &operands),
                };
                op!(w, Bitcast, ty, result)
            }
        }
    }

    /// Nothing else sees private memory, so plain loads and stores do.
    fn update_private(
        &mut self,
        array: Array,
        kind: Atomic,
        ty: Kind,
        index: Id,
        value: Id,
        second: Id,
    ) -> Id {
        let w = self;
        let low = array.element(w, index);
        if ty != Long {
            let old = op!(w, Load, Uint, low);
            let new = w.combine(kind, ty, old, value, second);
            w.statement(Spv::Store, &[low, new]);
            return old;
        }
        let next = op!(w, BitwiseOr, Uint, index, w.uint(1));
        let pointers = [low, array.element(w, next)];
        let halves = pointers.map(|pointer| op!(w, Load, Uint, pointer));
        let old = op!(w, Bitcast, Long, w.vector(Uint, &halves));
        let new = op!(w, Bitcast, Pair, w.combine(kind, ty, old, value, second));
        for (half, pointer) in (0..).zip(pointers) {
            let word = op!(w, CompositeExtract, Uint, new, half);
            w.statement(Spv::Store, &[pointer, word]);
        }
        old
    }

    fn update(&mut self, target: Target, kind: Atomic, index: Id, value: Id, second: Id) -> Id {
        match target.site {
            Site::Array(array) if array.class == StorageClass::Private => {
                self.update_private(array, kind, target.kind, index, value, second)
            }
            _ => {
                let element = if target.kind == Long { self.shift_right(index, 1) } else { index };
                target.apply(self, kind, element, value, second)
            }
        }
    }
}

impl<'a> Emitter<'a> {
    fn target(&self, value: Value, kind: Kind) -> Result<Target<'a>, Diagnostic> {
        let (memory, resource) = (self.memory(value)?, self.function.inst(value).imm);
        let array = memory.longs.filter(|_| kind == Long).unwrap_or(memory.words);
        let name = &self.interface.resources[usize::from(resource)].name;
        Ok(Target { site: Site::Array(array), resource, name, kind, stage: self.stage })
    }

    pub(super) fn atomic(&mut self, value: Value, inst: Inst) -> Result<(Id, Kind), Diagnostic> {
        let (ty, words) = if inst.ty == Type::B64 { (Long, 2) } else { (Uint, 1) };
        let (target, operands) = (self.target(value, ty)?, self.function.operands(value));
        let inside = self.check_bounds(value, operands[1], words)?;
        let index = self.get(operands[1], Uint)?;
        let (first, second) = (self.get(operands[2], ty)?, self.get(operands[operands.len() - 1], ty)?);
        let (kind, before) = (Atomic::ALL[inst.aux() as usize], self.w.block());
        let done = inside.then(&mut self.w, |w| (w.update(target, kind, index, first, second), w.block()));
        let old = match (inside, done, before) {
            (Inside::If(_), Some((old, Some(block))), Some(before))
                if self.survey.uses[value.index()] > 0 =>
            {
                op!(self.w, Phi, ty, old, block, self.w.constant(ty, 0), before)
            }
            (_, Some((old, _)), _) => old,
            _ if ty == Long => self.w.constant(Long, 0),
            _ => self.w.opaque_uint(0),
        };
        Ok((old, ty))
    }

    pub(super) fn store_bits(&mut self, value: Value) -> Result<(), Diagnostic> {
        let (target, operands) = (self.target(value, Uint)?, self.function.operands(value));
        let inside = self.check_bounds(value, operands[1], 1)?;
        let (index, mask) = (self.get(operands[1], Uint)?, self.get(operands[3], Uint)?);
        let bits = op!(self.w, BitwiseAnd, Uint, self.get(operands[2], Uint)?, mask);
        inside.then(&mut self.w, |w| w.update(target, Atomic::MaskOr, index, mask, bits));
        Ok(())
    }
}
