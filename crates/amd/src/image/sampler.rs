//! The S#, which says how an image is sampled.

use shaderlift_job::{self as job, Compare, Filter};

use super::{Reduction, Sampler, Wrap};

pub fn decode_sampler(words: [u32; 4]) -> Sampler {
    use Wrap::*;
    const WRAPS: [Wrap; 8] =
        [Repeat, Mirror, Edge, MirrorOnceEdge, HalfBorder, MirrorOnceHalfBorder, Border, MirrorOnceBorder];
    const FILTERS: [Filter; 2] = [Filter::Nearest, Filter::Linear];
    const OPTIONAL: [Option<Filter>; 4] = [None, Some(FILTERS[0]), Some(FILTERS[1]), Some(FILTERS[1])];
    const BORDERS: [job::Border; 3] =
        [job::Border::TransparentBlack, job::Border::OpaqueBlack, job::Border::OpaqueWhite];
    let field = |word: usize, first: u32, width: u32| (words[word] >> first & ((1 << width) - 1)) as usize;
    let min_level = field(1, 0, 12) as f32 / 256.0;
    let (magnify, minify) = (FILTERS[field(2, 20, 1)], FILTERS[field(2, 22, 1)]);
    Sampler {
        wrap: [0, 3, 6].map(|first| WRAPS[field(0, first, 3)]),
        magnify,
        minify,
        depth_filter: OPTIONAL[field(2, 24, 2)].filter(|&filter| filter != magnify || filter != minify),
        mip_filter: OPTIONAL[field(2, 26, 2)],
        reduction: [Reduction::Blend, Reduction::Min, Reduction::Max, Reduction::Blend][field(0, 29, 2)],
        anisotropy: if field(2, 23, 1) == 1 { 1 << field(0, 9, 3).min(4) } else { 1 },
        min_level,
        max_level: (field(1, 12, 12) as f32 / 256.0).max(min_level),
        bias: ((words[2] << 18) as i32 >> 18) as f32 / 256.0,
        compare: Compare::ALL[field(0, 12, 3)],
        unnormalized: field(0, 15, 1) == 1,
        seamless: field(0, 28, 1) == 0,
        border: BORDERS.get(field(3, 30, 2)).copied(),
    }
}
