//! The first step: traces what each pending operation reaches, and frees it of the operands that
//! said so. What only served to find descriptors is then dead.

use shaderlift_ir::recipe::{Step, Word};
use shaderlift_ir::{Op, Value};
use shaderlift_resources::choice::{Choice, IsEntry, Words};
use shaderlift_resources::pointer::{MAX_BUFFER_CANDIDATES, Pointer};
use shaderlift_resources::trace::Tracer;

use super::descriptor::{self, ADD_TID, FORMAT, STRIDE, SWIZZLE_ENABLE, TYPE};
use crate::lift::memory::{Access, Address, Operands, Space, Transfer};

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
    /// The access's index is the pointer's offset.
    Pointer(Pointer),
    /// Memory that only the running shader knows.
    Anywhere,
    Image(Option<Choice>),
}

pub(super) struct Sites {
    list: Vec<Site>,
    /// Each pending operation's place in the list.
    places: Vec<u32>,
}

impl std::ops::Index<Value> for Sites {
    type Output = Site;

    fn index(&self, pending: Value) -> &Site {
        &self.list[self.places[pending.index()] as usize]
    }
}

/// With `has_scratch`, the first user data may be the V# of scratch memory, whatever its words are.
pub(super) fn find(mut tracer: Tracer, has_scratch: bool) -> Sites {
    let function = &*tracer.function;
    let pending = function.find_all(&[Op::PendingRead, Op::PendingWrite]);
    let traced: Vec<Site> = pending.iter().map(|&value| site(&mut tracer, value, has_scratch)).collect();
    for (&value, site) in pending.iter().zip(&traced) {
        let (cleared, selector) = match site {
            Site::Local | Site::Anywhere | Site::Image(None) => continue,
            Site::Scratch { .. } => (4, Value::ZERO),
            Site::Parameters(_) => (Operands::OFFSET, Value::ZERO),
            Site::Buffer(choice) | Site::Pointer(Pointer { choice, .. }) => (4, choice.selector),
            Site::Image(Some(choice)) => (IMAGE_WORDS, choice.selector),
        };
        let operands = tracer.function.operands_mut(value);
        operands[1..=cleared].fill(Value::ZERO);
        operands[1] = selector;
        if let Site::Pointer(pointer) = site {
            operands[Operands::OFFSET - 1] = pointer.offset;
        }
    }
    let mut places = vec![u32::MAX; tracer.function.value_count()];
    (0..).zip(pending).for_each(|(place, value)| places[value.index()] = place);
    tracer.finish();
    Sites { list: traced, places }
}

fn is_image(words: &[u32]) -> bool {
    words[3] >> 31 != 0
}

fn is_formatted_buffer(words: &[u32]) -> bool {
    words[3] & TYPE == 0 && words[3] & FORMAT != 0
}

fn site(tracer: &mut Tracer, pending: Value, has_scratch: bool) -> Site {
    let Some(access) = Access::of(tracer.function, pending) else {
        let mut words = [Value::ZERO; IMAGE_WORDS];
        words.copy_from_slice(&tracer.function.operands(pending)[1..=IMAGE_WORDS]);
        let choice = tracer.choose(&words, Some(&is_image));
        return Site::Image(choice.or_else(|| tracer.choose_past_leftovers(&words, &is_image)));
    };
    let address = Address::of(tracer.function, pending);
    match access.space {
        Space::Shared | Space::Private | Space::Gds => Site::Local,
        Space::Buffer if !access.indexed && is_scratch(tracer, address, has_scratch) => {
            let word3 = tracer.trace(address.base[3]);
            Site::Scratch { is_assumed: tracer.book.value(word3).is_none() }
        }
        Space::Buffer | Space::ScalarBuffer => {
            // Only the format is lost on the heap, so only it is worth a guess at a table's length.
            let needs_format = matches!(access.transfer, Transfer::Texel { format: None, .. });
            let choice =
                tracer.choose(&address.base, needs_format.then_some(&is_formatted_buffer as IsEntry));
            let choice =
                choice.filter(|choice| needs_format || choice.candidates.len() <= MAX_BUFFER_CANDIDATES);
            choice.map_or(Site::Anywhere, Site::Buffer)
        }
        Space::Global | Space::ScalarGlobal => match parameters(tracer, pending, access) {
            Some(words) => Site::Parameters(words),
            None => {
                let goes_forward = tracer.function.word(address.extra).is_some_and(|extra| extra as i32 >= 0);
                tracer
                    .pointer([address.base[0], address.base[1]], goes_forward)
                    .map_or(Site::Anywhere, Site::Pointer)
            }
        },
    }
}

/// Whether a V# is unbounded and gives each lane every nth word. Without its words, that is
/// where LLVM puts such a V#.
fn is_scratch(tracer: &mut Tracer, address: Address, has_scratch: bool) -> bool {
    let words = address.base.map(|value| tracer.trace(value));
    let [_, word1, records, word3] = words.map(|word| tracer.book.value(word));
    let Some(word3) = word3 else {
        let is_first = |(index, &word): (u16, &Word)| *tracer.book.step(word) == Step::UserData { index };
        return has_scratch && (0..).zip(&words).all(is_first);
    };
    word3 & ADD_TID != 0
        && records == Some(u32::MAX)
        && word1.is_none_or(|word| word & (SWIZZLE_ENABLE | STRIDE) == SWIZZLE_ENABLE)
}

fn parameters(tracer: &mut Tracer, pending: Value, access: Access) -> Option<Words> {
    (access.space == Space::ScalarGlobal).then_some(())?;
    let mut words = Words::new();
    for index in 0..access.transfer.values() {
        let word = loaded(tracer, pending, index.into(), 0)?;
        words.push((tracer.book.is_complete(word) && tracer.book.fits(word)).then_some(word)?);
    }
    Some(words)
}

/// Word `index` of what a pending access loads.
pub(super) fn loaded(tracer: &mut Tracer, pending: Value, index: i32, depth: u32) -> Option<Word> {
    let access = Access::of(tracer.function, pending)?;
    let is_plain_load = tracer.function.op(pending) == Op::PendingRead
        && matches!(access.transfer, Transfer::Bytes(4..))
        && !access.flat;
    if !is_plain_load || !matches!(access.space, Space::ScalarGlobal | Space::ScalarBuffer | Space::Global) {
        return None;
    }
    let address = Address::of(tracer.function, pending);
    let displacement = tracer.function.word(address.extra)?.wrapping_add(4 * u32::try_from(index).ok()?);
    let (low, high) = (tracer.follow(address.base[0], depth), tracer.follow(address.base[1], depth));
    let offset = tracer.follow_displaced(address.offset, displacement, depth);
    let word = tracer.book.add(Step::Load { low, high, offset });
    match access.space {
        Space::ScalarBuffer => {
            let records = tracer.follow(address.base[2], depth);
            let size = descriptor::usual_size(tracer.book, high, records);
            let (inside, zero) = (tracer.book.apply(Op::ULt, &[offset, size]), tracer.book.constant(0));
            Some(tracer.book.apply(Op::Select, &[inside, word, zero]))
        }
        // What a vector load reads at a fixed address, the shader may have written.
        Space::Global => (!tracer.book.is_complete(word)).then_some(word),
        _ => Some(word),
    }
}
