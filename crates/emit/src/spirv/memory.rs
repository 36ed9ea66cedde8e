//! Declares resources, and reads and writes memory with its bounds checked.

use rspirv::spirv::{Capability, Decoration, Op as Spv, StorageClass};
use shaderlift_ir::{Capabilities, Code, Diagnostic, Fence, Inst, ResourceKind, Value};

use super::Emitter;
use super::writer::Kind::{self, Bool, Long, Uint};
use super::writer::{Id, Writer, glsl, op};

/// A variable that holds words, or 64-bit integers.
#[derive(Clone, Copy)]
pub(super) struct Array {
    pub variable: Id,
    pub class: StorageClass,
    element_pointer: Id,
    /// The constant that selects the array in its block, if it is in one.
    member: Option<Id>,
}

#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub words: Array,
    /// The same memory, for 64-bit atomics.
    pub longs: Option<Array>,
    length: Length,
}

#[derive(Clone, Copy)]
enum Length {
    Fixed(u32),
    /// A storage buffer's length, once it has been asked for.
    Bound(Option<Id>),
}

#[derive(Clone, Copy)]
pub(super) enum Declared {
    Memory(Memory),
    /// An image or a sampler.
    Handle {
        variable: Id,
        ty: Id,
    },
}

impl Array {
    pub fn element(self, w: &mut Writer, index: Id) -> Id {
        match self.member {
            Some(member) => w.typed(Spv::AccessChain, self.element_pointer, &[self.variable, member, index]),
            None => w.typed(Spv::AccessChain, self.element_pointer, &[self.variable, index]),
        }
    }
}

impl Writer {
    fn array(&mut self, name: &str, class: StorageClass, kind: Kind, ty: Id, is_block: bool) -> Array {
        let element = self.ty(kind);
        let element_pointer = self.pointer_type(class, element);
        let member = is_block.then(|| self.uint(0));
        Array { variable: self.global(name, class, ty), class, element_pointer, member }
    }

    fn plain_array(&mut self, name: &str, class: StorageClass, words: u32) -> Array {
        let element = self.ty(Uint);
        let ty = self.array_type(element, words.max(1));
        self.array(name, class, Uint, ty, false)
    }

    /// An array in a block, from a byte offset on. Without `words`, it fills its buffer.
    fn block_array(
        &mut self,
        name: &str,
        class: StorageClass,
        kind: Kind,
        words: Option<u32>,
        offset: u32,
    ) -> Array {
        // Uniform buffers are laid out in vectors.
        let (element, stride) = match (class, kind) {
            (StorageClass::Uniform, _) => (self.vector_type(Uint, 4), 4),
            (_, Long) => (self.ty(Long), 2),
            _ => (self.ty(Uint), 1),
        };
        let array = match words {
            Some(words) => {
                let length = self.uint(words.div_ceil(stride).max(1));
                self.distinct_type(Spv::TypeArray, &[element, length])
            }
            None => self.distinct_type(Spv::TypeRuntimeArray, &[element]),
        };
        self.decorate(array, Decoration::ArrayStride, &[stride * 4]);
        let block =
            self.block_type(&(String::with_capacity(name.len() + 6) + name + "_block"), array, offset);
        self.array(name, class, kind, block, true)
    }
}

/// Places arrays in workgroup memory. Two views of one array need explicit offsets, and then all do.
struct SharedLayout {
    is_explicit: bool,
    words: u32,
}

impl SharedLayout {
    fn add(&mut self, w: &mut Writer, name: &str, words: u32, has_longs: bool) -> (Array, Option<Array>) {
        let class = StorageClass::Workgroup;
        let offset = self.words.saturating_mul(4);
        // WebGPU counts each variable in units of 16 bytes.
        self.words = self.words.saturating_add(words.div_ceil(4).max(1).saturating_mul(4));
        if !self.is_explicit {
            return (w.plain_array(name, class, words), None);
        }
        w.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
        let mut view = |name: &str, kind: Kind| {
            let array = w.block_array(name, class, kind, Some(words), offset);
            w.decorate(array.variable, Decoration::Aliased, &[]);
            array
        };
        (view(name, Uint), has_longs.then(|| view(&format!("{name}_wide"), Long)))
    }
}

