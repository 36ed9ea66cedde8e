//! Finds the SPIR-V instructions behind each line that naga writes.
//!
//! naga's reader keeps each instruction's offset, but its writers report no positions. So a numbered
//! store to a spare variable goes ahead of each statement and each expression, and the lines of
//! those stores are taken out of the text again.

use naga::{
    AtomicFunction, Block, Expression, Function, Handle, ImageQuery, Literal, LocalVariable, Module, Range,
    SampleLevel, Scalar, Span, Statement, Type, TypeInner,
};
use rustc_hash::FxHashSet;

use super::Origin;
use crate::ENTRY_POINT;

const VARIABLE: &str = "shaderlift_marker";

/// What follows one of the stores.
struct Marker {
    span: Span,
    /// The expressions that it is written with.
    operands: Vec<Handle<Expression>>,
    /// Set if it is an expression, which has lines of its own only if naga gives it a name.
    expression: Option<Handle<Expression>>,
    is_test: bool,
}

pub(super) struct Markers {
    function: Handle<Function>,
    list: Vec<Marker>,
    /// The reader does not count some operands of declarations, so its offsets are this much too low.
    uncounted_words: usize,
}

/// The reader makes the SPIR-V's entry point a plain function. The others are our routines. In the
/// module, which has `words` words, it comes last.
pub(super) fn insert_markers(module: &mut Module, words: usize) -> Markers {
    let ty = module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, Span::UNDEFINED);
    let main =
        module.functions.iter_mut().find(|(_, function)| function.name.as_deref() == Some(ENTRY_POINT));
    let (handle, function) = main.expect("our modules name their entry point");
    let variable = LocalVariable { name: Some(VARIABLE.into()), ty, init: None };
    let variable = function.local_variables.append(variable, Span::UNDEFINED);
    let pointer = function.expressions.append(Expression::LocalVariable(variable), Span::UNDEFINED);
    let (body, mut list) = (std::mem::take(&mut function.body), Vec::new());
    function.body = Marking { function, pointer, list: &mut list }.block(body);
    let end = module.functions.get_span(handle).to_range().map_or(words, |bytes| bytes.end / 4);
    Markers { function: handle, list, uncounted_words: words - end }
}

struct Marking<'a> {
    function: &'a mut Function,
    pointer: Handle<Expression>,
    list: &'a mut Vec<Marker>,
}

impl Marking<'_> {
    fn mark(&mut self, block: &mut Block, marker: Marker) {
        let number = Expression::Literal(Literal::U32(self.list.len() as u32));
        let value = self.function.expressions.append(number, Span::UNDEFINED);
        block.push(Statement::Store { pointer: self.pointer, value }, Span::UNDEFINED);
        self.list.push(marker);
    }

    fn block(&mut self, old: Block) -> Block {
        let mut block = Block::new();
        for (mut statement, span) in old.span_into_iter() {
            if let Statement::Emit(range) = statement {
                for handle in range {
                    let (operands, expression) = (vec![handle], Some(handle));
                    self.mark(
                        &mut block,
                        Marker { span: Span::UNDEFINED, operands, expression, is_test: false },
                    );
                    block.push(Statement::Emit(Range::new_from_bounds(handle, handle)), span);
                }
                continue;
            }
            let is_test = matches!(statement, Statement::If { .. });
            self.mark(
                &mut block,
                Marker { span, operands: statement_operands(&statement), expression: None, is_test },
            );
            let inner = match &mut statement {
                Statement::Block(body) | Statement::Loop { body, .. } => vec![body],
                Statement::If { accept, reject, .. } => vec![accept, reject],
                _ => Vec::new(),
            };
            for body in inner {
                *body = self.block(std::mem::take(body));
            }
            block.push(statement, span);
        }
        block
    }
}

