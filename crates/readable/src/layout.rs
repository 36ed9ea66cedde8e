//! Gives each buffer a type: members for a uniform buffer, and otherwise a kind of element.

use std::collections::{BTreeMap, BTreeSet};

use shaderlift_ir::{self as ir, Interface, Resource, ResourceKind};

use crate::graph::{Graph, Id, ROOT};
use crate::operation::{Kind, Op, Ty};
use crate::ports::sample_kind;

#[derive(Clone)]
pub(crate) struct Member {
    pub name: String,
    pub word: u32,
    pub ty: Ty,
    /// For an array of four-word rows.
    pub rows: Option<u32>,
}

impl Member {
    pub fn end(&self) -> u32 {
        self.word + self.rows.map_or(self.ty.width.into(), |rows| rows * 4)
    }
}

#[derive(Clone)]
pub(crate) struct Layout {
    /// The kind of the words, where they are an array.
    pub element: Kind,
    pub has_atomics: bool,
    pub has_wide_atomics: bool,
    /// By offset. A uniform buffer without any is an array of rows, as it must be if it is indexed.
    pub members: Vec<Member>,
}

/// The container's member that holds or precedes a word, and the word where the next one starts.
pub(crate) fn declared(resource: &Resource, word: u32) -> Option<(&ir::Member, u32)> {
    let next = resource.members.partition_point(|member| member.offset / 4 <= word);
    let end = resource.members.get(next).map_or(u32::MAX, |member| member.offset / 4);
    Some((resource.members[..next].last()?, end))
}

/// The member around a word as its container types it, if both languages can lay it out so.
fn typed_member(resource: &Resource, word: u32) -> Option<Member> {
    let ((member, end), ResourceKind::Uniform { words }) = (declared(resource, word)?, resource.kind) else {
        return None;
    };
    let (layout, start) =
        (member.layout.filter(|layout| (1..=4).contains(&layout.columns))?, member.offset / 4);
    let room = end.min(words).saturating_sub(start);
    let rows = layout.length.unwrap_or(1).saturating_mul(layout.rows.into()).min(room / 4);
    let rows = (layout.length.is_some() || layout.rows > 1).then_some(rows);
    let width = if rows.is_some() { 4 } else { layout.columns };
    let typed = Member {
        name: member.name.clone(),
        word: start,
        ty: sample_kind(layout.scalar).times(width.into()),
        rows,
    };
    let fits = start % u32::from(width.next_power_of_two()) == 0 && u32::from(width) <= room;
    (fits && word < typed.end()).then_some(typed)
}

pub(crate) fn declared_kind(resource: &Resource, word: u32) -> Option<Kind> {
    typed_member(resource, word).map(|member| member.ty.kind)
}

/// How a shader reads one uniform buffer at constant offsets.
#[derive(Clone, Default)]
struct Reads {
    words: BTreeMap<u32, Id>,
    /// For each row, the sets of its words that go into a vector together.
    vectors: BTreeMap<u32, BTreeSet<u8>>,
}

/// Also replaces each word of a uniform buffer by a part of a member.
pub(crate) fn lay_out(graph: &mut Graph, interface: &Interface) -> Vec<Layout> {
    let plain =
        Layout { element: Kind::Void, has_atomics: false, has_wide_atomics: false, members: Vec::new() };
    let mut layouts = vec![plain; interface.resources.len()];
    let (mut reads, mut is_indexed) = (vec![Reads::default(); layouts.len()], vec![false; layouts.len()]);
    for id in graph.order() {
        let node = &graph[id];
        let resource = match node.op {
            Op::Uniform { resource, word } => {
                reads[usize::from(resource)].words.insert(word, id);
                resource
            }
            Op::Load(access) | Op::Store(access) | Op::Atomic(access, _) => {
                is_indexed[usize::from(access.resource)] = true;
                access.resource
            }
            Op::Construct => {
                note_vectors(graph, id, &mut reads);
                continue;
            }
            _ => continue,
        };
        let (layout, is_atomic) = (&mut layouts[usize::from(resource)], matches!(node.op, Op::Atomic(..)));
        let is_alike = !is_atomic && [Kind::Void, node.takes].contains(&layout.element);
        layout.element = if is_alike { node.takes } else { Kind::Uint };
        layout.has_atomics |= is_atomic;
        layout.has_wide_atomics |= is_atomic && node.takes == Kind::Pair;
    }
    for (index, (layout, reads)) in layouts.iter_mut().zip(&reads).enumerate() {
        if layout.element == Kind::Void {
            layout.element = Kind::Uint;
        }
        if !is_indexed[index] {
            layout.members = members(graph, &interface.resources[index], reads);
        }
        replace_words(graph, index as u16, layout, reads);
    }
    layouts
}

