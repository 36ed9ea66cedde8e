//! A module in sections, and the means to add declarations and instructions to it.

use rspirv::spirv::{Decoration, FunctionControl, Op, StorageClass};
use rustc_hash::FxHashMap;
use shaderlift_ir::{Code, Diagnostic};

use super::ill_formed;
use crate::index::Index;
use crate::interface::{slot, workgroup_size};
use crate::module::{Id, encode_string};
use crate::number::Numeric;
use crate::{Instruction, Module, grammar};

pub(super) type Rewritten = Result<(), Diagnostic>;

/// The type of a number or a vector of numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub scalar: Numeric,
    pub count: u32,
}

impl Shape {
    pub fn width(self) -> u32 {
        match self.scalar {
            Numeric::Unsigned(width) | Numeric::Signed(width) | Numeric::Float(width) => width,
            Numeric::Other => 32,
        }
    }

    /// Integers of the same size.
    pub fn integers(self, signed: bool) -> Self {
        Self {
            scalar: if signed { Numeric::Signed(self.width()) } else { Numeric::Unsigned(self.width()) },
            ..self
        }
    }
}

pub(super) struct Editor<'m> {
    /// Of the module as it came.
    pub original: &'m Index<'m>,
    pub workgroup_size: Option<[u32; 3]>,
    /// Capabilities, extensions, the entry point and its modes.
    pub head: Vec<Instruction>,
    pub names: Vec<Instruction>,
    pub decorations: Vec<Instruction>,
    pub globals: Vec<Instruction>,
    pub functions: Vec<Vec<Instruction>>,
    pub diagnostics: Vec<Diagnostic>,
    /// The function that is being written.
    code: Vec<Instruction>,
    /// Its new variables, and then code that runs before its own.
    variables: Vec<Instruction>,
    prologue: Vec<Instruction>,
    /// Its variable for each type, through which a value is passed.
    scratch: FxHashMap<Id, Id>,
    definitions: FxHashMap<Id, Instruction>,
    shared: FxHashMap<(Op, Id, Vec<u32>), Id>,
    helpers: FxHashMap<Vec<u32>, Id>,
    next_bindings: FxHashMap<u32, u32>,
    lists_all_variables: bool,
    bound: Id,
}

impl<'m> Editor<'m> {
    pub fn new(module: &Module, original: &'m Index<'m>) -> Self {
        let (head, names, decorations, globals, functions, diagnostics) = Default::default();
        let (code, variables, prologue, scratch, definitions, shared, helpers) = Default::default();
        let (bound, entry) = (module.bound, module.all(Op::EntryPoint).next());
        let mut e = Self {
            original,
            workgroup_size: entry.and_then(|entry| workgroup_size(module, original, entry.args[1])),
            head,
            names,
            decorations,
            globals,
            functions,
            diagnostics,
            code,
            variables,
            prologue,
            scratch,
            definitions,
            shared,
            helpers,
            next_bindings: FxHashMap::default(),
            lists_all_variables: module.version >= 0x0001_0400,
            bound,
        };
        for instruction in module.instructions.iter().cloned() {
            e.define(&instruction);
            if let Some((group, binding)) = slot(original, instruction.id) {
                let next = e.next_bindings.entry(group).or_default();
                *next = binding.saturating_add(1).max(*next);
            }
            match (e.functions.last_mut(), grammar::of(instruction.op).class) {
                _ if instruction.op == Op::Function => e.functions.push(vec![instruction]),
                (Some(function), _) => function.push(instruction),
                (_, "Debug") => e.names.push(instruction),
                (_, "Annotation") => e.decorations.push(instruction),
                (_, "Mode-Setting" | "Extension") => e.head.push(instruction),
                _ => e.push_global(instruction),
            }
        }
        e
    }

    pub fn finish(self, original: &Module) -> (Module, Vec<Diagnostic>) {
        let sections =
            [self.head, self.names, self.decorations, self.globals].into_iter().chain(self.functions);
        // Storage buffers have a class of their own from 1.3 on.
        let (version, instructions) = (original.version.max(0x0001_0300), sections.flatten().collect());
        (Module { version, bound: self.bound, instructions, ..*original }, self.diagnostics)
    }

    /// Says once that something comes out differently.
    pub fn warn(&mut self, instruction: &Instruction, message: &str) {
        if self.diagnostics.iter().all(|earlier| earlier.message != message) {
            let warning = Diagnostic::warning(Code::Approximated, message).at(instruction.offset);
            self.diagnostics.push(warning.help("keep the module as SPIR-V if this matters"));
        }
    }

    pub fn id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    fn define(&mut self, instruction: &Instruction) {
        if instruction.id != 0 {
            self.definitions.insert(instruction.id, instruction.clone());
        }
    }

