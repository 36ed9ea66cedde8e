//! Puts into naga's module what WGSL can say and naga's SPIR-V reader cannot.

use naga::{
    AtomicFunction, BinaryOperator, Block, Expression, Function, ImageDimension, ImageQuery, Module, Span,
    Statement, TypeInner, UniqueArena,
};

use crate::spirv::{STRONG_SWAP, UNIFORM_LOAD};

pub(super) fn apply(module: &mut Module) {
    let Module { functions, types, global_variables, .. } = module;
    for (_, function) in functions.iter_mut() {
        match function.name.as_deref() {
            Some(UNIFORM_LOAD) => load_uniformly(function),
            Some(name) if name.starts_with(STRONG_SWAP) => retry_exchange(function),
            _ => repair_expressions(function, types, global_variables),
        }
    }
}

fn repair_expressions(
    function: &mut Function,
    types: &UniqueArena<naga::Type>,
    globals: &naga::Arena<naga::GlobalVariable>,
) {
    let mut layer_counts = Vec::new();
    for (handle, expression) in function.expressions.iter() {
        if let Expression::AccessIndex { base, index: 2 } = *expression
            && let Expression::ImageQuery { image, query: ImageQuery::Size { .. } } =
                function.expressions[base]
            && let Expression::GlobalVariable(global) = function.expressions[image]
            && !matches!(types[globals[global].ty].inner, TypeInner::Image { dim: ImageDimension::D3, .. })
        {
            layer_counts.push((handle, image));
        }
    }
    // SPIR-V gives the number of layers with the size; WGSL has a query of its own.
    for (handle, image) in layer_counts {
        function.expressions[handle] = Expression::ImageQuery { image, query: ImageQuery::NumLayers };
    }
    // Browsers compile `&&` and `||` to branches, and both operands are cheap and safe.
    for (_, expression) in function.expressions.iter_mut() {
        match expression {
            Expression::Binary { op: op @ BinaryOperator::LogicalAnd, .. } => *op = BinaryOperator::And,
            Expression::Binary { op: op @ BinaryOperator::LogicalOr, .. } => {
                *op = BinaryOperator::InclusiveOr
            }
            _ => {}
        }
    }
}

/// Replaces a load between two barriers by `workgroupUniformLoad`, which is the same but for
/// browsers knowing that its result is uniform.
fn load_uniformly(function: &mut Function) {
    let load = function.expressions.iter().find_map(|(handle, expression)| match *expression {
        Expression::Load { pointer } => Some((handle, pointer)),
        _ => None,
    });
    let (Some((result, pointer)), Some(ty)) = (load, function.result.as_ref().map(|result| result.ty)) else {
        return;
    };
    function.expressions[result] = Expression::WorkGroupUniformLoadResult { ty };
    function.body = Block::from_vec(vec![
        Statement::Emit(naga::Range::new_from_bounds(pointer, pointer)),
        Statement::WorkGroupUniformLoad { pointer, result },
        Statement::Return { value: Some(result) },
    ]);
}

/// Repeats a function's `atomicCompareExchangeWeak` while it fails for no reason.
fn retry_exchange(function: &mut Function) {
    let exchange = function.body.iter().find_map(|statement| match *statement {
        Statement::Atomic { fun: AtomicFunction::Exchange { compare }, result, .. } => compare.zip(result),
        _ => None,
    });
    let (Some((expected, result)), Some(&Statement::Return { value: Some(old) })) =
        (exchange, function.body.last())
    else {
        return;
    };
    let mut append = |expression| function.expressions.append(expression, Span::UNDEFINED);
    let exchanged = append(Expression::AccessIndex { base: result, index: 1 });
    let differs = append(Expression::Binary { op: BinaryOperator::NotEqual, left: old, right: expected });
    let condition =
        append(Expression::Binary { op: BinaryOperator::InclusiveOr, left: exchanged, right: differs });
    let mut body = std::mem::take(&mut function.body);
    body.cull(body.len() - 1..);
    let accept = Block::from_vec(vec![Statement::Return { value: Some(old) }]);
    body.push(Statement::Emit(naga::Range::new_from_bounds(exchanged, condition)), Span::UNDEFINED);
    body.push(Statement::If { condition, accept, reject: Block::new() }, Span::UNDEFINED);
    function.body = Block::from_vec(vec![Statement::Loop { body, continuing: Block::new(), break_if: None }]);
}
