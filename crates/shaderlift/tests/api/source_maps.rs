//! Source maps: complete, true of constants that move, and harmless to the code.

use std::collections::BTreeMap;

use serde_json::json;
use shaderlift::{Fate, Format, Isa, Line, Listing, Module, Options};

use crate::fixture::{Fixture, check_each, with};
use crate::languages::{includes, sample, translated};

fn mapped(to: Format, readable: bool) -> Options {
    with(|options| (options.to, options.readable, options.source_map) = (to, readable, true))
}

fn every_language() -> [Options; 8] {
    use Format::*;
    let plain = [Spvasm, Wgsl, Glsl, Hlsl, Msl, Glasm].map(|to| mapped(to, false));
    [&plain[..], &[mapped(Wgsl, true), mapped(Glsl, true)]].concat().try_into().unwrap()
}

fn listings(fixture: &Fixture) -> Vec<Listing> {
    shaderlift::disassemble(fixture.input(), &Options::default()).unwrap()
}

fn lines_of(module: &Module) -> Vec<&str> {
    module.code.text().unwrap().lines().collect()
}

fn check_complete(module: &Module, listing: &Listing) -> Result<(), String> {
    let (map, lines) = (module.source_map.as_ref().ok_or("there is no map")?, lines_of(module));
    if !map.instructions.iter().map(|mapping| mapping.offset).eq(listing.lines.iter().map(|line| line.offset))
    {
        return Err("the map is not of the listing".into());
    }
    let (ir_lines, is_code) =
        (map.ir.lines().count() as u32, |&line: &u32| lines[line as usize - 1].trim().len() > 1);
    let fault = map.instructions.iter().find(|mapping| {
        let is_removed = mapping.fate == Fate::Removed;
        [mapping.lines.is_empty(), mapping.ir_lines.is_empty(), mapping.reason.is_some()] != [is_removed; 3]
            || !mapping.lines.iter().all(is_code)
            || mapping.ir_lines.iter().any(|&line| line > ir_lines)
    });
    fault.map_or(Ok(()), |mapping| Err(format!("{mapping:?}")))
}

#[test]
fn every_instruction_has_a_line_or_is_removed_and_the_code_is_unchanged() {
    check_each(&sample(), |fixture| {
        let listings = listings(fixture);
        for mut options in every_language() {
            // GLASM is for Maxwell, and refuses some of what RDNA does.
            if options.to == Format::Glasm && listings[0].shader.isa != Isa::Maxwell {
                continue;
            }
            let Some(translation) = translated(fixture, &options)? else { continue };
            options.source_map = false;
            for (module, plain) in
                translation.modules.iter().zip(translated(fixture, &options)?.unwrap().modules)
            {
                if module.code != plain.code || plain.source_map.is_some() {
                    return Err(format!("asking for a map changes the {} of {}", options.to, module.name));
                }
                let checked =
                    module.shader.map_or(Ok(()), |shader| check_complete(module, &listings[shader]));
                checked.map_err(|fault| format!("{} as {}: {fault}", module.name, options.to))?;
            }
        }
        Ok(())
    });
}

/// The words of an instruction that has a float of 32 bits in it, with that float a little off.
fn with_other_constant(isa: Isa, line: &Line) -> Option<[u32; 2]> {
    let is_plain_float = |bits: u32| (1e-4..1e5).contains(&f32::from_bits(bits).abs());
    match (isa, &line.words[..]) {
        (Isa::Rdna2, &[first, literal]) if line.text.contains(&format!("{literal:#x}")) => {
            is_plain_float(literal).then_some([first, literal ^ 0x1000])
        }
        (Isa::Maxwell, &[low, high]) if line.text.contains("32I") => {
            is_plain_float(low >> 20 | high << 12).then_some([low, high ^ 1])
        }
        _ => None,
    }
}

/// The capture with one instruction replaced, if its bytes are in only one place.
fn patched(fixture: &Fixture, old: &[u32], new: [u32; 2]) -> Option<Fixture> {
    let [old, new] =
        [old, &new].map(|words| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>());
    let mut copy = fixture.clone();
    let mut places = copy.files.values_mut().flat_map(|file| {
        let starts: Vec<usize> =
            (0..file.len()).step_by(4).filter(|&at| file[at..].starts_with(&old)).collect();
        starts.iter().for_each(|&at| file[at..at + new.len()].copy_from_slice(&new));
        starts
    });
    (places.by_ref().count() == 1).then_some(copy)
}