fn note_vectors(graph: &Graph, construct: Id, reads: &mut [Reads]) {
    let word = |&id: &Id| match graph[id].op {
        Op::Uniform { resource, word } => Some((resource, word)),
        _ => None,
    };
    let row = |id: &Id| word(id).map(|(resource, word)| (resource, word / 4));
    for run in graph[construct].args.chunk_by(|x, y| row(x) == row(y)) {
        let lanes = run.iter().filter_map(word).fold(0u8, |lanes, (_, word)| lanes | 1 << (word % 4));
        if let Some((resource, row)) = row(&run[0]).filter(|_| lanes.count_ones() > 1) {
            reads[usize::from(resource)].vectors.entry(row).or_default().insert(lanes);
        }
    }
}

fn members(graph: &Graph, resource: &Resource, reads: &Reads) -> Vec<Member> {
    let mut members: Vec<Member> = Vec::new();
    for (&word, &id) in &reads.words {
        let free = members.last().map_or(0, Member::end);
        if word < free {
            continue;
        }
        let kind = graph[id].ty.kind;
        let holder = |word: u32| declared(resource, word).map(|(member, _)| member.offset);
        let is_vector = |span: &std::ops::Range<u32>| {
            span.start >= free
                && span.contains(&word)
                && holder(span.start) == holder(span.end - 1)
                && reads.words.range(span.clone()).all(|(_, &id)| graph[id].ty.kind == kind)
        };
        let spans = reads.vectors.get(&(word / 4)).into_iter().flatten().map(|&lanes| {
            let first = if lanes == 0b1100 { 2 } else { 0 };
            (word & !3) + first..(word & !3) + lanes.ilog2() + 1
        });
        let span = spans.filter(is_vector).max_by_key(|span| span.len()).unwrap_or(word..word + 1);
        let inferred = || Member {
            name: name(resource, &span),
            word: span.start,
            ty: kind.times(span.len()),
            rows: None,
        };
        members.push(typed_member(resource, word).unwrap_or_else(inferred));
    }
    members
}

/// A name that says where the words lie: `c2_y` is the second word of the third row.
pub(crate) fn name(resource: &Resource, span: &std::ops::Range<u32>) -> String {
    let letters = |first: u32| match span.len() {
        4 => String::new(),
        count => format!("_{}", &"xyzw"[(first % 4) as usize..][..count.min(4 - first as usize % 4)]),
    };
    match declared(resource, span.start) {
        Some((member, end)) if member.layout.is_none() || declared_kind(resource, span.start).is_some() => {
            let (start, name) = (member.offset / 4, &member.name);
            match (span.start / 4 - start / 4, span.start == start) {
                (0, true) if end - start <= 4 || end == u32::MAX || span.len() < 4 => name.clone(),
                (0, false) => format!("{name}{}", letters(span.start - start)),
                (row, _) => format!("{name}_{row}{}", letters(span.start)),
            }
        }
        _ => format!("c{}{}", span.start / 4, letters(span.start)),
    }
}

fn replace_words(graph: &mut Graph, resource: u16, layout: &Layout, reads: &Reads) {
    let mut whole: Option<Id> = None;
    for (&word, &id) in &reads.words {
        let index = layout.members.partition_point(|member| member.end() <= word);
        let (ty, within) = layout
            .members
            .get(index)
            .map_or((layout.element.times(4), word), |member| (member.ty, word - member.word));
        let op = Op::Member { resource, member: index as u32, row: within / 4 };
        if ty.width == 1 {
            graph[id].op = op;
            continue;
        }
        let vector = whole
            .filter(|&whole| graph[whole].op == op)
            .unwrap_or_else(|| graph.add(op, ty, ty.kind, &[], ROOT));
        whole = Some(vector);
        let swizzle = Op::Swizzle([within as u8 % 4].into_iter().collect());
        let (op, operand) = match ty.kind == graph[id].ty.kind {
            true => (swizzle, vector),
            false => (Op::Cast, graph.add(swizzle, ty.kind, ty.kind, &[vector], ROOT)),
        };
        (graph[id].op, graph[id].takes, graph[id].args) = (op, ty.kind, [operand][..].into());
    }
}
