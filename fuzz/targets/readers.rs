//! Every reader: containers, archives, caches, captures, entries, text, SPIR-V, sidecars and reports.

#![no_main]

use std::ops::ControlFlow;

use shaderlift::triage::{self, Report};
use shaderlift::{Entry, Input, Item, Options, Sidecar};
use shaderlift_fuzz::{Bundle, check_refusal, is_thorough, target, translate};

/// Entries after these are listed, but not looked into.
const CHECKED_ENTRIES: usize = 4;

target!(check);

fn check(data: &[u8]) {
    let bundle = Bundle::new(data);
    let mut entries = 0;
    shaderlift::open_each(bundle.input(0), |item| {
        if let Item::Entry(entry) = item {
            assert!(entry.path.split(['/', '\\']).all(|step| step != "..") && !entry.path.starts_with('/'));
            entries += 1;
            if entries <= CHECKED_ENTRIES {
                check_entry(&entry);
            }
        }
        ControlFlow::Continue(())
    });
    if let Ok(sidecar) = Sidecar::parse(bundle.bytes(0)) {
        Sidecar::parse(sidecar.to_json().as_bytes()).expect("a sidecar opens again");
    }
    if let Ok(report) = Report::parse(bundle.bytes(0)) {
        drop((report.to_string(), triage::compare(&report, &report).to_string()));
    }
}

fn check_entry(entry: &Entry) {
    let (input, mut options) = (Input::new(&entry.bytes), Options::default());
    if shaderlift_input::is_spirv(&entry.bytes) {
        options.reflection = true;
        drop(shaderlift::disassemble(input, &options).inspect_err(check_refusal));
        drop(shaderlift::translate(input, &options).inspect_err(check_refusal));
    } else if is_thorough() {
        translate(input, &options);
    } else {
        drop(shaderlift_input::read(&entry.bytes, None, None));
    }
}
