//! Random control-flow graphs, most of them irreducible.

use std::fmt::Write;

use fastrand::Rng;

use crate::harness::Kernel;

const STEPS: u32 = 24;

#[test]
fn any_graph_takes_the_path_that_its_branches_choose() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let count = random.usize(3..9);
        let targets: Vec<[usize; 2]> = (0..count).map(|_| [(); 2].map(|()| random.usize(1..count))).collect();
        // Each step spends one of these bits on its branch, and folds its block's number into v1.
        let choices = random.u32(..);
        let mut source = format!("v_mov_b32 v1, v0; s_mov_b32 s10, {STEPS}\n");
        for (block, [clear, set]) in targets.iter().enumerate() {
            writeln!(
                source,
                "block{block}: v_mad_u32_u24 v1, v1, 5, {block}; s_sub_u32 s10, s10, 1; s_cbranch_scc1 done
                s_bitcmp1_b32 s8, s10; s_cbranch_scc1 block{set}; s_branch block{clear}"
            )
            .unwrap();
        }
        source += "done:";
        Kernel { user_data: vec![choices], ..Kernel::giving_v1(&source) }.expect(|lane| {
            let (mut block, mut hash) = (0, lane);
            for step in (0..=STEPS).rev() {
                hash = (hash & 0xff_ffff) * 5 + block as u32;
                block = targets[block][(choices >> step.saturating_sub(1) & 1) as usize];
            }
            hash
        });
    }
}
