//! The body of the entry point.

use std::collections::BTreeSet;

use shaderlift_ir::{Fence, ResourceKind, Stage};

use super::Writer;
use super::expressions::{Level, symbol};
use super::literals::Setting;
use crate::Dialect;
use crate::operation::{Kind, Op, Ty};
use crate::ports::Place;
use crate::source::{Arm, Assignment, Expression, Loop, Statement, falls_through, needs_scope, walk};

/// The fewest arms that make a `switch`.
const MIN_CASES: usize = 3;

fn is_discard(statement: &Statement) -> bool {
    matches!(statement, Statement::Do(expression) if expression.op == Op::Discard)
}

/// Whether a fragment that is kept can return from within a list.
fn returns(list: &[Statement]) -> bool {
    let ends = matches!(list, [before @ .., Statement::Return] if !before.last().is_some_and(is_discard));
    ends || list.iter().flat_map(Statement::lists).any(|inner| returns(inner))
}

/// What a chain of arms compares, and each one's constants, if it can be a `switch`.
fn as_switch<'a>(arms: &'a [Arm], otherwise: &[Statement]) -> Option<(&'a Expression, Vec<Vec<u32>>)> {
    let (selector, _) = arms[0].condition.cases().filter(|_| arms.len() >= MIN_CASES)?;
    let cases = |arm: &'a Arm| {
        arm.condition.cases().filter(|(other, _)| other.is_same(selector)).map(|(_, cases)| cases)
    };
    let (cases, mut seen) = (arms.iter().map(cases).collect::<Option<Vec<_>>>()?, BTreeSet::new());
    let breaks = arms.iter().flat_map(|arm| &arm.body).chain(otherwise).any(Statement::breaks);
    (!breaks && cases.iter().flatten().all(|&case| seen.insert(case))).then_some((selector, cases))
}

