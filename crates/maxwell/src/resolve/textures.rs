//! Binds the textures and surfaces that handles name, and supplies what instructions leave out.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shaderlift_input::maxwell::Dimension;
use shaderlift_input::{ConstantWord, Facts, Finding, Stated, TextureType};
use shaderlift_ir::recipe::Word;
use shaderlift_ir::{Builder, Code, Diagnostic, Function, Value};
use shaderlift_resources::choice::{Choice, MAX_CANDIDATES, for_each};
use shaderlift_resources::image::{Access, Descriptor, Descriptors, Dim, Images, Operands, Operation};
use shaderlift_resources::window::Values;
use shaderlift_resources::{Resolver, TABLE_LENGTH};

use super::site::part;
use super::tables::TEXTURE_MASK;
use super::{Tables, measures};
use crate::lift::texture::Request;

pub(super) struct Textures<'a> {
    tables: &'a Tables<'a>,
    stated: &'a Stated,
    handle_slot: u8,
    images: Images<'a>,
    /// The shape that instructions give each handle.
    dims: FxHashMap<Word, Dim>,
    /// The 1D images that the input does not describe, by their numbers: the offset of the first
    /// access, and if anything shows it, whether it is a buffer and whether a container says so.
    rows: BTreeMap<usize, (u32, Option<(bool, bool)>)>,
}

impl<'a> Textures<'a> {
    pub fn new(tables: &'a Tables<'a>, stated: &'a Stated, handle_slot: u8) -> Self {
        let (dims, rows) = Default::default();
        Textures { tables, stated, handle_slot, images: Images::new(tables), dims, rows }
    }

    /// The type that a container gives the texture with this handle.
    fn stated_type(&self, cx: &Resolver, handle: Word) -> Option<TextureType> {
        if self.stated.textures.is_empty() {
            return None;
        }
        let place = cx.source(&[handle]).place?;
        let (slot, &[offset]) = (place.constant_buffer?, &place.offsets[..]) else { return None };
        let in_slot = |slot| self.stated.texture(ConstantWord { slot, offset: offset as u32 });
        in_slot(slot).or_else(|| in_slot(ConstantWord::HANDLE_SLOT).filter(|_| slot == self.handle_slot))
    }

    /// An access, with what only the texture's type says of its coordinates.
    fn adapt(&self, cx: &Resolver, handle: Word, access: Access) -> Access {
        let samples_plane = access.operation.has_sampler() && access.dim == Dim::D2;
        let counts_texels = || self.stated_type(cx, handle).is_some_and(|stated| stated.counts_texels);
        Access { unnormalized: access.unnormalized || samples_plane && counts_texels(), ..access }
    }

    fn descriptor(&self, cx: &Resolver, handle: Word) -> Option<Descriptor> {
        self.tables.image(&[cx.book.value(handle)?]).ok()?
    }

    pub fn declare(
        &mut self,
        cx: &mut Resolver,
        request: Request,
        choice: &Choice,
    ) -> Result<(), Diagnostic> {
        let access = request.access;
        cx.note_choice(choice)?;
        for words in &choice.candidates {
            let image = part(&cx.book, words[0], TEXTURE_MASK);
            let handle = cx.book.value(image).filter(|&handle| self.tables.knows(&[handle]));
            if let Some(handle) = handle.filter(|&handle| self.tables.texture(handle).is_none()) {
                let assumption =
                    format!("the handle {handle:#x}, whose texture the capture lacks, reads zeros");
                cx.assume(&assumption, "record it in `textures`");
            }
            let access = self.adapt(cx, image, access);
            let number = self.images.declare(cx, access, &[image]);
            if access.operation == Operation::QuerySize {
                continue;
            }
            self.dims.entry(image).or_insert(access.dim);
            if let Some(number) = number.filter(|_| handle.is_none() && access.dim == Dim::D1) {
                let is_fetch = access.operation == Operation::Load;
                let stated =
                    self.stated_type(cx, image).map(|stated| (stated.dimension == Dimension::Buffer, true));
                let shown = stated.or((request.is_buffer || !is_fetch).then_some((request.is_buffer, false)));
                let row = self.rows.entry(number).or_insert((cx.offset, None));
                row.1 = row.1.or(shown);
            }
        }
        Ok(())
    }