    pub fn get(&self, id: Id) -> &Instruction {
        &self.definitions[&id]
    }

    pub fn type_of(&self, value: Id) -> Id {
        self.get(value).ty
    }

    /// The operands of an identifier's definition, if that is an `op`.
    pub fn args(&self, id: Id, op: Op) -> Option<&[u32]> {
        self.definitions
            .get(&id)
            .filter(|definition| definition.op == op)
            .map(|definition| &definition.args[..])
    }

    pub fn shape(&self, ty: Id) -> Option<Shape> {
        let (scalar, count) = self.args(ty, Op::TypeVector).map_or((ty, 1), |vector| (vector[0], vector[1]));
        Some(Shape { scalar: Numeric::of(self.definitions.get(&scalar)?)?, count })
    }

    /// The shape of one of `user`'s operands, or of its result.
    pub fn shape_of(&self, user: &Instruction, value: Id) -> Result<Shape, Diagnostic> {
        self.shape(self.type_of(value)).ok_or_else(|| ill_formed(user, "has an operand that is no number"))
    }

    pub fn push_global(&mut self, instruction: Instruction) {
        self.define(&instruction);
        self.shared
            .entry((instruction.op, instruction.ty, instruction.args.clone()))
            .or_insert(instruction.id);
        self.globals.push(instruction);
    }

    /// A type or a constant, which is declared unless an equal one is.
    pub fn declare(&mut self, op: Op, ty: Id, args: &[u32]) -> Id {
        self.shared.get(&(op, ty, args.to_vec())).copied().unwrap_or_else(|| {
            let id = self.id();
            self.push_global(Instruction::new(op, ty, id, args));
            id
        })
    }

    pub fn vector_of(&mut self, scalar: Id, count: u32) -> Id {
        if count == 1 { scalar } else { self.declare(Op::TypeVector, 0, &[scalar, count]) }
    }

    pub fn ty(&mut self, shape: Shape) -> Id {
        let scalar = match shape.scalar {
            Numeric::Float(width) => self.declare(Op::TypeFloat, 0, &[width]),
            other => {
                self.declare(Op::TypeInt, 0, &[shape.width(), matches!(other, Numeric::Signed(_)).into()])
            }
        };
        self.vector_of(scalar, shape.count)
    }

    pub fn booleans(&mut self, count: u32) -> Id {
        let scalar = self.declare(Op::TypeBool, 0, &[]);
        self.vector_of(scalar, count)
    }

    /// The same word in each component.
    pub fn splat(&mut self, shape: Shape, word: u32) -> Id {
        let (scalar, is_wide) = (self.ty(Shape { count: 1, ..shape }), shape.width() == 64);
        let constant = self.declare(Op::Constant, scalar, &[word, 0][..1 + usize::from(is_wide)]);
        if let Some(added) = self.globals.last_mut().filter(|last| last.id == constant) {
            added.is_wide = is_wide;
        }
        let ty = self.ty(shape);
        match shape.count {
            1 => constant,
            count => self.declare(Op::ConstantComposite, ty, &vec![constant; count as usize]),
        }
    }

    pub fn entry_point(&mut self) -> &mut Instruction {
        self.head
            .iter_mut()
            .find(|own| own.op == Op::EntryPoint)
            .expect("the module was chosen for its entry point")
    }

    /// Takes variables off the entry point's list.
    pub fn unlist(&mut self, is_dropped: impl Fn(&Id) -> bool) {
        let entry = self.entry_point();
        let listed = entry.args.split_off(entry.id_places().nth(1).unwrap_or(entry.args.len()));
        entry.args.extend(listed.into_iter().filter(|id| !is_dropped(id)));
    }

    /// Lists a variable in the entry point, if the module's version wants that.
    pub fn list(&mut self, variable: Id, class: StorageClass) {
        if self.lists_all_variables || class == StorageClass::Input {
            self.entry_point().args.push(variable);
        }
    }

    pub fn global(&mut self, class: StorageClass, ty: Id) -> Id {
        let (pointer, id) = (self.declare(Op::TypePointer, 0, &[class as u32, ty]), self.id());
        self.push_global(Instruction::new(Op::Variable, pointer, id, &[class as u32]));
        self.list(id, class);
        id
    }

    /// Binds a variable after all others of its group, and says so.
    pub fn bind(&mut self, variable: Id, group: u32, what: &str) {
        let binding = self.next_bindings.get(&group).copied().unwrap_or(0);
        self.next_bindings.insert(group, binding.saturating_add(1));
        self.decorate(variable, Decoration::DescriptorSet, &[group]);
        self.decorate(variable, Decoration::Binding, &[binding]);
        let message = format!("{what} at binding {binding} of group {group}");
        self.diagnostics.push(Diagnostic::note(Code::BindingAdded, message));
    }

