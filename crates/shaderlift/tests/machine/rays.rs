//! `image_bvh_intersect_ray` on a small scene whose answers are plain geometry.

use half::f16;

use crate::harness::{Kernel, Runner};

const SCENE: u64 = 0x93_0000_0100;
const NONE: u32 = u32::MAX;
/// Node pointers: the index of a 64-byte block, and the node's kind.
const BOX32: u32 = 5;
const BOX16: u32 = 2 << 3 | 4;
const FAN: u32 = 3 << 3;
const SORTED: u32 = 1 << 31;
const BARYCENTRICS: u32 = 1 << 24;
/// Triangle 1 is stored rotated. The others have their coordinates at corners 1 and 2.
const ID: u32 = 0x0909_0209;

fn pack_halves(values: &[f32]) -> Vec<u32> {
    let half = |value: f32| u32::from(f16::from_f32(value).to_bits());
    values.chunks(2).map(|pair| half(pair[0]) | half(pair[1]) << 16).collect()
}

fn scene() -> Vec<u32> {
    let children = [10, 11, 12, 13];
    let boxes = [
        [0.0, 0.0, 8.0, 4.0, 4.0, 9.0],
        [0.0, 0.0, 2.0, 2.0, 2.0, 3.0],
        [f32::NAN; 6],
        [0.0, 0.0, 5.0, 4.0, 4.0, 6.0],
    ];
    // Four triangles around vertex 2, in the plane z = 4.
    let vertices =
        [[-4.0, 0.0, 4.0], [0.0, -4.0, 4.0], [0.0, 0.0, 4.0], [4.0, 0.0, 4.0], [0.0, 4.0, 4.0_f32]];
    let bits = |values: &[f32]| values.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
    let (long, short) = (bits(boxes.as_flattened()), pack_halves(boxes.as_flattened()));
    [&children[..], &long, &[0; 4], &children, &short, &bits(vertices.as_flattened()), &[ID]].concat()
}

/// A node, and a ray along z: its origin, its direction's z and its extent.
type Query = (u32, [f32; 3], f32, f32);

/// Checks the narrow form, and the wide one with `a16`, on each runner.
/// `flags` go into words 1 and 3 of the descriptor.
fn intersect(queries: &[Query], flags: [u32; 2], check: impl Fn(usize, [u32; 4])) {
    for (is_wide, has_halves) in [(false, false), (true, true)] {
        // The wide form reaches the scene from a base of zero.
        let (base, first_node) = if is_wide { (0, SCENE >> 3) } else { (SCENE >> 8, 0) };
        let last = (first_node >> 3) + 3;
        let descriptor = vec![base as u32, flags[0], last as u32, (last >> 32) as u32 | flags[1] | 8 << 28];
        let mut input = Vec::new();
        for (index, &(node, origin, z, extent)) in queries.iter().enumerate() {
            let pointer = first_node + u64::from(node);
            input.extend(&[pointer as u32, (pointer >> 32) as u32][..1 + usize::from(is_wide)]);
            input.extend([extent, origin[0], origin[1], origin[2]].map(f32::to_bits));
            let directions = [0.0, 0.0, z, f32::INFINITY, f32::INFINITY, 1.0 / z];
            input.extend(if has_halves {
                pack_halves(&directions)
            } else {
                directions.map(f32::to_bits).to_vec()
            });
            input.resize(12 * (index + 1), 0);
        }
        let (name, flag) = (if is_wide { "bvh64" } else { "bvh" }, if has_halves { "a16" } else { "" });
        let end = if has_halves { 17 } else { 20 } + u32::from(is_wide);
        let source = format!(
            "v_mul_u32_u24 v1, 48, v0; buffer_load_dwordx4 v[10:13], v1, s[0:3], 0 offen
            buffer_load_dwordx4 v[14:17], v1, s[0:3], 16 offen; buffer_load_dwordx4 v[18:21], v1, s[0:3], 32 offen
            image_{name}_intersect_ray v[10:13], v[10:{end}], s[8:11] {flag}
            v_lshlrev_b32 v1, 4, v0; buffer_store_dwordx4 v[10:13], v1, s[4:7], 0 offen"
        );
        let (threads, output_words, memory) =
            (queries.len() as u32, 4 * queries.len(), vec![(SCENE, scene())]);
        let capture =
            Kernel { input, threads, output_words, user_data: descriptor, memory, ..Kernel::new(source) }
                .capture();
        for runner in Runner::ALL {
            println!("{name} {flag} on {runner:?}");
            let outputs = runner.run(&capture).unwrap_or_else(|error| panic!("{error}"));
            outputs["output"]
                .as_chunks()
                .0
                .iter()
                .enumerate()
                .for_each(|(index, &result)| check(index, result));
        }
    }
}