    pub fn allocate(&mut self, cx: &mut Resolver, function: &Function) -> Result<(), Diagnostic> {
        for (&number, &(offset, shown)) in &self.rows {
            let fact = format!("image{number}-type");
            let name = String::from(if matches!(shown, Some((true, _))) { "buffer" } else { "1d" });
            let finding = match shown {
                Some((_, true)) => Finding::given(name, &self.stated.witness),
                Some(_) => Finding::inferred(name, "an instruction that only fits this"),
                None => Finding::assumed(name, "a fetch looks the same for a 1D texture and for a buffer"),
            };
            match cx.facts.decide(&fact, finding)?.as_str() {
                "buffer" => self.images.keep_in_buffer(number),
                "1d" => {}
                other => return Err(Facts::invalid(&fact, other, "1d or buffer")),
            }
            if shown.is_none() && cx.facts.overruled::<String>(&fact)?.is_none() {
                cx.offset = offset;
                cx.assume(&format!("`{fact}` is 1d"), "set it to `buffer` for a buffer texture");
            }
        }
        self.images.allocate(cx, function);
        Ok(())
    }

    /// The shape of a texture that `query` measures, which gets a `dim` that shows every size.
    fn shape(&self, cx: &mut Resolver, handle: Word, query: &mut Access) -> Dimension {
        let known = cx.book.value(handle).and_then(|handle| self.tables.texture(handle));
        let asks_depth = query.dim == Dim::D2Array;
        let stated = self.stated_type(cx, handle).map(|stated| stated.dimension);
        let shape =
            known.map(|texture| texture.dim).or(stated).unwrap_or_else(|| match self.dims.get(&handle) {
                Some(Dim::D1) => Dimension::D1,
                Some(Dim::D1Array) => Dimension::D1Array,
                Some(Dim::D2 | Dim::D2Msaa) => Dimension::D2,
                Some(Dim::D2Array | Dim::D2MsaaArray) => Dimension::D2Array,
                Some(Dim::D3) => Dimension::D3,
                Some(Dim::Cube) => {
                    if asks_depth {
                        Dimension::CubeArray
                    } else {
                        Dimension::Cube
                    }
                }
                None => {
                    let (name, shape) =
                        if asks_depth { ("a 2D array", Dimension::D2Array) } else { ("2D", Dimension::D2) };
                    cx.assume(&format!("a texture that is only measured is {name}"), "translate a capture");
                    shape
                }
            });
        query.dim = match (self.dims.get(&handle), shape) {
            (Some(&dim @ (Dim::D2Msaa | Dim::D2MsaaArray)), _) => dim,
            (_, Dimension::D1 | Dimension::Buffer | Dimension::D2) => Dim::D2,
            (_, Dimension::D3) => Dim::D3,
            _ => Dim::D2Array,
        };
        shape
    }

    /// What replaces a pending access.
    pub fn lower(
        &mut self,
        cx: &mut Resolver,
        b: &mut Builder,
        pending: Value,
        choice: Option<&Choice>,
    ) -> Result<Values, Diagnostic> {
        let choice = choice.ok_or_else(|| {
            let message =
                format!("this handle is not one of at most {MAX_CANDIDATES} that constant buffers lead to");
            let remedy =
                format!("if it comes from a table, set `{TABLE_LENGTH}` to the number of its entries");
            Diagnostic::error(Code::UntracedDescriptor, message).help(remedy)
        })?;
        let request = Request::decode(b.function.inst(pending).aux());
        let operands = Operands::from_slice(b.function.operands(pending));
        for_each(b, choice, operands.guard, operands.image[0], |b, guard, words| {
            let [image, sampler] = [TEXTURE_MASK, !TEXTURE_MASK].map(|mask| part(&cx.book, words[0], mask));
            let (mut access, descriptor) =
                (self.adapt(cx, image, request.access), self.descriptor(cx, image));
            let shape =
                (access.operation == Operation::QuerySize).then(|| self.shape(cx, image, &mut access));
            let texel_bytes = descriptor.map(|known| known.encoding.block().1);
            if let Some(bytes) =
                texel_bytes.filter(|&bytes| request.bytes != 0 && bytes != u32::from(request.bytes))
            {
                let message = format!("an access to {} bytes meets texels of {bytes}", request.bytes);
                return Err(Diagnostic::error(Code::UnsupportedImage, message)
                    .help("give the image a format whose texels are as wide as the access"));
            }
            let mut results =
                self.images.lower(cx, b, access, &[image], &[sampler], Operands { guard, ..operands })?;
            if let Some(shape) = shape {
                let sizes = measures(shape).map(|measure| {
                    measure.map_or(Value::ZERO, |(axis, divisor)| b.udiv_imm(results[axis], divisor))
                });
                results[..3].copy_from_slice(&sizes);
            }
            Ok(results[..].into())
        })
    }
}
