use super::*;

const EIGHT: Rasteriser = Rasteriser {
    size: [8, 8],
    scale: [4.0, 4.0, 1.0],
    offset: [4.0, 4.0, 0.0],
    front_is_clockwise: false,
    culls: [false; 2],
    near: Some(0.0),
    clips_far: true,
};

/// A corner at window coordinates.
fn at(x: f32, y: f32) -> Corner {
    Corner { position: [x / 4.0 - 1.0, y / 4.0 - 1.0, 0.5, 1.0], ..Corner::default() }
}

fn pixels(rasteriser: &Rasteriser, corners: [Corner; 3]) -> Vec<[u32; 2]> {
    let Some(triangle) = rasteriser.set_up(corners) else { return Vec::new() };
    let covered = |quad: Quad| {
        (0..4).filter(move |index| quad.covered >> index & 1 != 0).map(move |index| quad.pixel(index))
    };
    let mut pixels: Vec<_> = rasteriser.quads(&triangle).flat_map(covered).collect();
    pixels.sort_unstable();
    pixels
}

#[test]
fn top_and_left_edges_own_the_centres_on_them() {
    assert_eq!(pixels(&EIGHT, [at(0.5, 0.5), at(2.5, 0.5), at(0.5, 2.5)]), [[0, 0], [0, 1], [1, 0]]);
}

#[test]
fn a_fan_over_the_window_covers_each_pixel_once() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let centre = at(f32::from(rng.u8(1..16)) / 2.0, f32::from(rng.u8(1..16)) / 2.0);
        let rim = [at(-3.5, -3.5), at(11.5, -3.5), at(11.5, 11.5), at(-3.5, 11.5)];
        let mut all: Vec<_> =
            (0..4).flat_map(|side| pixels(&EIGHT, [centre, rim[side], rim[(side + 1) % 4]])).collect();
        assert_eq!(all.len(), 64);
        all.sort_unstable();
        all.dedup();
        assert_eq!(all.len(), 64);
    }
}

#[test]
fn faces_and_cull_distances_drop_triangles() {
    let clockwise = [at(0.0, 0.0), at(8.0, 0.0), at(0.0, 8.0)];
    assert!(!EIGHT.set_up(clockwise).unwrap().is_front);
    assert!(Rasteriser { culls: [true, false], ..EIGHT }.set_up(clockwise).is_none());
    assert!(Rasteriser { culls: [false, true], ..EIGHT }.set_up(clockwise).is_some());
    assert!(EIGHT.set_up(clockwise.map(|corner| Corner { cull_distances: [-1.0; 8], ..corner })).is_none());
}

#[test]
fn a_clip_distance_cuts_where_it_crosses_zero() {
    let with = |corner: Corner, distance: f32| Corner { clip_distances: [distance; 8], ..corner };
    let kept = pixels(&EIGHT, [with(at(0.0, 0.0), 1.0), with(at(16.0, 0.0), -3.0), with(at(0.0, 16.0), 1.0)]);
    assert_eq!((kept.len(), kept.last()), (32, Some(&[3, 7])));
}

#[test]
fn weights_are_perspective_correct_even_with_a_corner_behind_the_eye() {
    let corner = |position| Corner { position, ..Corner::default() };
    let corners =
        [corner([-2.0, 1.0, 1.0, 2.0]), corner([2.0, 1.0, 1.0, 2.0]), corner([0.0, 1.0, -2.0, -1.0])];
    let triangle = EIGHT.set_up(corners).unwrap();
    assert!(pixels(&EIGHT, corners).contains(&[4, 6]));
    let Sample { perspective: [i, j], w, .. } = triangle.sample([4, 6]);
    let mixed = |axis: usize| {
        [1.0 - i - j, i, j]
            .iter()
            .zip(corners)
            .map(|(weight, corner)| weight * corner.position[axis])
            .sum::<f32>()
    };
    for (found, expected) in [(mixed(3), w), (mixed(0) / w * 4.0 + 4.0, 4.5), (mixed(1) / w * 4.0 + 4.0, 6.5)]
    {
        assert!((found - expected).abs() < 1e-5, "{found} {expected}");
    }
}
