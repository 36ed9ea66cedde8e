//! Damaged containers give shaders or diagnostics, and never a panic.

#[path = "../../common/seeds.rs"]
mod seeds;

use shaderlift::{Input, Options};

use super::agc::{Header, blob, metadata};
use super::objects::{compute_with_fields, unlinked_kernels, with_registers};
use super::{Captured, fixture};

const TRIES: usize = 120;

#[test]
fn no_damage_to_a_container_panics() {
    let (draw, kernel) = (fixture("rdna2", "triangle.aco-w32"), fixture("rdna2", "add-integers.aco-w32"));
    let pixel = Captured::all(&draw)[1];
    let files = [
        Header::of(1, pixel).file(pixel.code, &metadata()),
        with_registers("gfx1010", &draw),
        compute_with_fields(&kernel),
        unlinked_kernels("table"),
    ];
    let code = blob(pixel.code);
    seeds::offer(&[("a.header", &Header::of(1, pixel).bytes(code.len())), ("a.code", &code)]);
    let mut random = fastrand::Rng::with_seed(5);
    for file in files {
        seeds::offer(&[("file", &file)]);
        let (mut translated, mut refused) = (0, 0);
        for _ in 0..TRIES {
            let mut bytes = file.clone();
            for _ in 0..random.usize(1..4) {
                let (place, width) = (random.usize(..bytes.len() - 8), [1, 1, 4, 8][random.usize(..4)]);
                let value =
                    [0, u64::MAX, i64::MAX as u64, random.u64(..256), random.u64(..)][random.usize(..5)];
                bytes[place / width * width..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
            }
            bytes.truncate(if random.u8(..16) == 0 { random.usize(1..bytes.len()) } else { bytes.len() });
            let opened = shaderlift::open(Input::new(&bytes));
            refused += opened.damaged.len() + opened.skipped.len();
            for entry in opened.entries {
                match shaderlift::translate(Input::new(&entry.bytes), &Options::default()) {
                    Ok(_) => translated += 1,
                    Err(error) => {
                        assert!(error.diagnostics.iter().all(|fault| fault.code != "internal"), "{error}")
                    }
                }
            }
        }
        assert!(translated > 0 && refused > 0, "{translated} were translated, and {refused} refused");
    }
}
