//! The first step: traces what each pending operation reaches, and frees it of the operands that
//! said so. What only served to find descriptors is then dead.

use rustc_hash::FxHashMap;
use shaderlift_ir::guest;
use shaderlift_ir::recipe::{Step, Word};
use shaderlift_ir::{Op, Value};

use super::choice::{Choice, IsEntry, Words};
use super::descriptor::{ADD_TID, FORMAT, STRIDE, SWIZZLE_ENABLE, TYPE};
use super::trace::Tracer;
use crate::lift::memory::{Access, Address, Operands, Space, Transfer};

/// With more buffers than this to pick from, the heap is cheaper.
const MAX_BUFFER_CANDIDATES: usize = 8;
/// The words of a T# and an S#.
pub(super) const IMAGE_WORDS: usize = 12;

/// What a pending operation reaches. A [`Choice`]'s selector takes the place of its first operand
/// after the guard.
pub(super) enum Site {
    /// LDS, scratch memory or GDS.
    Local,
    /// Scratch memory, through a swizzled V#.
    Scratch {
        is_assumed: bool,
    },
    /// Words that a caller can work out.
    Parameters(Words),
    Buffer(Choice),
    /// The access's index is a further offset, once `bias` is subtracted.
    Pointer {
        choice: Choice,
        bias: Option<Word>,
        assumes_forward: bool,
    },
    /// Memory that only the running shader knows.
    Anywhere,
    Image(Option<Choice>),
}

pub(super) type Sites = FxHashMap<Value, Site>;

pub(super) fn find(mut tracer: Tracer) -> Sites {
    let function = &*tracer.function;
    let is_pending = |&value: &Value| matches!(function.op(value), Op::PendingRead | Op::PendingWrite);
    let pending: Vec<Value> = function.instructions().filter(is_pending).collect();
    let traced: Vec<(Site, Value)> = pending.iter().map(|&value| tracer.site(value)).collect();
    for (&value, (site, further)) in pending.iter().zip(&traced) {
        let (cleared, selector) = match site {
            Site::Local | Site::Anywhere | Site::Image(None) => continue,
            Site::Scratch { .. } => (4, Value::ZERO),
            Site::Parameters(_) => (Operands::OFFSET, Value::ZERO),
            Site::Buffer(choice) | Site::Pointer { choice, .. } => (4, choice.selector),
            Site::Image(Some(choice)) => (IMAGE_WORDS, choice.selector),
        };
        let operands = tracer.function.operands_mut(value);
        operands[1..=cleared].fill(Value::ZERO);
        operands[1] = selector;
        if matches!(site, Site::Pointer { .. }) {
            operands[Operands::OFFSET - 1] = *further;
        }
    }
    tracer.finish();
    pending.into_iter().zip(traced.into_iter().map(|(site, _)| site)).collect()
}

fn is_image(words: &[u32]) -> bool {
    words[3] >> 31 != 0
}

fn is_formatted_buffer(words: &[u32]) -> bool {
    words[3] & TYPE == 0 && words[3] & FORMAT != 0
}

impl Tracer<'_, '_> {
    /// Also gives the further offset of a [`Site::Pointer`].
    fn site(&mut self, pending: Value) -> (Site, Value) {
        let Some(access) = Access::of(self.function, pending) else {
            let mut words = [Value::ZERO; IMAGE_WORDS];
            words.copy_from_slice(&self.function.operands(pending)[1..=IMAGE_WORDS]);
            return (Site::Image(self.choose(&words, Some(is_image))), Value::ZERO);
        };
        let address = Operands::of(self.function, pending).address;
        let site = match access.space {
            Space::Shared | Space::Private | Space::Gds => Site::Local,
            Space::Buffer if !access.indexed && self.is_scratch(address) => {
                let word3 = self.trace(address.base[3]);
                Site::Scratch { is_assumed: self.book.value(word3).is_none() }
            }
            Space::Buffer | Space::ScalarBuffer => {
                // Only the format is lost on the heap, so only it is worth a guess at a table's length.
                let needs_format = matches!(access.transfer, Transfer::Texel { format: None, .. });
                let choice =
                    self.choose(&address.base, needs_format.then_some(is_formatted_buffer as IsEntry));
                let choice =
                    choice.filter(|choice| needs_format || choice.candidates.len() <= MAX_BUFFER_CANDIDATES);
                choice.map_or(Site::Anywhere, Site::Buffer)
            }
            Space::Global | Space::ScalarGlobal => match self.parameters(pending, access) {
                Some(words) => Site::Parameters(words),
                None => return self.pointer(address).unwrap_or((Site::Anywhere, Value::ZERO)),
            },
        };
        (site, Value::ZERO)
    }

