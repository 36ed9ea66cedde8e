//! The `translate` and `disassemble` commands.

use std::path::Path;

use shaderlift::{Format, Line, Module, Options};

use crate::destination::{Destination, with_suffix};
use crate::failure::{for_each, print, report};
use crate::sources::Source;

pub fn translate(sources: &[Source], options: &Options, out: Option<&Path>) -> bool {
    let is_printed = out.is_none() && options.to != Format::Spv;
    let mut destination = Destination::new(out.unwrap_or(Path::new("")), sources);
    for_each(sources, |source| {
        let name = destination.unique_name(source);
        let translation = source.open(|input| shaderlift::translate(input, options))?;
        report(source, &translation.diagnostics);
        let has_several = translation.modules.len() > 1;
        let file = |module: &Module| {
            let suffix = match has_several {
                true => format!(".{}.{}", module.name, options.to),
                false => format!(".{}", options.to),
            };
            (with_suffix(&name, &suffix), module.code.to_bytes())
        };
        let files: Vec<_> = translation.modules.iter().map(file).collect();
        if is_printed {
            let comment = match options.to {
                Format::Spvasm => ";",
                Format::Glasm => "#",
                _ => "//",
            };
            return files.iter().try_for_each(|(name, text)| {
                if has_several || sources.len() > 1 {
                    print(&format!("{comment} {}\n", name.to_string_lossy().escape_debug()))?;
                }
                print(&format!("{}\n", String::from_utf8_lossy(text).trim_end()))
            });
        }
        destination.write(&files)?;
        match out {
            Some(_) => Ok(()),
            None => files.iter().try_for_each(|(name, _)| print(&format!("{}\n", name.display()))),
        }
    })
}

pub fn disassemble(sources: &[Source], options: &Options) -> bool {
    for_each(sources, |source| {
        let listings = source.open(|input| shaderlift::disassemble(input, options))?;
        for listing in &listings {
            if listings.len() > 1 || sources.len() > 1 {
                print(&format!("; {}: {}\n", source.path.display(), listing.shader.stage))?;
            }
            print(&listing.lines.iter().map(format_line).collect::<String>())?;
        }
        Ok(())
    })
}

fn format_line(line: &Line) -> String {
    let words: String = line.words.iter().map(|word| format!(" {word:08x}")).collect();
    format!("{:<63} ; {:04x}:{words}\n", line.text, line.offset)
}