    pub fn label(&mut self, id: Id) {
        self.push(Instruction::new(Op::Label, 0, id, &[]));
    }

    pub fn name(&mut self, id: Id, name: &str) {
        self.names.push(Instruction::new(Op::Name, 0, 0, &[vec![id], encode_string(name)].concat()));
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.push(Instruction::new(
            Op::Decorate,
            0,
            0,
            &[&[id, decoration as u32], operands].concat(),
        ));
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.define(&instruction);
        self.code.push(instruction);
    }

    /// Ends the rewriting of an instruction that stays.
    pub fn keep(&mut self, instruction: Instruction) -> Rewritten {
        self.push(instruction);
        Ok(())
    }

    pub fn statement(&mut self, op: Op, args: &[u32]) {
        self.push(Instruction::new(op, 0, 0, args));
    }

    pub fn op(&mut self, op: Op, ty: Id, args: &[u32]) -> Id {
        let id = self.id();
        self.push(Instruction::new(op, ty, id, args));
        id
    }

    pub fn cast(&mut self, value: Id, ty: Id) -> Id {
        if self.type_of(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }

    /// Gives the result of `original` the bits of `value`.
    pub fn replace(&mut self, original: &Instruction, value: Id) {
        let op = if self.type_of(value) == original.ty { Op::CopyObject } else { Op::Bitcast };
        self.push(Instruction { op, args: vec![value], ..original.clone() });
    }

    /// A new variable of the current function.
    pub fn local(&mut self, ty: Id) -> Id {
        let class = StorageClass::Function as u32;
        let variable = Instruction::new(
            Op::Variable,
            self.declare(Op::TypePointer, 0, &[class, ty]),
            self.id(),
            &[class],
        );
        self.define(&variable);
        self.variables.push(variable);
        self.bound - 1
    }

    /// The same value, stored and loaded, which hides what it was made from.
    pub fn through_variable(&mut self, value: Id) -> Id {
        let ty = self.type_of(value);
        let variable = self.scratch.get(&ty).copied().unwrap_or_else(|| self.local(ty));
        self.scratch.insert(ty, variable);
        self.statement(Op::Store, &[variable, value]);
        self.op(Op::Load, ty, &[variable])
    }

    /// Writes straight-line code at the start of the current function.
    pub fn at_entry<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.code, &mut self.prologue);
        let result = write(self);
        std::mem::swap(&mut self.code, &mut self.prologue);
        result
    }

    /// Offers each instruction of each function to `edit`, which pushes it or what replaces it.
    pub fn rewrite_functions(
        &mut self,
        mut edit: impl FnMut(&mut Self, Instruction) -> Rewritten,
    ) -> Rewritten {
        for number in 0..self.functions.len() {
            for instruction in std::mem::take(&mut self.functions[number]) {
                edit(self, instruction)?;
            }
            self.functions[number] = self.end_function();
        }
        Ok(())
    }

    fn end_function(&mut self) -> Vec<Instruction> {
        let mut code = std::mem::take(&mut self.code);
        let first = code.iter().position(Instruction::is_label).expect("a function has a block") + 1;
        let start =
            first + code[first..].iter().take_while(|instruction| instruction.op == Op::Variable).count();
        code.splice(start..start, self.variables.drain(..).chain(self.prologue.drain(..)));
        self.scratch.clear();
        code
    }

    /// The function that `key` stands for. The first time, `write` gives it the blocks after its label.
    pub fn helper(
        &mut self,
        key: &[u32],
        name: &str,
        signature: &[Id],
        write: impl FnOnce(&mut Self, &[Id]),
    ) -> Id {
        if let Some(&function) = self.helpers.get(key) {
            return function;
        }
        let outer = [&mut self.code, &mut self.variables, &mut self.prologue].map(std::mem::take);
        let scratch = std::mem::take(&mut self.scratch);
        let ty = self.declare(Op::TypeFunction, 0, signature);
        let function = self.op(Op::Function, signature[0], &[FunctionControl::NONE.bits(), ty]);
        self.name(function, name);
        let parameters: Vec<Id> =
            signature[1..].iter().map(|&ty| self.op(Op::FunctionParameter, ty, &[])).collect();
        self.op(Op::Label, 0, &[]);
        write(self, &parameters);
        self.statement(Op::FunctionEnd, &[]);
        let code = self.end_function();
        self.functions.push(code);
        ([self.code, self.variables, self.prologue], self.scratch) = (outer, scratch);
        self.helpers.insert(key.to_vec(), function);
        function
    }
}
