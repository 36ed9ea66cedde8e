//! Archives: nested, with files that belong together, and with files that are no shaders.

use std::ops::ControlFlow;

use shaderlift::{Input, Item, Opened, Options};

use super::write::{dksh, ryujinx, sarc, yaz0, zip, zstd};
use super::{Packed, Program, capture, entry_names, stored, translate};

fn open_zip(files: &[(&str, &[u8])]) -> Opened {
    shaderlift::open(Input::new(&zip(files)))
}

#[test]
fn wrappers_nest_in_any_order() {
    let shader = dksh(&Program::named("add-integers.uam"));
    let packed = sarc(&[
        ("a/b.dksh.zs", &zstd(&shader)),
        ("", &shader),
        ("c.szs", &yaz0(&zip(&[("d.dksh", &shader)]))),
    ]);
    let opened = open_zip(&[("game.sarc.zs", &zstd(&packed))]);
    assert_eq!(
        entry_names(&opened),
        ["game.sarc.zs/a/b.dksh.zs", "game.sarc.zs/00000000", "game.sarc.zs/c.szs/d.dksh"]
    );
    let alone = shaderlift::open(Input::new(&shader)).entries.remove(0);
    assert!(opened.entries.iter().all(|entry| entry.bytes == alone.bytes));
    let two_frames = [zstd(&shader[..100]), zstd(&shader[100..])].concat();
    assert_eq!(translate(Input::new(&two_frames)).modules, translate(Input::new(&shader)).modules);
}

#[test]
fn a_capture_in_a_zip_is_one_entry_that_runs() {
    let fixture = capture("array-scratch.uam");
    let names: Vec<String> = fixture.files.keys().map(|name| format!("bug/{name}")).collect();
    let mut files: Vec<_> =
        names.iter().zip(fixture.files.values()).map(|(name, bytes)| (&**name, &**bytes)).collect();
    files.push(("bug/expected/copy.bin", &fixture.files["compute.bin"]));
    let opened = open_zip(&files);
    assert_eq!(entry_names(&opened), ["bug/capture.json"]);
    assert!(opened.skipped.iter().all(|part| part.part_of.as_ref().unwrap().ends_with("capture.json")));
    let run = shaderlift::prepare(Input::new(&opened.entries[0].bytes), &Options::default()).unwrap();
    fixture.check_outputs(&run, &crate::fixture::GPU.run(&run.job).unwrap()).unwrap();
}

#[test]
fn each_shader_of_a_zip_is_listed_once_and_the_rest_is_told_apart() {
    let programs = Program::named("triangle.uam");
    let cache = ryujinx(&[&programs], 1);
    let names: Vec<String> = cache.files.keys().map(|name| format!("cache/{name}")).collect();
    let mut files: Vec<_> =
        names.iter().zip(cache.files.values()).map(|(name, bytes)| (&**name, &**bytes)).collect();
    let (fragment, whole) = (&programs[1].code, dksh(&programs));
    files.extend([
        ("README.md", &b"Shaders of a game.\n"[..]),
        ("Dumps01/Code/Shader0001.bin", &fragment[0x50..]),
        ("Dumps01/Full/Shader0001.bin", fragment),
        ("Dumps01/Full/Shader0001.bin.shaderlift.json", b"{}"),
        ("__MACOSX/._README.md", &[0, 5, 0x16, 7]),
        ("save.dat", &[1, 0, 0, 0, 0x99, 0, 3, 4]),
        ("0001_new_shader_ps_00000000deadbeef.spv", b"\x03\x02\x23\x07\0\0\x01\0"),
        ("cut.dksh", &whole[..300]),
    ]);
    let opened = open_zip(&files);
    assert_eq!(
        entry_names(&opened),
        ["cache/guest.toc/0000-vertex", "cache/guest.toc/0000-fragment", "Dumps01/Full/Shader0001.bin"]
    );
    assert_eq!(
        Vec::from_iter(opened.entries.iter().map(|entry| entry.sidecar.is_some())),
        [false, false, true]
    );
    assert_eq!(Vec::from_iter(opened.damaged.iter().map(|damage| &*damage.name)), ["cut.dksh"]);
    let foreign =
        opened.skipped.iter().filter(|skipped| skipped.part_of.is_none()).map(|skipped| &*skipped.name);
    assert_eq!(Vec::from_iter(foreign), ["README.md", "save.dat", "0001_new_shader_ps_00000000deadbeef.spv"]);
    assert_eq!(opened.skipped.len(), 3 + 4);
}

#[test]
fn the_caller_can_stop_after_any_entry() {
    let shader = dksh(&Program::named("triangle.uam"));
    let mut seen = Vec::new();
    shaderlift::open_each(Input::new(&zip(&[("a", &shader), ("b", &shader)])), |item| {
        seen.push(item);
        ControlFlow::Break(())
    });
    assert!(matches!(&seen[..], [Item::Entry(entry)] if entry.name == "a/0000-vertex"));
}

/// The stored entry never changes, as users keep entries.
#[test]
fn an_entry_of_version_1_is_read_and_a_newer_one_is_refused() {
    let entry = stored("version-1.entry");
    let translation = entry.translate();
    assert_eq!(translation.modules[0].workgroup_size, Some([4, 2, 3]));
    assert!(super::binding_names(&translation).contains(&"scene"));
    assert!(translation.modules[0].code.to_bytes().as_chunks().0.contains(&0x0bad_cafe_u32.to_le_bytes()));
    let mut newer = entry.bytes().to_vec();
    newer[8] = 2;
    assert!(Packed::new("newer", newer).error().contains("entry has version 2"));
}
