//! Expressions, with the parentheses that WGSL asks for, which are also those that help a reader of GLSL.

use super::Writer;
use super::literals::Setting;
use crate::Dialect;
use crate::operation::{Function, Kind, Op};
use crate::ports::Place;
use crate::source::Expression;

/// How loosely an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Atom,
    Unary,
    Product,
    Sum,
    Comparison,
    Logic,
    /// Shifts and bitwise operators, whose rank few readers know.
    Bits,
    Any,
}

pub(super) fn symbol(op: Op, kind: Kind) -> Option<(&'static str, Level)> {
    Some(match op {
        Op::And if kind == Kind::Bool => ("&&", Level::Logic),
        Op::Or if kind == Kind::Bool => ("||", Level::Logic),
        Op::Add => ("+", Level::Sum),
        Op::Sub => ("-", Level::Sum),
        Op::Mul => ("*", Level::Product),
        Op::Div | Op::Fraction => ("/", Level::Product),
        Op::Rem => ("%", Level::Product),
        Op::And => ("&", Level::Bits),
        Op::Or => ("|", Level::Bits),
        Op::Xor => ("^", Level::Bits),
        Op::Shl => ("<<", Level::Bits),
        Op::Shr => (">>", Level::Bits),
        Op::Eq => ("==", Level::Comparison),
        Op::Ne => ("!=", Level::Comparison),
        Op::Lt => ("<", Level::Comparison),
        Op::Le => ("<=", Level::Comparison),
        _ => return None,
    })
}

/// The scalar that a vector repeats, or else the vector.
fn unrepeated(operand: &Expression) -> &Expression {
    match &operand.args[..] {
        [scalar] if operand.op == Op::Construct => scalar,
        _ => operand,
    }
}

fn is_repeated(operand: &Expression) -> bool {
    unrepeated(operand).ty != operand.ty
}