impl Writer<'_> {
    pub(super) fn body(&mut self) {
        let mut body = &self.module.source.body[..];
        let is_output = |statement: &Statement| {
            matches!(statement, Statement::Do(Expression { op: Op::Output { .. }, .. }))
        };
        let mut outputs = 0;
        walk(body, &mut |statement| {
            outputs += usize::from(is_output(statement) || matches!(statement, Statement::Return))
        });
        // A lone output that is written last is returned as it is computed.
        if self.lone_output().is_some()
            && outputs == 1
            && let [before @ .., Statement::Do(output @ Expression { op: Op::Output { lane: None, .. }, .. })] =
                body
        {
            self.list(before);
            self.separate(before.last(), None);
            self.mark(output.node, false);
            let value = self.expression(&output.args[0], Setting::Number);
            return self.line(format!("return {value};"));
        }
        self.prologue();
        if let [before @ .., Statement::Return] = body {
            body = before;
        }
        self.list(body);
        if falls_through(body) {
            self.epilogue(true);
        }
    }

    /// The name of a WGSL fragment shader's only output, which needs no struct.
    pub(super) fn lone_output(&self) -> Option<&str> {
        let is_lone =
            self.is_wgsl() && self.stage() == Stage::Fragment && self.module.ports.outputs.len() == 1;
        is_lone.then(|| self.module.names.outputs[0].as_str())
    }

    fn output(&self, port: usize) -> String {
        let name = &self.module.names.outputs[port];
        match self.module.ports.outputs[port].place {
            Place::Builtin { glsl, .. } if !self.is_wgsl() => glsl.into(),
            _ if self.is_wgsl() && self.lone_output().is_none() => format!("out.{name}"),
            _ => name.clone(),
        }
    }

    fn zero(&mut self, ty: Ty) -> String {
        let zero = self.literal(ty.kind, 0, Setting::Alone);
        if ty.width == 1 { zero } else { format!("{}({zero})", self.ty(ty)) }
    }

    /// GLSL ES has no helper invocations of its own making, so a fragment whose neighbours need it goes on to the end.
    fn defers_discard(&self) -> bool {
        self.module.dialect == Dialect::GlslEs && self.survey.discards && self.survey.needs_quads
    }

    fn prologue(&mut self) {
        let (ports, body) = (self.module.ports, &self.module.source.body);
        if self.is_wgsl() {
            match self.lone_output() {
                Some(name) => self.line(format!("var {name}: {};", self.ty(ports.outputs[0].ty))),
                None if !ports.outputs.is_empty() => self.line("var out: Outputs;"),
                None => {}
            }
            return;
        }
        let mut written = BTreeSet::new();
        for statement in body.iter().take_while(|statement| !returns(std::slice::from_ref(statement))) {
            if let Statement::Do(Expression { op: Op::Output { port, lane }, .. }) = *statement {
                written.insert((usize::from(port), lane));
            }
        }
        for (index, port) in ports.outputs.iter().enumerate() {
            let lanes: Vec<Option<u8>> =
                port.length.map_or(vec![None], |length| (0..length).map(Some).collect());
            for lane in lanes.into_iter().filter(|&lane| !written.contains(&(index, lane))) {
                let zero = self.zero(port.ty);
                self.line(format!(
                    "{}{} = {zero};",
                    self.output(index),
                    lane.map_or(String::new(), |lane| format!("[{lane}]"))
                ));
            }
        }
        if self.defers_discard() {
            self.line("bool discarded = false;");
        }
        if self.survey.votes {
            self.line("atomicAnd(vote, 0u);");
            self.line("barrier();");
        }
    }

    fn epilogue(&mut self, is_end: bool) {
        let position = (self.stage() == Stage::Vertex).then(|| self.output(0));
        match (self.module.dialect, position) {
            (Dialect::Wgsl, Some(position)) => {
                self.line(format!("{position}.y *= -1.0; // In WebGPU, y points up."))
            }
            (Dialect::GlslEs, Some(_)) => {
                self.line("gl_Position.z = 2.0 * gl_Position.z - gl_Position.w; // In WebGL, z starts at -w.")
            }
            _ if self.defers_discard() => self.line("if (discarded) discard;"),
            _ => {}
        }
        if self.is_wgsl() && !self.module.ports.outputs.is_empty() {
            self.line(format!("return {};", self.lone_output().unwrap_or("out")));
        } else if !is_end {
            self.line("return;");
        }
    }

    /// Sets long branches and loops off with empty lines, in the outer lists.
    fn separate(&mut self, before: Option<&Statement>, after: Option<&Statement>) {
        let is_long = |statement: &Statement| statement.lists().map(Vec::len).sum::<usize>() > 3;
        let leads = matches!(before, Some(Statement::Declare { .. }));
        if self.depth <= 2
            && before.is_some()
            && !leads
            && (before.is_some_and(is_long) || after.is_some_and(is_long))
        {
            self.lines.push(String::new());
        }
    }

    fn list(&mut self, list: &[Statement]) {
        for (position, statement) in list.iter().enumerate() {
            self.separate(list[..position].last(), Some(statement));
            let ends = matches!(list.get(position + 1), Some(Statement::Return));
            match statement {
                Statement::If(arms, otherwise) => self.branch(arms, otherwise),
                Statement::Loop(repeated) => self.repeat(repeated),
                Statement::Return if !self.is_wgsl() && list[..position].last().is_some_and(is_discard) => {}
                _ => self.simple(statement, ends),
            }
        }
    }

    fn nested(&mut self, list: &[Statement]) {
        self.depth += 1;
        self.list(list);
        self.depth -= 1;
    }

    /// With `ends`, a return follows.
    #[inline(never)]
    fn simple(&mut self, statement: &Statement, ends: bool) {
        let text = match *statement {
            Statement::Declare { local, is_zeroed } => {
                let (name, ty) =
                    (&self.module.names.locals[local as usize], self.module.source.locals[local as usize]);
                match (self.is_wgsl(), is_zeroed) {
                    (true, false) => format!("var {name}: {}", self.ty(ty)),
                    (true, true) => format!("var {name} = {}", self.zero(ty)),
                    (false, false) => format!("{} {name}", self.glsl_declarer(ty)),
                    (false, true) => format!("{} {name} = {}", self.glsl_declarer(ty), self.zero(ty)),
                }
            }
            Statement::Assign(ref assignment) => self.assignment(assignment),
            Statement::Do(ref effect) => {
                self.mark(effect.node, false);
                self.effect(effect, ends)
            }
            Statement::Break => "break".into(),
            Statement::Continue => "continue".into(),
            _ => return self.epilogue(false),
        };
        self.line(text + ";");
    }

    fn glsl_declarer(&self, ty: Ty) -> String {
        let is_precise = self.module.dialect == Dialect::Glsl
            && (ty.kind == Kind::Double || self.module.is_strict && ty.kind == Kind::Float);
        format!("{}{}", if is_precise { "precise " } else { "" }, self.ty(ty))
    }

    fn effect(&mut self, effect: &Expression, ends: bool) -> String {
        match effect.op {
            Op::Output { port, lane } => {
                let described = &self.module.ports.outputs[usize::from(port)];
                let component = match lane {
                    Some(lane) if described.length.is_some() => format!("[{lane}]"),
                    Some(lane) if described.ty.width > 1 => format!(".{}", &"xyzw"[usize::from(lane)..][..1]),
                    _ => String::new(),
                };
                format!(
                    "{}{component} = {}",
                    self.output(port.into()),
                    self.expression(&effect.args[0], Setting::Number)
                )
            }
            Op::Discard if ends || self.is_wgsl() || !self.survey.needs_quads => "discard".into(),
            Op::Discard => if self.defers_discard() { "discarded = true" } else { "demote" }.into(),
            Op::Barrier(fences) => self.barrier(fences),
            _ => self.expression(effect, Setting::Number),
        }
    }

    fn barrier(&mut self, fences: u16) -> String {
        let resources = &self.module.program.interface.resources;
        let has = |test: fn(ResourceKind) -> bool| resources.iter().any(|resource| test(resource.kind));
        let storage =
            fences & Fence::STORAGE != 0 && has(|kind| kind == ResourceKind::Storage { writable: true });
        let image = fences & Fence::IMAGE != 0
            && has(|kind| matches!(kind, ResourceKind::StorageImage { readable: true, writable: true, .. }));
        let [storage_call, image_call, last] = match self.is_wgsl() {
            true => ["storageBarrier(); ", "textureBarrier(); ", "workgroupBarrier()"],
            false => ["memoryBarrierBuffer(); ", "memoryBarrierImage(); ", "barrier()"],
        };
        [if storage { storage_call } else { "" }, if image { image_call } else { "" }, last].concat()
    }

    fn assignment(&mut self, assignment: &Assignment) -> String {
        let Assignment { local, ref value, declares, node } = *assignment;
        let name = &self.module.names.locals[local as usize];
        self.mark(node, false);
        if declares {
            let declarer = match (self.is_wgsl(), self.survey.is_mutable[local as usize]) {
                (true, true) => "var".into(),
                (true, false) => "let".into(),
                _ => self.glsl_declarer(value.ty),
            };
            return format!("{declarer} {name} = {}", self.expression(value, Setting::Alone));
        }
        if let Some((symbol, Level::Product | Level::Sum | Level::Bits)) = symbol(value.op, value.ty.kind) {
            let operands = self.operands(value);
            if let Some(own) =
                (0..=usize::from(value.op.commutes())).find(|&side| operands[side].0.local() == Some(local))
            {
                let (other, setting) = operands[1 - own];
                self.mark(value.node, false);
                return match other.constant() {
                    Some(1) if value.ty.width == 1 && value.ty.kind.is_integer() && "+-".contains(symbol) => {
                        format!("{name}{symbol}{symbol}")
                    }
                    _ => format!("{name} {symbol}= {}", self.expression(other, setting)),
                };
            }
        }
        format!("{name} = {}", self.expression(value, Setting::Number))
    }

    /// The start of a statement that tests something.
    fn test(&mut self, keyword: &str, condition: &Expression) -> String {
        self.mark(condition.node, true);
        let text = self.expression(condition, Setting::Alone);
        if self.is_wgsl() { format!("{keyword} {text}") } else { format!("{keyword} ({text})") }
    }

    fn branch(&mut self, arms: &[Arm], otherwise: &[Statement]) {
        if let Some((selector, cases)) = as_switch(arms, otherwise) {
            return self.switch(selector, &cases, arms, otherwise);
        }
        for (position, arm) in arms.iter().enumerate() {
            let test = self.test(if position == 0 { "if" } else { "} else if" }, &arm.condition);
            if let ([_], [jump @ (Statement::Break | Statement::Continue)], []) =
                (arms, &arm.body[..], otherwise)
            {
                let jump = if matches!(jump, Statement::Break) { "break;" } else { "continue;" };
                return self.line(if self.is_wgsl() {
                    format!("{test} {{ {jump} }}")
                } else {
                    format!("{test} {jump}")
                });
            }
            self.line(test + " {");
            self.nested(&arm.body);
        }
        if !otherwise.is_empty() {
            self.line("} else {");
            self.nested(otherwise);
        }
        self.line("}");
    }

    fn switch(&mut self, selector: &Expression, cases: &[Vec<u32>], arms: &[Arm], otherwise: &[Statement]) {
        let head = self.test("switch", selector);
        self.line(head + " {");
        self.depth += 1;
        for (arm, cases) in arms.iter().zip(cases) {
            self.mark(arm.condition.node, false);
            self.mark(arm.condition.node, true);
            let labels: Vec<String> = cases
                .iter()
                .map(|&case| self.literal(selector.ty.kind, case.into(), Setting::Number))
                .collect();
            self.case(
                &format!("case {}", labels.join(if self.is_wgsl() { ", " } else { ": case " })),
                &arm.body,
            );
        }
        if self.is_wgsl() || !otherwise.is_empty() {
            self.case("default", otherwise);
        }
        self.depth -= 1;
        self.line("}");
    }

    fn case(&mut self, label: &str, body: &[Statement]) {
        self.line(format!("{label}: {{"));
        self.nested(body);
        if !self.is_wgsl() && falls_through(body) {
            self.line("    break;");
        }
        self.line("}");
    }

    fn repeat(&mut self, repeated: &Loop) {
        let (mut body, mut end) = (&repeated.body[..], None);
        let head = match (&repeated.condition, &repeated.step, body) {
            (Some(condition), Some(step), _) => {
                let start = repeated.start.as_ref().map_or(String::new(), |start| self.assignment(start));
                self.mark(condition.node, true);
                format!(
                    "for ({start}; {}; {})",
                    self.expression(condition, Setting::Alone),
                    self.assignment(step)
                )
            }
            (Some(condition), ..) => self.test("while", condition),
            _ if self.is_wgsl() => "loop".into(),
            (.., [before @ .., last]) if !body.iter().any(Statement::continues) => {
                let never = || {
                    matches!(last, Statement::Break)
                        .then(|| Expression::new(Op::Constant(0), Kind::Bool, Vec::new()))
                };
                end = last
                    .as_exit()
                    .filter(|exit| !needs_scope(exit, before))
                    .map(|exit| exit.clone().negated())
                    .or_else(never);
                body = if end.is_some() { before } else { body };
                if end.is_some() { "do" } else { "while (true)" }.into()
            }
            _ => "while (true)".into(),
        };
        self.line(head + " {");
        self.nested(body);
        if self.is_wgsl() && repeated.condition.is_none() && !body.iter().any(Statement::breaks) {
            self.line("    if false { break; } // WGSL asks for a way out.");
        }
        let end = end.map_or("}".into(), |condition| self.test("} while", &condition) + ";");
        self.line(end);
    }
}
