//! The `translate` command.

use std::path::Path;

use shaderlift::description::printable;
use shaderlift::{Format, Module};

use crate::destination::{Destination, with_suffix};
use crate::explain::to_json;
use crate::failure::{print, report};
use crate::sources::{Source, Sources};

pub fn translate(sources: &Sources, out: Option<&Path>) -> bool {
    let options = &sources.options;
    let is_printed = out.is_none() && options.to != Format::Spv;
    let mut destination = Destination::new(out.unwrap_or(Path::new("")), sources);
    let translate = |source: &Source| source.open(shaderlift::translate);
    sources.in_parallel(translate, |source, translation| {
        let name = destination.unique_name(source);
        let translation = translation?;
        report(&source.path(), &translation.diagnostics);
        let has_several = translation.modules.len() > 1;
        let file = |module: &Module| {
            let suffix = match has_several {
                true => format!(".{}.{}", module.name, options.to),
                false => format!(".{}", options.to),
            };
            (with_suffix(&name, &suffix), module.code.to_bytes())
        };
        let with_map = |module: &Module| {
            let (name, code) = file(module);
            let map =
                module.source_map.as_ref().map(|map| (with_suffix(&name, ".map.json"), to_json(map).into()));
            [(name, code)].into_iter().chain(map)
        };
        let files: Vec<_> = translation.modules.iter().flat_map(with_map).collect();
        if is_printed {
            let comment = options.to.comment_opening();
            return files.iter().try_for_each(|(name, text)| {
                if has_several || !source.is_alone {
                    print(&format!("{comment} {}\n", name.to_string_lossy().escape_debug()))?;
                }
                print(&format!("{}\n", String::from_utf8_lossy(text).trim_end()))
            });
        }
        destination.write(source, &files)?;
        match out {
            Some(_) => Ok(()),
            None => files
                .iter()
                .try_for_each(|(name, _)| print(&format!("{}\n", printable(&name.to_string_lossy())))),
        }
    })
}
