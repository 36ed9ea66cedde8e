//! What each operation of the IR is in the printed languages.

use shaderlift_ir::{self as ir, Builtin, Class, Derivative, Diagnostic, Inst, Stage, Type, Value, eval};

use super::algebra::SIGN;
use super::{Importer, List, open_kind};
use crate::Dialect;
use crate::graph::{Id, Ids, Mobility, Step};
use crate::operation::Kind::{self, Bool, Double, Float, Int, Integer, Pair, Uint};
use crate::operation::{Function, Op};

pub(super) const POSITIVE_ZERO: Op = Op::Helper("without_negative_zero");

impl Importer<'_> {
    /// The node of an operand.
    pub(super) fn value(&mut self, value: Value) -> Result<Id, Diagnostic> {
        if let Some(id) = self.nodes[value.index()] {
            return Ok(id);
        }
        let function = &self.program.function;
        let inst = function.inst(value);
        let id = match inst.op {
            ir::Op::Const | ir::Op::Undef => {
                self.constant(open_kind(inst.ty), function.constant(value).unwrap_or(0))
            }
            ir::Op::Builtin => {
                self.builtin(Builtin::ALL[usize::from(inst.imm)]).ok_or_else(|| self.unexpected(value))?
            }
            ir::Op::Varying => {
                let port = self.ports.add_varying(inst.imm);
                self.port(port)
            }
            ir::Op::Length => self.length(inst.imm),
            _ => return Err(self.unexpected(value)),
        };
        self.nodes[value.index()] = Some(id);
        Ok(id)
    }

    pub(super) fn port(&mut self, (port, lane): (u8, u8)) -> Id {
        let ty = self.ports.inputs[usize::from(port)].ty;
        let whole = self.node(Op::Input(port), ty, ty.kind, &[]);
        self.lane(whole, lane)
    }

    pub(super) fn builtin(&mut self, builtin: Builtin) -> Option<Id> {
        let port = self.ports.add_builtin(builtin)?;
        let (id, size) = (self.port(port), self.program.interface.workgroup_size);
        let count = match builtin {
            Builtin::LocalX | Builtin::LocalY | Builtin::LocalZ => size[usize::from(port.1)],
            Builtin::LocalIndex => size.into_iter().fold(1, u32::saturating_mul),
            Builtin::GroupX | Builtin::GroupY | Builtin::GroupZ => self.dialect.max_groups(),
            _ => 0,
        };
        self.bits[id.index()].max = count.wrapping_sub(1);
        Some(id)
    }

    /// Not inlined, so that the recursion over statements has small frames.
    #[inline(never)]
    pub(super) fn instruction(&mut self, value: Value, list: &mut List) -> Result<(), Diagnostic> {
        let Self { program, dialect, .. } = *self;
        let inst = program.function.inst(value);
        if inst.op == ir::Op::Extract {
            let tuple = self.tuples.get(&inst.args[0]).ok_or_else(|| self.unexpected(value))?;
            self.nodes[value.index()] = Some(tuple[usize::from(inst.imm)]);
            return Ok(());
        }
        let operands = &program.function.operands(value)[usize::from(inst.op.is_guarded())..];
        let args = operands.iter().map(|&operand| self.value(operand)).collect::<Result<Ids, _>>()?;
        let args: Ids = args.into_iter().map(|arg| self.decided(arg)).collect();
        let first = self.graph.nodes.len() as u32;
        let id = match inst.op {
            ir::Op::Get => self.content(inst.aux()),
            ir::Op::Set => {
                let source = self.as_number(args[0]);
                self.set_content(inst.aux(), source);
                list.writes.insert(inst.aux(), (source, Some(value)));
                return Ok(());
            }
            ir::Op::Output => {
                let source = self.as_number(args[0]);
                list.outputs.extend(self.output_of(value).map(|place| (place, (source, value))));
                return Ok(());
            }
            ir::Op::Load | ir::Op::Store | ir::Op::StoreBits | ir::Op::Atomic => self.access(inst, &args),
            ir::Op::ImageRead | ir::Op::ImageWrite => self.image(value, &args)?,
            ir::Op::Discard if program.stage == Stage::Fragment => self.effect(Op::Discard, Kind::Void, &[]),
            ir::Op::Barrier if program.stage != Stage::Compute => return Ok(()),
            ir::Op::Barrier => self.effect(Op::Barrier(inst.imm), Kind::Void, &[]),
            ir::Op::GroupAny => self.effect(Op::GroupAny, Bool, &args),
            ir::Op::Derivative if program.stage == Stage::Fragment => {
                let op = Op::Call(Function::Derivative(Derivative::ALL[usize::from(inst.imm)]));
                self.pinned(op, Float, Float, &args, Mobility::Quad)
            }
            _ if inst.op.class() == Class::Pure => self.pure(value, inst, &args)?,
            _ if dialect == Dialect::Glsl => {
                self.across_lanes(inst, &args).ok_or_else(|| self.unexpected(value))?
            }
            _ => return Err(self.unexpected(value)),
        };
        let made = (first..self.graph.nodes.len() as u32).map(Id);
        list.steps.extend(made.filter(|&id| self.graph[id].mobility != Mobility::Free).map(Step::Do));
        self.nodes[value.index()] = Some(id);
        Ok(())
    }

    pub(super) fn effect(&mut self, op: Op, kind: Kind, args: &[Id]) -> Id {
        self.pinned(op, kind, kind, args, Mobility::Fixed)
    }

    fn across_lanes(&mut self, inst: Inst, args: &[Id]) -> Option<Id> {
        let size = self.program.interface.subgroup_size?;
        Some(match inst.op {
            ir::Op::Any => self.effect(Op::Glsl("subgroupAny"), Bool, args),
            ir::Op::Ballot => {
                let mask =
                    self.pinned(Op::Glsl("subgroupBallot"), Uint.times(4), Bool, args, Mobility::Fixed);
                self.lane(mask, inst.imm as u8)
            }
            ir::Op::Shuffle => {
                let lane = self.low_bits(args[1], size - 1);
                self.effect(Op::Glsl("subgroupShuffle"), Uint, &[args[0], lane])
            }
            ir::Op::ReadFirst => self.effect(Op::Helper("read_first_lane"), Uint, args),
            _ => return None,
        })
    }

    fn low_bits(&mut self, x: Id, mask: u32) -> Id {
        let constant = self.word(mask);
        match self.graph.word(x) {
            Some(word) => self.word(word & mask),
            None if self.bits(x).max <= mask => x,
            None => self.plain(Op::And, Integer, &[x, constant]),
        }
    }

    /// What a select gives, if a branch around has tested its condition.
    fn decided(&self, x: Id) -> Id {
        let Some([condition, accept, reject]) = self.graph.operands(x, Op::Select) else { return x };
        let fact = self.facts.iter().find(|fact| fact.0 == condition);
        fact.map_or(x, |&(_, holds)| if holds { accept } else { reject })
    }

    /// Drops a change to the sign of zero, which float arithmetic need not keep.
    fn as_number(&self, x: Id) -> Id {
        self.graph.operands(x, POSITIVE_ZERO).filter(|_| !self.is_strict).map_or(x, |[inner]| inner)
    }

    fn pure(&mut self, value: Value, inst: Inst, args: &[Id]) -> Result<Id, Diagnostic> {
        let source = self.program.function.ty(inst.args[0]);
        let operand = |index: usize| args[index.min(args.len() - 1)];
        let operands = [0, 1, 2].map(operand);
        // Browsers reject constant expressions that overflow or have no finite result.
        if let [Some(x), Some(y), Some(z)] = operands.map(|id| self.graph.constant(id))
            && let Some(bits) = eval::apply(inst.op, source, [x, y, z])
        {
            return Ok(self.constant(open_kind(inst.ty), bits));
        }
        if !self.is_strict
            && matches!(inst.op, ir::Op::FMin | ir::Op::FMax | ir::Op::FSaturate | ir::Op::Log2)
        {
            self.leaves_nans.get_or_insert(self.program.function.offset(value));
        }
        let numbers = operands.map(|id| self.as_number(id));
        let id = self.on_bits(inst, operands).or_else(|| match source {
            Type::B64 => self.on_doubles(inst.op, args),
            _ => self.on_floats(inst.op, numbers),
        });
        id.ok_or_else(|| self.unexpected(value))
    }

    fn helper(&mut self, name: &'static str, result: Kind, takes: Kind, args: &[Id]) -> Id {
        self.node(Op::Helper(name), result, takes, args)
    }

    fn on_bits(&mut self, inst: Inst, [x, y, z]: [Id; 3]) -> Option<Id> {
        use ir::Op::*;
        let logic = if inst.ty == Type::Bool { Bool } else { Integer };
        let is_wgsl = self.dialect == Dialect::Wgsl;
        Some(match inst.op {
            Select => self.select(x, self.as_number(y), self.as_number(z), open_kind(inst.ty)),
            And => self.plain(Op::And, logic, &[x, y]),
            Or => self.plain(Op::Or, logic, &[x, y]),
            Xor if logic == Bool => self.plain(Op::Ne, Bool, &[x, y]),
            Xor => self.plain(Op::Xor, logic, &[x, y]),
            Not if logic == Bool => self.not(x),
            Not => self.plain(Op::Not, logic, &[x]),
            IAdd => self.integer_sum(x, y),
            ISub => self.integer_difference(x, y),
            IMul => self.plain(Op::Mul, Integer, &[x, y]),
            UMulHi => self.helper("multiply_high", Uint, Uint, &[x, y]),
            SMulHi => self.helper("multiply_high_signed", Int, Int, &[x, y]),
            UDiv => self.divide(Op::Div, Uint, "divide", x, y),
            SDiv => self.divide(Op::Div, Int, "divide_signed", x, y),
            URem => self.divide(Op::Rem, Uint, "remainder", x, y),
            SRem => self.divide(Op::Rem, Int, "remainder_signed", x, y),
            Sar if let Some(field) = self.signed_field(x, y) => field,
            Shl | Shr | Sar => {
                // WGSL takes the low five bits by itself.
                let count = match self.with_constant(y, Op::And) {
                    Some((count, 31)) if is_wgsl => count,
                    None if is_wgsl && self.graph.word(y).is_none() => y,
                    _ => self.low_bits(y, 31),
                };
                let (op, kind) =
                    [(Op::Shl, Integer), (Op::Shr, Uint), (Op::Shr, Int)][inst.op as usize - Shl as usize];
                self.plain(op, kind, &[x, count])
            }
            UMin => self.extreme(Function::Min, Uint, x, y),
            UMax => self.extreme(Function::Max, Uint, x, y),
            SMin => self.extreme(Function::Min, Int, x, y),
            SMax => self.extreme(Function::Max, Int, x, y),
            BitCount => self.on_each_bit(Function::BitCount, "count_bits", x),
            BitReverse => self.on_each_bit(Function::BitReverse, "reverse_bits", x),
            FindLsb => self.on_each_bit(Function::FindLsb, "lowest_bit", x),
            FindMsb => self.on_each_bit(Function::FindMsb, "highest_bit", x),
            IEq => self.node(Op::Eq, Bool, Integer, &[x, y]),
            ULt => self.node(Op::Lt, Bool, Uint, &[x, y]),
            SLt => self.node(Op::Lt, Bool, Int, &[x, y]),
            SToF => self.sign_of_bits(x).unwrap_or_else(|| self.node(Op::Convert, Float, Int, &[x])),
            UToF if self.bits(x).max < SIGN => self.node(Op::Convert, Float, Integer, &[x]),
            UToF if is_wgsl => self.helper("to_float", Float, Uint, &[x]),
            UToF => self.node(Op::Convert, Float, Uint, &[x]),
            SToDouble => self.node(Op::Convert, Double, Int, &[x]),
            UToDouble => self.node(Op::Convert, Double, Uint, &[x]),
            HalfToF => {
                let half = self
                    .with_constant(x, Op::And)
                    .filter(|&(_, mask)| mask == 0xffff)
                    .map_or(x, |(word, _)| word);
                match (self.graph[half].op, self.graph[half].args.first().copied()) {
                    (Op::Helper("to_half"), Some(wide)) => self.helper("as_half", Float, Float, &[wide]),
                    (Op::Helper("to_half_towards_zero"), Some(wide)) => {
                        self.helper("cut_to_half", Float, Float, &[wide])
                    }
                    _ => self.helper("from_half", Float, Uint, &[half]),
                }
            }
            Pack => self.node(Op::Join, Pair, Uint, &[x, y]),
            Low => self.node(Op::Half(0), Uint, Pair, &[x]),
            High => self.node(Op::Half(1), Uint, Pair, &[x]),
            IAdd64 => self.helper("add64", Pair, Pair, &[x, y]),
            ISub64 => self.helper("subtract64", Pair, Pair, &[x, y]),
            IMul64 => self.helper("multiply64", Pair, Pair, &[x, y]),
            Shl64 | Shr64 | Sar64 => {
                let name = ["shift_left64", "shift_right64", "shift_right_signed64"]
                    [inst.op as usize - Shl64 as usize];
                let count = self.typed(Uint, &[y]);
                self.helper(name, Pair, Pair, &[x, count])
            }
            ULt64 => self.helper("less64", Bool, Pair, &[x, y]),
            SLt64 => self.helper("less_signed64", Bool, Pair, &[x, y]),
            _ => return None,
        })
    }

    /// The IR's rules for zero and for signs are WGSL's.
    pub(super) fn divide(&mut self, op: Op, kind: Kind, helper: &'static str, x: Id, y: Id) -> Id {
        let is_plain = match self.graph.word(y) {
            Some(0) => return if op == Op::Div { x } else { y },
            _ if self.dialect == Dialect::Wgsl => true,
            Some(divisor) => kind == Uint || divisor < SIGN && (op == Op::Div || self.bits(x).max < SIGN),
            None => false,
        };
        if is_plain { self.plain(op, kind, &[x, y]) } else { self.helper(helper, kind, kind, &[x, y]) }
    }

    fn on_each_bit(&mut self, function: Function, helper: &'static str, x: Id) -> Id {
        match self.dialect {
            Dialect::GlslEs => self.helper(helper, Uint, Uint, &[x]),
            Dialect::Glsl if function != Function::BitReverse => {
                self.node(Op::Call(function), Int, Uint, &[x])
            }
            _ => self.plain(Op::Call(function), Uint, &[x]),
        }
    }

    fn on_floats(&mut self, op: ir::Op, [x, y, z]: [Id; 3]) -> Option<Id> {
        use ir::Op::*;
        let is_zero = |id: Id| self.graph.word(id) == Some(0);
        Some(match op {
            // Compilers add +0 to turn -0 into +0, as in `sign`, but a host may drop the addition.
            FAdd if is_zero(x) || is_zero(y) => self.positive_zero(if is_zero(x) { y } else { x }),
            FSub if is_zero(x) => {
                let negated = self.negate(y);
                self.positive_zero(negated)
            }
            FSub if self.graph.word(y) == Some(SIGN) => self.positive_zero(x),
            FAdd => self.add(x, y),
            FSub => self.subtract(x, y),
            FMul => self.multiply(x, y),
            // With a constant +0 on either side, lavapipe gives 0 whatever the other side is.
            FDiv if is_zero(x) || is_zero(y) => {
                let operands = if is_zero(y) { [x, self.word(SIGN)] } else { [self.word(SIGN), y] };
                let quotient = self.plain(Op::Div, Float, &operands);
                self.negate(quotient)
            }
            FDiv => self.plain(Op::Div, Float, &[x, y]),
            FFma if is_zero(z) => {
                let product = self.multiply(x, y);
                self.positive_zero(product)
            }
            FFma if self.is_strict && self.dialect != Dialect::GlslEs => self.call(Function::Fma, &[x, y, z]),
            FFma => {
                let product = self.multiply(x, y);
                let sum = self.add(product, z);
                self.graph.products.push((sum, product));
                sum
            }
            FNeg => self.negate(x),
            FAbs => self.plain(Op::Call(Function::Abs), Kind::Word, &[self.negated(x).unwrap_or(x)]),
            FMin if self.is_strict => self.helper("min_number", Float, Float, &[x, y]),
            FMax if self.is_strict => self.helper("max_number", Float, Float, &[x, y]),
            FSaturate if self.is_strict => self.helper("saturate_number", Float, Float, &[x]),
            Log2 if self.is_strict => self.helper("log2_of_any", Float, Float, &[x]),
            FMin => self.extreme(Function::Min, Float, x, y),
            FMax => self.extreme(Function::Max, Float, x, y),
            FSaturate => self.saturate(x),
            Log2 => self.call(Function::Log2, &[x]),
            Exp2 => self.exp2(x),
            Ldexp => match self.graph.word(y).map(|power| power as i32) {
                Some(power @ -126..=127) => {
                    let factor = self.word(((power + 127) as u32) << 23);
                    self.multiply(x, factor)
                }
                _ => {
                    let power = self.typed(Int, &[y]);
                    self.helper("scale_float", Float, Float, &[x, power])
                }
            },
            FIsNan => self.helper("is_nan", Bool, Float, &[x]),
            FEq if x == y => {
                let is_nan = self.helper("is_nan", Bool, Float, &[x]);
                self.not(is_nan)
            }
            FToS => self.helper("to_int", Int, Float, &[x]),
            FToU => self.helper("to_uint", Uint, Float, &[x]),
            FToDouble => self.node(Op::Convert, Double, Float, &[x]),
            FToHalf => self.helper("to_half", Uint, Float, &[x]),
            FToHalfRtz => self.helper("to_half_towards_zero", Uint, Float, &[x]),
            Trunc => self.call(Function::Trunc, &[x]),
            RoundEven => self.call(Function::Round, &[x]),
            Sin => self.call(Function::Sin, &[x]),
            Cos => self.call(Function::Cos, &[x]),
            _ => return self.on_reals(op, Float, x, y),
        })
    }

    fn positive_zero(&mut self, x: Id) -> Id {
        if self.graph[x].op == Op::Call(Function::Abs) && self.graph[x].takes == Kind::Word {
            x
        } else {
            self.plain(POSITIVE_ZERO, Float, &[x])
        }
    }

    fn on_doubles(&mut self, op: ir::Op, args: &[Id]) -> Option<Id> {
        use ir::Op::*;
        let plain = match op {
            FMin | FMax if args[0] == args[1] => return Some(args[0]),
            FAdd => Op::Add,
            FSub => Op::Sub,
            FMul => Op::Mul,
            FDiv => Op::Div,
            FFma => Op::Call(Function::Fma),
            FNeg => Op::Neg,
            FAbs => Op::Call(Function::Abs),
            FMin => Op::Helper("min_double"),
            FMax => Op::Helper("max_double"),
            FSaturate => Op::Helper("saturate_double"),
            Trunc => Op::Helper("truncate_double"),
            RoundEven => Op::Helper("round_double"),
            Ldexp if let Some(power @ -1022..=1023) = self.graph.word(args[1]).map(|power| power as i32) => {
                let factor = self.constant(Kind::Wide, ((power + 1023) as u64) << 52);
                return Some(self.plain(Op::Mul, Double, &[args[0], factor]));
            }
            Ldexp => {
                let power = self.typed(Int, &args[1..]);
                return Some(self.helper("scale_double", Double, Double, &[args[0], power]));
            }
            FIsNan => return Some(self.node(Op::Glsl("isnan"), Bool, Double, args)),
            FToS => return Some(self.helper("double_to_int", Int, Double, args)),
            FToU => return Some(self.helper("double_to_uint", Uint, Double, args)),
            DoubleToF => return Some(self.node(Op::Convert, Float, Double, args)),
            _ => return self.on_reals(op, Double, args[0], args[args.len() - 1]),
        };
        Some(self.plain(plain, Double, args))
    }

    /// What is alike in both widths.
    fn on_reals(&mut self, op: ir::Op, real: Kind, x: Id, y: Id) -> Option<Id> {
        use ir::Op::*;
        Some(match op {
            Floor => self.plain(Op::Call(Function::Floor), real, &[x]),
            Ceil => self.plain(Op::Call(Function::Ceil), real, &[x]),
            Sqrt => self.plain(Op::Call(Function::Sqrt), real, &[x]),
            Rsq => self.plain(Op::Call(Function::InverseSqrt), real, &[x]),
            FEq => self.node(Op::Eq, Bool, real, &[x, y]),
            FLt => self.node(Op::Lt, Bool, real, &[x, y]),
            FLe => self.node(Op::Le, Bool, real, &[x, y]),
            _ => return None,
        })
    }
}