impl Writer<'_> {
    pub(super) fn expression(&mut self, expression: &Expression, setting: Setting) -> String {
        self.within(expression, Level::Any, setting)
    }

    /// In parentheses if it is looser than `limit`.
    pub(super) fn within(&mut self, expression: &Expression, limit: Level, setting: Setting) -> String {
        let (text, level) = self.spell(expression, setting);
        if level > limit { format!("({text})") } else { text }
    }

    pub(super) fn arguments<'e>(
        &mut self,
        args: impl IntoIterator<Item = &'e Expression>,
        setting: Setting,
    ) -> String {
        let mut args = args.into_iter().peekable();
        let mut texts = Vec::new();
        while let Some(arg) = args.next() {
            // WGSL would take `a < b, c > d` for a template.
            let may_open = self.is_wgsl() && args.peek().is_some() && arg.ty.kind == Kind::Bool;
            texts.push(self.within(arg, if may_open { Level::Sum } else { Level::Any }, setting));
        }
        texts.join(", ")
    }

    fn spell(&mut self, expression: &Expression, setting: Setting) -> (String, Level) {
        let Expression { op, ty, ref args, node } = *expression;
        let (names, is_wgsl) = (self.module.names, self.is_wgsl());
        self.mark(node.filter(|_| !op.is_leaf()), false);
        let function = match op {
            Op::Constant(bits) => {
                let text = self.literal(ty.kind, bits, setting);
                let level = if text.starts_with('-') { Level::Unary } else { Level::Atom };
                return (text, level);
            }
            Op::Local(local) => return (names.locals[local as usize].clone(), Level::Atom),
            Op::Input(port) => {
                let name = match self.module.ports.inputs[usize::from(port)].place {
                    Place::Builtin { glsl, .. } if !is_wgsl => glsl,
                    _ => &names.inputs[usize::from(port)],
                };
                return (name.into(), Level::Atom);
            }
            Op::Swizzle(lanes) => {
                return (
                    format!("{}.{}", self.within(&args[0], Level::Atom, setting), lanes.letters()),
                    Level::Atom,
                );
            }
            Op::Half(half) => {
                return (
                    format!(
                        "{}.{}",
                        self.within(&args[0], Level::Atom, setting),
                        ["x", "y"][usize::from(half)]
                    ),
                    Level::Atom,
                );
            }
            Op::Join
                if let [(Op::Swizzle(low), x), (Op::Swizzle(high), y)] =
                    [0, 1].map(|half| (args[half].op, &args[half].args))
                    && x[0].is_same(&y[0]) =>
            {
                return (
                    format!(
                        "{}.{}{}",
                        self.within(&x[0], Level::Atom, setting),
                        low.letters(),
                        high.letters()
                    ),
                    Level::Atom,
                );
            }
            Op::Neg | Op::Not => return self.unary(expression),
            Op::Select => return self.select(expression),
            Op::Call(function) => return (self.call(function, args), Level::Atom),
            Op::Construct | Op::Convert | Op::Join => self.ty(ty),
            Op::Cast => self.cast(args[0].ty.kind, expression),
            Op::Helper(name) if ty.width == 1 => self.helpers.library(name),
            Op::Helper(name) => {
                self.helpers.on_vectors(name, ty, &args.iter().map(|arg| arg.ty).collect::<Vec<_>>())
            }
            Op::Glsl(name) => name.into(),
            Op::GroupAny => self.helpers.group_any(),
            _ if symbol(op, ty.kind).is_some() => return self.binary(expression),
            _ => return (self.access(expression), Level::Atom),
        };
        // A constructor converts its operands.
        let setting = if op == Op::Construct { Setting::Count } else { Setting::Number };
        (format!("{function}({})", self.arguments(args, setting)), Level::Atom)
    }

    /// The function that gives the bits of a `from` the type of `to`.
    fn cast(&self, from: Kind, to: &Expression) -> String {
        match (from, to.ty.kind) {
            (Kind::Int | Kind::Uint, Kind::Int | Kind::Uint) => self.ty(to.ty),
            _ if self.is_wgsl() => format!("bitcast<{}>", self.ty(to.ty)),
            (Kind::Double, _) => "unpackDouble2x32".into(),
            (Kind::Pair, _) => "packDouble2x32".into(),
            (Kind::Int, _) => "intBitsToFloat".into(),
            (Kind::Uint, _) => "uintBitsToFloat".into(),
            (_, Kind::Int) => "floatBitsToInt".into(),
            _ => "floatBitsToUint".into(),
        }
    }

    fn unary(&mut self, expression: &Expression) -> (String, Level) {
        let operand = &expression.args[0];
        match (expression.op, expression.ty.kind) {
            (Op::Not, Kind::Bool) => {
                (format!("!{}", self.within(operand, Level::Unary, Setting::Alone)), Level::Unary)
            }
            (Op::Not, _) => {
                (format!("~{}", self.within(operand, Level::Unary, Setting::Alone)), Level::Unary)
            }
            (_, Kind::Uint) if self.is_wgsl() => {
                (format!("0 - {}", self.within(operand, Level::Product, Setting::Alone)), Level::Sum)
            }
            _ => match self.spell(operand, Setting::Alone) {
                (text, Level::Atom) => (format!("-{text}"), Level::Unary),
                // The sign of a product of floats is as well the sign of its first factor.
                (text, Level::Product) if operand.ty.kind.is_real() => {
                    (text.strip_prefix('-').map_or_else(|| format!("-{text}"), String::from), Level::Product)
                }
                (text, _) => (format!("-({text})"), Level::Unary),
            },
        }
    }

    /// An operator's operands, with a scalar for a repeated one where the dialect takes that, and their settings.
    pub(super) fn operands<'e>(&self, expression: &'e Expression) -> [(&'e Expression, Setting); 2] {
        let (op, [x, y]) = (expression.op, [&expression.args[0], &expression.args[1]]);
        let (is_shift, is_bitwise) =
            (matches!(op, Op::Shl | Op::Shr), matches!(op, Op::And | Op::Or | Op::Xor));
        let takes_scalar = !op.compares() && !(self.is_wgsl() && (is_shift || is_bitwise));
        let [x, y] = match (is_repeated(x), is_repeated(y)) {
            (false, true) if takes_scalar => [x, unrepeated(y)],
            (true, false) if takes_scalar && !is_shift => [unrepeated(x), y],
            _ => [x, y],
        };
        match (is_shift, is_bitwise) {
            (true, _) => [(x, Setting::Alone), (y, Setting::Count)],
            (_, true) => [(x, Setting::Mask), (y, Setting::Mask)],
            _ => [(x, Setting::Number), (y, Setting::Number)],
        }
    }

    fn binary(&mut self, expression: &Expression) -> (String, Level) {
        let (op, [mut x, mut y]) = (expression.op, self.operands(expression));
        let (mut symbol, level) = symbol(op, expression.ty.kind).expect("the operation is binary");
        let is_fixed =
            |operand: &Expression| !operand.any(&|part| matches!(part.op, Op::Local(_) | Op::Input(_)));
        if op.compares() && (is_fixed(x.0) && !is_fixed(y.0) || unrepeated(x.0).constant().is_some()) {
            (x, y) = (y, x);
            symbol = [("<", ">"), ("<=", ">=")]
                .into_iter()
                .find(|pair| pair.0 == symbol)
                .map_or(symbol, |pair| pair.1);
        }
        if op.compares() && expression.ty.width > 1 && !self.is_wgsl() {
            let names = [
                ("==", "equal"),
                ("<", "lessThan"),
                ("<=", "lessThanEqual"),
                (">", "greaterThan"),
                (">=", "greaterThanEqual"),
            ];
            let function = names.into_iter().find(|pair| pair.0 == symbol).map_or("notEqual", |pair| pair.1);
            return (format!("{function}({})", self.arguments([x.0, y.0], Setting::Number)), Level::Atom);
        }
        let tighter = match level {
            Level::Sum => Level::Product,
            Level::Comparison => Level::Sum,
            Level::Logic => Level::Comparison,
            _ => Level::Unary,
        };
        let chains = matches!(level, Level::Product | Level::Sum)
            || x.0.op == op && matches!(op, Op::And | Op::Or | Op::Xor);
        let first = self.within(x.0, if chains { level } else { tighter }, x.1);
        let second = self.within(y.0, tighter, y.1);
        match second.strip_prefix('-').filter(|_| op == Op::Add && expression.ty.kind.is_real()) {
            Some(magnitude) => (format!("{first} - {magnitude}"), level),
            None => (format!("{first} {symbol} {second}"), level),
        }
    }

    fn select(&mut self, expression: &Expression) -> (String, Level) {
        let [condition, accept, reject] =
            [unrepeated(&expression.args[0]), &expression.args[1], &expression.args[2]];
        let setting =
            if accept.constant().and(reject.constant()).is_some() { Setting::Alone } else { Setting::Number };
        if self.is_wgsl() || condition.ty.width > 1 {
            let function = if self.is_wgsl() { "select" } else { "mix" };
            return (
                format!("{function}({})", self.arguments([reject, accept, condition], setting)),
                Level::Atom,
            );
        }
        let [condition, accept] =
            [condition, accept].map(|operand| self.within(operand, Level::Bits, setting));
        (format!("{condition} ? {accept} : {}", self.expression(reject, setting)), Level::Any)
    }

    fn call(&mut self, function: Function, args: &[Expression]) -> String {
        let (wgsl, glsl, _) = function.words();
        let name = match self.module.dialect {
            Dialect::Wgsl => wgsl,
            Dialect::GlslEs if matches!(function, Function::Derivative(_)) => &glsl[.."dFdx".len()],
            _ => glsl,
        };
        // The operands that may be scalars together.
        let scalars = match function {
            Function::Mix => 2..3,
            _ if self.is_wgsl() => 0..0,
            Function::Min | Function::Max => 1..2,
            Function::Clamp => 1..3,
            Function::Smoothstep => 0..2,
            _ => 0..0,
        };
        let shortens = args[scalars.clone()].iter().all(is_repeated);
        let args = args
            .iter()
            .enumerate()
            .map(|(index, arg)| if shortens && scalars.contains(&index) { unrepeated(arg) } else { arg });
        let bounds = if function == Function::Saturate && !self.is_wgsl() { ", 0.0, 1.0" } else { "" };
        format!("{name}({}{bounds})", self.arguments(args, Setting::Number))
    }
}