/// Changes constants one at a time. Gives how many were found on a line of their instruction, by its fate.
fn find_changed_constants(
    fixture: &Fixture,
    options: &Options,
    most: usize,
) -> Result<BTreeMap<&'static str, usize>, String> {
    let (mut found, listings) = (BTreeMap::new(), listings(fixture));
    let Some(before) = translated(fixture, options)? else { return Ok(found) };
    let (index, module) =
        before.modules.iter().enumerate().rfind(|(_, module)| module.shader.is_some()).unwrap();
    let (listing, old) = (&listings[module.shader.unwrap()], lines_of(module));
    // Moves come first: they are what folding loses.
    let mut lines: Vec<&Line> = listing.lines.iter().collect();
    lines.sort_by_key(|line| !line.text.to_lowercase().contains("mov"));
    let patch = |line: &Line| patched(fixture, &line.words, with_other_constant(listing.shader.isa, line)?);
    for (line, changed) in lines.into_iter().filter_map(|line| Some((line, patch(line)?))).take(most) {
        let after = translated(&changed, options)?.unwrap();
        let new = lines_of(&after.modules[index]);
        let mapping = module.source_map.as_ref().unwrap().at_offset(line.offset).unwrap();
        // A constant that was shared with another instruction changes more than a number.
        if new.len() != old.len() || new == old {
            continue;
        }
        if mapping.lines.iter().all(|&line| new[line as usize - 1] == old[line as usize - 1]) {
            let changes: Vec<_> =
                (1..).zip(&old).zip(&new).filter(|((_, old), new)| old != new).take(3).collect();
            return Err(format!(
                "`{}` in {} has {mapping:?}, but changes {changes:?}",
                line.text, options.to
            ));
        }
        *found.entry(mapping.fate.name()).or_default() += 1;
    }
    Ok(found)
}

#[test]
fn a_changed_constant_is_found_on_the_mapped_line() {
    for (isa, name) in [(Isa::Rdna2, "gallery-aurora.aco-w32"), (Isa::Maxwell, "gallery-clouds.uam")] {
        for options in [mapped(Format::Wgsl, false), mapped(Format::Glsl, true), mapped(Format::Glasm, false)]
        {
            let found = find_changed_constants(&Fixture::load_of(isa, name), &options, 5).unwrap();
            assert!(found.contains_key("folded"), "{name} as {}: {found:?}", options.to);
        }
    }
}

#[test]
fn changed_constants_are_found_in_every_sampled_capture() {
    for options in [mapped(Format::Wgsl, false), mapped(Format::Wgsl, true)] {
        let small: Vec<_> =
            sample().into_iter().filter(|fixture| !fixture.name.starts_with("bench-")).collect();
        check_each(&small, |fixture| find_changed_constants(fixture, &options, 4).map(drop));
    }
}

#[test]
fn comments_put_each_instruction_above_its_first_line() {
    let fixture = Fixture::load("branch-simple.llvm-w64");
    let listing = &listings(&fixture)[0];
    for mut options in every_language() {
        let plain = translated(&fixture, &options).unwrap().unwrap().modules.remove(0);
        options.comments = true;
        let commented = translated(&fixture, &options).unwrap().unwrap().modules.remove(0);
        let (old, new) = (lines_of(&plain), lines_of(&commented));
        let [before, after] =
            [&plain, &commented].map(|module| &module.source_map.as_ref().unwrap().instructions);
        for ((line, before), after) in listing.lines.iter().zip(before).zip(after) {
            assert!(
                before
                    .lines
                    .iter()
                    .map(|&at| old[at as usize - 1])
                    .eq(after.lines.iter().map(|&at| new[at as usize - 1]))
            );
            let Some(&first) = after.lines.first() else { continue };
            let above = new[..first as usize - 1].iter().rev().map(|text| text.trim());
            let mut comments = above.take_while(|text| text.starts_with(options.to.comment_opening()));
            assert!(comments.any(|text| text.ends_with(&format!("{:#06x}  {}", line.offset, line.text))));
        }
    }
}