#[test]
fn box_nodes_give_the_children_that_are_hit() {
    let examples = [
        ([1.0, 1.0, 0.0], 1.0, 100.0, [11, 13, 10, NONE], [10, 11, NONE, 13]),
        ([1.0, 1.0, 20.0], -2.0, 100.0, [10, 13, 11, NONE], [10, 11, NONE, 13]),
        ([3.0, 1.0, 0.0], 1.0, 100.0, [13, 10, NONE, NONE], [10, NONE, NONE, 13]),
        ([1.0, 1.0, 0.0], 1.0, 5.0, [11, 13, NONE, NONE], [NONE, 11, NONE, 13]),
        ([1.0, 1.0, 5.5], 1.0, 100.0, [13, 10, NONE, NONE], [10, NONE, NONE, 13]),
        ([5.0, 1.0, 0.0], 1.0, 100.0, [NONE; 4], [NONE; 4]),
    ];
    let queries =
        [BOX32, BOX16].map(|node| examples.map(|(origin, z, extent, ..)| (node, origin, z, extent))).concat();
    intersect(&queries, [SORTED, 0], |index, got| assert_eq!(got, examples[index % 6].3, "query {index}"));
    intersect(&queries, [0, 0], |index, got| assert_eq!(got, examples[index % 6].4, "query {index}"));
}

#[test]
fn triangle_nodes_give_a_distance_and_coordinates() {
    // The distance, the two coordinates, and whether the ray meets the front.
    let examples = [
        ((FAN, [-1.0, -2.0, 0.0], 1.0, 9.0), Some(([4.0, 0.5, 0.25], false))),
        ((FAN, [-1.0, -2.0, 10.0], -2.0, 9.0), Some(([3.0, 0.5, 0.25], true))),
        ((FAN + 1, [0.5, -1.0, 0.0], 1.0, 9.0), Some(([4.0, 0.625, 0.25], false))),
        ((FAN + 2, [1.0, 2.0, 0.0], 1.0, 9.0), Some(([4.0, 0.25, 0.5], false))),
        ((FAN + 3, [-1.0, 2.0, 0.0], 1.0, 9.0), Some(([4.0, 0.5, 0.25], false))),
        ((FAN, [1.0, -2.0, 0.0], 1.0, 9.0), None),
        ((FAN, [-1.0, -2.0, 5.0], 1.0, 9.0), None),
    ];
    let queries = examples.map(|example| example.0);
    intersect(&queries, [0, BARYCENTRICS], |index, got| {
        let [distance, scale, i, j] = got.map(f32::from_bits);
        match examples[index].1 {
            Some(hit) => {
                assert_eq!(([distance, i, j].map(|part| part / scale), scale > 0.0), hit, "query {index}")
            }
            None => assert_eq!([distance, scale], [f32::INFINITY, 1.0], "query {index}"),
        }
    });
    intersect(&queries, [0, 0], |index, got| assert_eq!(got[2..], [ID, examples[index].1.is_some().into()]));
}

#[test]
fn a_node_past_the_end_or_of_another_kind_has_no_children() {
    let queries = [4 << 3 | 4, 6, 7].map(|node| (node, [1.0, 1.0, 0.0], 1.0, 100.0));
    intersect(&queries, [SORTED, 0], |_, got| assert_eq!(got, [NONE; 4]));
}
