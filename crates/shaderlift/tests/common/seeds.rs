//! Lends the files that tests write to the fuzzers.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

/// Leaves files that belong together in a folder of their own, if `npm run fuzz` has asked for seeds.
pub fn offer(files: &[(&str, &[u8])]) {
    let Some(root) = std::env::var_os("SHADERLIFT_SEEDS") else { return };
    let mut digest = DefaultHasher::new();
    files.hash(&mut digest);
    let folder = PathBuf::from(root).join(format!("{:016x}", digest.finish()));
    fs::create_dir_all(&folder).unwrap();
    for (name, bytes) in files {
        fs::write(folder.join(name), bytes).unwrap();
    }
}
