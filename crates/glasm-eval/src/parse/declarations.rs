//! Declarations, naming statements and the bindings that each stage has.

use super::{Class, Parser, Variable, require};
use crate::Result;
use crate::program::{Binding, Interpolation, Space, Stage};

const RESERVED: &[&str] = &["fragment", "vertex", "primitive", "program", "result", "state", "texture"];
const MODIFIERS: &[&str] = &["SHORT", "LONG", "FLAT", "CENTROID", "NOPERSPECTIVE", "SAMPLE"];
const PARAMETER_BUFFERS: u32 = 14;
const STORAGE_BUFFERS: u32 = 16;
const SHARED_BYTES: u32 = 48 << 10;

/// How many of a binding there are (0 if it has no index), and the option that it needs.
fn describe(stage: Stage, prefix: &str, name: &str) -> Option<(u32, Option<&'static str>)> {
    use Stage::*;
    Some(match (stage, prefix, name) {
        (_, "program", "local") => (256, None),
        (
            Compute,
            "invocation",
            "localid" | "globalid" | "groupid" | "groupcount" | "groupsize" | "localindex",
        )
        | (Vertex, "vertex", "id" | "instance")
        | (Vertex, "result", "position" | "pointsize")
        | (Fragment, "fragment", "position" | "facing" | "sampleid" | "samplemask")
        | (Fragment, "primitive", "id")
        | (Fragment, "result", "depth" | "samplemask") => (0, None),
        (Vertex, "vertex", "attrib") => (16, None),
        (Vertex, "result", "attrib") | (Fragment, "fragment", "attrib") => (32, None),
        (Vertex, "result", "clip") => (8, None),
        (Vertex, "result", "layer" | "viewport") => (0, Some("NV_viewport_array2")),
        (Fragment, "fragment", "helperthread") => (0, Some("NV_shader_thread_group")),
        (Fragment, "result", "color") => (8, Some("ARB_draw_buffers")),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    pub(super) fn compute_declarations(&mut self) -> Result<()> {
        loop {
            if self.tokens.eat("GROUP_SIZE") {
                let mut size = [self.tokens.int()?, 1, 1];
                for extent in &mut size[1..] {
                    *extent = if self.tokens.ahead(0) == ";" { 1 } else { self.tokens.int()? };
                }
                let threads = size.into_iter().fold(1, u32::saturating_mul);
                require((1..=1024).contains(&threads), "the group's size is out of range")?;
                require(self.program.group_size.replace(size).is_none(), "GROUP_SIZE comes twice")?;
            } else if self.tokens.eat("SHARED_MEMORY") {
                let bytes = self.tokens.int()?;
                require(
                    self.program.shared_bytes == 0 && bytes <= SHARED_BYTES,
                    "there is too much shared memory",
                )?;
                self.program.shared_bytes = bytes as usize;
            } else {
                return require(self.program.group_size.is_some(), "there is no GROUP_SIZE");
            }
            self.tokens.expect(";")?;
        }
    }

    /// Tells whether there was one.
    pub(super) fn naming_statement(&mut self) -> Result<bool> {
        let mut modifiers = Vec::new();
        while MODIFIERS.contains(&self.tokens.ahead(0)) {
            modifiers.push(self.tokens.take());
        }
        let keyword = self.tokens.ahead(0);
        let allowed = match keyword {
            "TEMP" => &MODIFIERS[..2],
            "ATTRIB" if self.program.stage == Stage::Fragment => &MODIFIERS[2..],
            "ATTRIB" | "OUTPUT" | "CBUFFER" | "STORAGE" | "SHARED" => &[],
            _ => return require(modifiers.is_empty(), "a declaration must follow").map(|()| false),
        };
        self.tokens.take();
        require(modifiers.iter().all(|modifier| allowed.contains(modifier)), "a modifier does not apply")?;
        match keyword {
            "TEMP" => self.temporaries(modifiers.contains(&"LONG"))?,
            "ATTRIB" | "OUTPUT" => self.bound_variable(keyword == "OUTPUT", &modifiers)?,
            _ => self.memory_variable(keyword)?,
        }
        Ok(true)
    }

    fn establish(&mut self, name: &'a str, variable: Variable) -> Result<()> {
        let is_name =
            name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_' || first == '$');
        require(is_name && !RESERVED.contains(&name), "this is not a name")?;
        require(self.variables.insert(name, variable).is_none(), "the name is declared twice")
    }

    fn temporaries(&mut self, is_long: bool) -> Result<()> {
        loop {
            let name = self.tokens.take();
            let is_array = self.tokens.ahead(0) == "[";
            let count = if is_array { self.tokens.subscript(1 << 17)? as usize } else { 1 };
            require(count > 0, "an array is empty")?;
            let first = self.program.vectors.len();
            self.program.vectors.resize(first + count, is_long);
            let vectors = (first..first + count).collect();
            self.establish(name, Variable::Vectors { class: Class::Temporary, vectors, is_array })?;
            if !self.tokens.eat(",") {
                return Ok(());
            }
        }
    }

    fn bound_variable(&mut self, is_result: bool, modifiers: &[&str]) -> Result<()> {
        let name = self.tokens.take();
        let is_array = self.tokens.eat("[");
        self.tokens.expect(if is_array { "] = {" } else { "=" })?;
        let (class, vectors) = self.binding(is_array)?;
        if is_array {
            self.tokens.expect("}")?;
        }
        require((class == Class::Result) == is_result, "the binding is of another class")?;
        let is_flat = modifiers.contains(&"FLAT");
        require(!is_flat || modifiers.len() == 1, "FLAT goes with no other modifier")?;
        for input in self.program.inputs.iter_mut().filter(|input| vectors.contains(&input.vector)) {
            input.interpolation = Interpolation { is_flat, is_linear: modifiers.contains(&"NOPERSPECTIVE") };
        }
        self.establish(name, Variable::Vectors { class, vectors, is_array })
    }

    fn memory_variable(&mut self, keyword: &str) -> Result<()> {
        let name = self.tokens.take();
        self.tokens.expect("[ ] = { program .")?;
        let space = match (keyword, self.tokens.take()) {
            ("CBUFFER", "buffer") => Space::Parameter(self.tokens.subscript(PARAMETER_BUFFERS + 1)?),
            ("STORAGE", "storage") => {
                self.require_option("NV_shader_storage_buffer")?;
                Space::Storage(self.tokens.subscript(STORAGE_BUFFERS)?)
            }
            ("SHARED", "sharedmem") if self.program.shared_bytes > 0 => Space::Shared,
            _ => return Err("the binding is of another class".into()),
        };
        self.tokens.expect("}")?;
        self.establish(name, Variable::Memory(space))
    }

    /// Reads a binding such as `result.clip[1]`, or a range of them, and gives its vectors.
    pub(super) fn binding(&mut self, allows_range: bool) -> Result<(Class, Vec<usize>)> {
        let prefix = self.tokens.take();
        let name = if self.tokens.eat(".") { self.tokens.take() } else { "" };
        let (count, mut option) = describe(self.program.stage, prefix, name)
            .ok_or_else(|| format!("`{prefix}` is neither declared nor starts a binding of this stage"))?;
        let names: Vec<String> = if count == 0 {
            vec![format!("{prefix}.{name}")]
        } else if name == "color" && self.tokens.ahead(0) != "[" {
            option = None;
            vec!["result.color[0]".into()]
        } else {
            self.tokens.expect("[")?;
            let first = self.tokens.int()?;
            let last = if allows_range && self.tokens.eat("..") { self.tokens.int()? } else { first };
            self.tokens.expect("]")?;
            require(first <= last && last < count, "the binding's index is out of range")?;
            (first..=last).map(|index| format!("{prefix}.{name}[{index}]")).collect()
        };
        option.map_or(Ok(()), |option| self.require_option(option))?;
        let (class, list) = match prefix {
            "result" => (Class::Result, &mut self.program.results),
            _ => (Class::Input, &mut self.program.inputs),
        };
        let vectors = &mut self.program.vectors;
        let vector = |name: String| {
            list.iter().find(|binding| binding.name == name).map(|binding| binding.vector).unwrap_or_else(
                || {
                    list.push(Binding {
                        name,
                        vector: vectors.len(),
                        interpolation: Interpolation::default(),
                    });
                    vectors.push(false);
                    vectors.len() - 1
                },
            )
        };
        Ok((class, names.into_iter().map(vector).collect()))
    }
}