impl Emitter<'_> {
    pub(super) fn declare_resources(&mut self, capabilities: &Capabilities) -> Result<(), Diagnostic> {
        let resources = &self.interface.resources;
        let is_explicit = resources.iter().zip(&self.survey.resources).any(|(resource, usage)| {
            matches!(resource.kind, ResourceKind::Shared { .. }) && usage.has_wide_atomics
        });
        let mut shared = SharedLayout { is_explicit, words: 0 };
        for index in 0..resources.len() {
            let declared = self.declare_resource(index, &mut shared)?;
            self.resources.push(declared);
        }
        if self.survey.vote.is_some() {
            let (vote, _) = shared.add(&mut self.w, "vote", 1, false);
            self.w.clear_vote(vote);
            self.vote = Some(vote);
        }
        if shared.words > capabilities.shared_words {
            let [needed, limit] = [shared.words, capabilities.shared_words].map(|words| u64::from(words) * 4);
            let message =
                format!("the shader needs {needed} bytes of workgroup memory, and the target has {limit}");
            return Err(Diagnostic::error(Code::UnsupportedByTarget, message)
                .help("choose a target with more, or run it on the interpreter"));
        }
        Ok(())
    }

    fn declare_resource(&mut self, index: usize, shared: &mut SharedLayout) -> Result<Declared, Diagnostic> {
        let (resource, usage) = (&self.interface.resources[index], self.survey.resources[index]);
        let (name, fences, w) = (resource.name.as_str(), self.survey.fences, &mut self.w);
        let bind = |w: &mut Writer, variable: Id| {
            let (group, binding) = self.interface.slot(index);
            w.decorate(variable, Decoration::DescriptorSet, &[group]);
            w.decorate(variable, Decoration::Binding, &[binding]);
        };
        let fixed = |(words, longs): (Array, Option<Array>), length: u32| {
            Declared::Memory(Memory { words, longs, length: Length::Fixed(length) })
        };
        Ok(match resource.kind {
            ResourceKind::Uniform { words } => {
                let array = w.block_array(name, StorageClass::Uniform, Uint, Some(words), 0);
                bind(w, array.variable);
                fixed((array, None), words)
            }
            ResourceKind::Storage { writable } => {
                let mut view = |name: &str, kind: Kind| {
                    let array = w.block_array(name, StorageClass::StorageBuffer, kind, None, 0);
                    bind(w, array.variable);
                    if !writable {
                        w.decorate(array.variable, Decoration::NonWritable, &[]);
                    } else if !w.portable && (fences & Fence::STORAGE != 0 || usage.has_atomics) {
                        w.decorate(array.variable, Decoration::Coherent, &[]);
                    }
                    if usage.has_wide_atomics {
                        w.decorate(array.variable, Decoration::Aliased, &[]);
                    }
                    array
                };
                let words = view(name, Uint);
                let longs = usage.has_wide_atomics.then(|| view(&format!("{name}_wide"), Long));
                Declared::Memory(Memory { words, longs, length: Length::Bound(None) })
            }
            ResourceKind::Shared { words } => {
                fixed(shared.add(w, name, words, usage.has_wide_atomics), words)
            }
            ResourceKind::Private { words } => {
                fixed((w.plain_array(name, StorageClass::Private, words), None), words)
            }
            kind => {
                let (variable, ty) = w.handle(name, kind, fences & Fence::IMAGE != 0)?;
                bind(w, variable);
                Declared::Handle { variable, ty }
            }
        })
    }

    /// The memory that an instruction names.
    pub(super) fn memory(&self, value: Value) -> Result<Memory, Diagnostic> {
        match self.resources[usize::from(self.function.inst(value).imm)] {
            Declared::Memory(memory) => Ok(memory),
            Declared::Handle { .. } => Err(self.unexpected(value)),
        }
    }

    /// The length in words of the memory that an instruction names.
    pub(super) fn length(&mut self, value: Value) -> Result<Id, Diagnostic> {
        let memory = self.memory(value)?;
        Ok(match memory.length {
            Length::Fixed(words) => self.w.uint(words),
            Length::Bound(Some(length)) => length,
            Length::Bound(None) => {
                let length = self.w.at_entry(|w| op!(w, ArrayLength, Uint, memory.words.variable, 0));
                self.resources[usize::from(self.function.inst(value).imm)] =
                    Declared::Memory(Memory { length: Length::Bound(Some(length)), ..memory });
                length
            }
        })
    }

    /// Whether `words` words from `index` on lie in the memory that an instruction names.
    pub(super) fn check_bounds(
        &mut self,
        value: Value,
        index: Value,
        words: u32,
    ) -> Result<Inside, Diagnostic> {
        let last_bit = words - 1;
        if let Length::Fixed(length) = self.memory(value)?.length {
            if self.upper_bound(index) | last_bit < length {
                return Ok(Inside::Always);
            }
            if length < words || self.function.word(index).is_some() {
                return Ok(Inside::Never);
            }
        }
        let mut last = self.get(index, Uint)?;
        if last_bit != 0 {
            last = op!(self.w, BitwiseOr, Uint, last, self.w.uint(last_bit));
        }
        Ok(Inside::If(op!(self.w, ULessThan, Bool, last, self.length(value)?)))
    }

    pub(super) fn load(&mut self, value: Value, inst: Inst) -> Result<Id, Diagnostic> {
        let (memory, index) = (self.memory(value)?, inst.args[1]);
        if let (Length::Fixed(length), Some(index)) = (memory.length, self.function.word(index))
            && memory.words.class == StorageClass::Uniform
            && index < length
        {
            let path =
                [memory.words.variable, self.w.uint(0), self.w.uint(index / 4), self.w.uint(index % 4)];
            let pointer = self.w.typed(Spv::AccessChain, memory.words.element_pointer, &path);
            return Ok(op!(self.w, Load, Uint, pointer));
        }
        let condition = match self.check_bounds(value, index, 1)? {
            Inside::Never => return Ok(self.w.opaque_uint(0)),
            Inside::Always => None,
            Inside::If(condition) => Some(condition),
        };
        let array = memory.words;
        let (index, w) = (self.get(index, Uint)?, &mut self.w);
        let index = match (condition, memory.length) {
            (Some(_), Length::Fixed(length)) => glsl!(w, UMin, Uint, index, w.uint(length - 1)),
            // WebGPU itself keeps a buffer access from faulting.
            (Some(inside), _) if !w.portable => op!(w, Select, Uint, inside, index, w.uint(0)),
            _ => index,
        };
        let pointer = if array.class == StorageClass::Uniform {
            let path = [array.variable, w.uint(0), w.shift_right(index, 2), w.and(index, 3)];
            w.typed(Spv::AccessChain, array.element_pointer, &path)
        } else {
            array.element(w, index)
        };
        let word = op!(self.w, Load, Uint, pointer);
        Ok(condition.map_or(word, |inside| op!(self.w, Select, Uint, inside, word, self.w.uint(0))))
    }

    pub(super) fn store(&mut self, value: Value, inst: Inst) -> Result<(), Diagnostic> {
        let array = self.memory(value)?.words;
        let inside = self.check_bounds(value, inst.args[1], 1)?;
        let (index, word) = (self.get(inst.args[1], Uint)?, self.get(inst.args[2], Uint)?);
        inside.then(&mut self.w, |w| {
            let pointer = array.element(w, index);
            w.statement(Spv::Store, &[pointer, word]);
        });
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Inside {
    Always,
    Never,
    If(Id),
}

impl Inside {
    /// Writes code that runs only inside the bounds.
    pub fn then<T>(self, w: &mut Writer, write: impl FnOnce(&mut Writer) -> T) -> Option<T> {
        match self {
            Self::Always => Some(write(w)),
            Self::Never => None,
            Self::If(condition) => Some(w.when(condition, write)),
        }
    }
}