impl Markers {
    pub fn remove_from(&self, marked: &str, module: &Module) -> (String, Vec<Origin>) {
        let expressions = &module.functions[self.function].expressions;
        let (mut text, mut lines, mut current, mut count) = (String::new(), Vec::new(), None, 0);
        let mut rest = marked.split_inclusive('\n').peekable();
        while let Some(line) = rest.next() {
            if let Some((_, after)) = line.split_once(VARIABLE) {
                let number =
                    after.strip_prefix(" = ").and_then(|number| number.trim_end().strip_suffix("u;"));
                let is_store = line.trim_start().starts_with(VARIABLE);
                current = number.and_then(|number| number.parse::<usize>().ok()).filter(|_| is_store);
                // A blank line follows a function's variables, if it has any.
                if !is_store && module.functions[self.function].local_variables.len() == 1 {
                    rest.next_if_eq(&"\n");
                }
                continue;
            }
            text += line;
            count += 1;
            current = current.filter(|_| !line.starts_with('}'));
            if !matches!(line.trim(), "" | "{" | "}" | "} else {" | "continuing {") {
                lines.extend(current.map(|marker| (count, &self.list[marker])));
            }
        }
        let named: FxHashSet<_> = lines.iter().filter_map(|(_, marker)| marker.expression).collect();
        let mut origins = Vec::new();
        for (line, marker) in lines {
            let mut add = |span: Span, is_test| {
                let word = span.to_range().map(|bytes| (bytes.start / 4 + self.uncounted_words) as u32);
                origins.extend(word.map(|word| Origin { line, word, is_test }));
            };
            add(marker.span, false);
            if marker.is_test {
                add(expressions.get_span(marker.operands[0]), true);
            }
            let mut pending = marker.operands.clone();
            while let Some(handle) = pending.pop() {
                if !named.contains(&handle) || marker.expression == Some(handle) {
                    add(expressions.get_span(handle), false);
                    pending.extend(expression_operands(&expressions[handle]));
                }
            }
        }
        (text, origins)
    }
}

fn statement_operands(statement: &Statement) -> Vec<Handle<Expression>> {
    match *statement {
        Statement::If { condition, .. } => vec![condition],
        Statement::Store { pointer, value } => vec![pointer, value],
        Statement::ImageStore { coordinate, array_index, value, .. } => {
            [coordinate, value].into_iter().chain(array_index).collect()
        }
        Statement::Atomic { pointer, fun, value, .. } => {
            let compared = if let AtomicFunction::Exchange { compare } = fun { compare } else { None };
            [pointer, value].into_iter().chain(compared).collect()
        }
        Statement::Call { ref arguments, .. } => arguments.clone(),
        _ => Vec::new(),
    }
}

fn expression_operands(expression: &Expression) -> Vec<Handle<Expression>> {
    use Expression::*;
    let present = |handles: &[Option<Handle<Expression>>]| handles.iter().flatten().copied().collect();
    match *expression {
        Compose { ref components, .. } => components.clone(),
        AccessIndex { base: x, .. }
        | Splat { value: x, .. }
        | Swizzle { vector: x, .. }
        | Load { pointer: x } => vec![x],
        Unary { expr: x, .. } | Derivative { expr: x, .. } | As { expr: x, .. } | Bitcast { expr: x, .. } => {
            vec![x]
        }
        Relational { argument: x, .. }
        | ImageQuery { query: self::ImageQuery::Size { level: Some(x) }, .. } => vec![x],
        Access { base: x, index: y } | Binary { left: x, right: y, .. } => vec![x, y],
        Select { condition, accept, reject } => vec![condition, accept, reject],
        Math { arg, arg1, arg2, arg3, .. } => present(&[Some(arg), arg1, arg2, arg3]),
        ImageLoad { coordinate, array_index, sample, level, .. } => {
            present(&[Some(coordinate), array_index, sample, level])
        }
        ImageSample { coordinate, array_index, level, depth_ref, .. } => {
            let (x, y) = match level {
                SampleLevel::Exact(x) | SampleLevel::Bias(x) => (Some(x), None),
                SampleLevel::Gradient { x, y } => (Some(x), Some(y)),
                SampleLevel::Auto | SampleLevel::Zero => (None, None),
            };
            present(&[Some(coordinate), array_index, depth_ref, x, y])
        }
        _ => Vec::new(),
    }
}