    /// Whether a V# is unbounded and gives each lane every nth word. Without its words, that is
    /// where LLVM puts such a V#.
    fn is_scratch(&mut self, address: Address) -> bool {
        let words = address.base.map(|value| self.trace(value));
        let [_, word1, records, word3] = words.map(|word| self.book.value(word));
        let Some(word3) = word3 else {
            let is_first = |(index, &word): (u16, &Word)| *self.book.step(word) == Step::UserData { index };
            return self.has_scratch_descriptor && (0..).zip(&words).all(is_first);
        };
        word3 & ADD_TID != 0
            && records == Some(u32::MAX)
            && word1.is_none_or(|word| word & (SWIZZLE_ENABLE | STRIDE) == SWIZZLE_ENABLE)
    }

    fn parameters(&mut self, pending: Value, access: Access) -> Option<Words> {
        let complete = |index: u8| {
            let word = self.loaded(pending, index.into(), 0)?;
            (self.book.is_complete(word) && self.book.fits(word)).then_some(word)
        };
        (access.space == Space::ScalarGlobal)
            .then(|| (0..access.transfer.values()).map(complete).collect())?
    }

    /// A binding starts at its pointer, so it serves only accesses that cannot lie before that.
    fn pointer(&mut self, address: Address) -> Option<(Site, Value)> {
        let [low, high, ..] = address.base;
        let goes_forward = self.function.word(address.extra).is_some_and(|extra| extra as i32 >= 0);
        let is_bare = self.book.guest.regions().is_empty();
        let own = [low, high].map(|half| self.trace(half));
        let is_traced = own.iter().all(|&word| self.book.is_complete(word));
        let root = self.root(high);
        // Constants may lie on either side of the code.
        let is_code = root.is_some_and(|[_, high]| matches!(self.book.step(high), Step::CodeAddress { .. }));
        if let Some(root) = root.filter(|&root| root != own && !(is_code && (is_traced || !is_bare)))
            && (is_bare || self.starts_allocation(root))
        {
            let choice =
                Choice { selector: Value::ZERO, candidates: [root[..].into()].into(), assumed_length: None };
            let rest = self.without(low, root[0]);
            let bias = rest.is_none().then_some(root[0]);
            return Some((Site::Pointer { choice, bias, assumes_forward: is_bare }, rest.unwrap_or(low)));
        }
        // Trying each outcome of an offset would only make bindings that overlap.
        let is_sum = matches!(self.book.step(own[0]), Step::Apply { op: Op::IAdd, .. });
        if (root.is_some() || is_sum) && !is_traced {
            return None;
        }
        let choice = self.choose(&[low, high], None)?;
        let serves = |words: &Words| goes_forward || is_bare || self.starts_allocation([words[0], words[1]]);
        let is_usable =
            choice.candidates.len() <= MAX_BUFFER_CANDIDATES && choice.candidates.iter().all(serves);
        let assumes_forward = is_bare && !goes_forward;
        is_usable.then_some((Site::Pointer { choice, bias: None, assumes_forward }, Value::ZERO))
    }

    fn starts_allocation(&self, pointer: [Word; 2]) -> bool {
        let [Some(low), Some(high)] = pointer.map(|word| self.book.value(word)) else {
            return false;
        };
        let (guest, address) = (self.book.guest, guest::address(low, high));
        guest.extent(address, 1) == 1 && guest.extent(address.wrapping_sub(1), 1) == 0
    }
}