#[test]
fn debug_lines_are_valid_and_name_the_instruction() {
    for fixture in
        [Fixture::load("flow-nested-loops.llvm-w32"), Fixture::load_of(Isa::Maxwell, "fragment-discard.uam")]
    {
        let mut options = with(|options| (options.debug_lines, options.source_map) = (true, true));
        let binary = fixture.run(&options).unwrap().modules.pop().unwrap();
        options.to = Format::Spvasm;
        let module = translated(&fixture, &options).unwrap().unwrap().modules.pop().unwrap();
        crate::languages::check_text(&binary.code.to_bytes(), module.code.text().unwrap()).unwrap();
        let (lines, listing) = (lines_of(&module), listings(&fixture).pop().unwrap());
        let source = lines.iter().position(|line| line.contains("OpSource")).unwrap();
        let maps = [&module, &binary].map(|module| &module.source_map.as_ref().unwrap().instructions);
        for (index, (text, words)) in maps[0].iter().zip(maps[1]).enumerate() {
            assert!(lines[source + index].ends_with(&listing.lines[index].text));
            assert_eq!(text.words, words.words);
            let Some(&first) = text.lines.first().filter(|_| text.fate == Fate::Kept) else { continue };
            let latest = lines[..first as usize].iter().rfind(|line| line.contains("OpLine")).unwrap();
            assert!(
                latest.ends_with(&format!(" {} 0", index + 1)) || lines[first as usize - 1].contains("Merge"),
                "{latest}"
            );
        }
    }
}

#[test]
fn a_map_keeps_its_first_version_and_leads_back() {
    let fixture = Fixture::load("add-integers.aco-w32");
    let module = translated(&fixture, &mapped(Format::Spvasm, false)).unwrap().unwrap().modules.remove(0);
    let (map, listing) = (module.source_map.as_ref().unwrap(), &listings(&fixture)[0]);
    let find = |name: &str| {
        map.at_offset(listing.lines.iter().find(|line| line.text.starts_with(name)).unwrap().offset).unwrap()
    };
    let (store, wait) = (find("buffer_store"), find("s_waitcnt"));
    let line =
        *store.lines.iter().find(|&&line| lines_of(&module)[line as usize - 1].contains("OpStore")).unwrap();
    assert!(map.at_line(line).any(|mapping| mapping == store));
    assert!(map.at_word(store.words[0]).any(|mapping| mapping == store));
    assert!(
        store.ir_lines.iter().any(|&line| map.ir.lines().nth(line as usize - 1).unwrap().contains("store"))
    );
    assert!(map.at_ir_line(store.ir_lines[0]).any(|mapping| mapping == store));
    assert_eq!(find("s_load").fate, Fate::Folded);
    let frozen = json!({ "offset": wait.offset, "fate": "removed", "irLines": [], "lines": [], "words": [] });
    assert!(includes(&json!(wait), &frozen) && includes(&json!(map), &json!({ "version": 1, "ir": map.ir })));
}

#[test]
fn blocks_cover_the_listing_and_follow_its_branches() {
    check_each(&Fixture::of_every_isa(), |fixture| {
        for Listing { lines, blocks, .. } in listings(fixture) {
            assert!(blocks.iter().flat_map(|block| block.start..block.end).eq(0..lines.len()));
            for block in &blocks {
                let last = &lines[block.end - 1];
                let Some(distance) = last.text.starts_with("s_cbranch").then(|| last.words[0] as i16) else {
                    continue;
                };
                let taken = lines[blocks[block.successors[0]].start].offset;
                assert_eq!(
                    Some(taken),
                    (last.offset + 4).checked_add_signed(4 * i32::from(distance)),
                    "{}",
                    last.text
                );
            }
        }
        Ok(())
    });
}

#[test]
fn every_opcode_is_explained() {
    let amd = shaderlift_amd::isa::Opcode::ALL.iter().map(|opcode| (Isa::Rdna2, opcode.name()));
    let maxwell = shaderlift_maxwell::isa::Opcode::ALL.iter().map(|opcode| (Isa::Maxwell, opcode.name()));
    let unexplained: Vec<_> =
        amd.chain(maxwell).filter(|&(isa, name)| shaderlift::explain(name, Some(isa)).is_none()).collect();
    assert_eq!(unexplained, []);
    for Listing { shader, lines, .. } in sample().iter().flat_map(listings) {
        for line in lines {
            assert!(shaderlift::explain(&line.text, Some(shader.isa)).is_some(), "{}", line.text);
        }
    }
    let explained = |text| shaderlift::explain(text, None).unwrap();
    assert_eq!(
        explained("v_cvt_f32_u32_e32 v0, v1").summary,
        "Converts (32-bit float from 32-bit unsigned)."
    );
    assert_eq!(explained("@!P0 FMUL32I.FTZ R0, R1, 2").details[0].label, "FTZ");
}
