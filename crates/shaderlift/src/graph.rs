//! Cuts a listing into the blocks of its control-flow graph.

use shaderlift_input as input;

use crate::{Block, Line, Listing, Shader};

impl Listing {
    /// Each of `runs` has the offsets of instructions that run in turn, and the offsets that can
    /// follow the last. Runs may overlap, as a function has one copy for each call.
    pub(crate) fn new(shader: Shader, lines: Vec<input::Line>, runs: &[(Vec<u32>, Vec<u32>)]) -> Self {
        let index_of = |offset: &u32| lines.binary_search_by_key(offset, |line| line.offset).ok();
        let mut edges: Vec<(usize, usize)> = Vec::new();
        for (offsets, successors) in runs {
            let within = offsets.iter().zip(offsets.iter().skip(1));
            let out = offsets.last().into_iter().flat_map(|last| successors.iter().map(move |to| (last, to)));
            edges.extend(within.chain(out).filter_map(|(from, to)| index_of(from).zip(index_of(to))));
        }
        let mut starts = vec![true; lines.len() + 1];
        for &(_, to) in edges.iter().filter(|&&(from, to)| to == from + 1) {
            starts[to] = false;
        }
        for &(from, to) in edges.iter().filter(|&&(from, to)| to != from + 1) {
            (starts[from + 1], starts[to]) = (true, true);
        }
        // An exit under a predicate ends its block, though it has no other edge.
        for last in runs.iter().filter_map(|(offsets, _)| index_of(offsets.last()?)) {
            starts[last + 1] = true;
        }
        let bounds: Vec<usize> = (0..starts.len()).filter(|&line| starts[line]).collect();
        let block = |pair: &[usize]| Block { start: pair[0], end: pair[1], successors: Vec::new() };
        let mut blocks: Vec<Block> = bounds.windows(2).map(block).collect();
        let block_of = |line: usize| bounds.partition_point(|&start| start <= line) - 1;
        let mut seen = std::collections::BTreeSet::new();
        for (from, to) in edges.into_iter().filter(|&edge| starts[edge.0 + 1] && seen.insert(edge)) {
            blocks[block_of(from)].successors.push(block_of(to));
        }
        let lines =
            lines.into_iter().map(|line| Line { offset: line.offset, words: line.words, text: line.text });
        Listing { shader, lines: lines.collect(), blocks }
    }
}
