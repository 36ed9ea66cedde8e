//! Turns a helper function from WGSL into GLSL.
//!
//! It knows only what the helpers use: declarations have types, conditions have parentheses, a
//! `bitcast` is between `f32` and `u32`, and a `select` is on one line and has a scalar condition.

pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub(super) fn word(word: &str) -> &str {
    const WORDS: &str = "f32 float i32 int u32 uint f64 double u64 uint64_t round roundEven \
        vec2f vec2 vec3f vec3 vec4f vec4 vec2i ivec2 vec3i ivec3 vec4i ivec4 \
        vec2u uvec2 vec3u uvec3 vec4u uvec4 vec2b bvec2 vec3b bvec3 vec4b bvec4";
    let mut words = WORDS.split(' ');
    std::iter::from_fn(|| words.next().zip(words.next()))
        .find(|pair| pair.0 == word)
        .map_or(word, |pair| pair.1)
}

pub(super) fn to_glsl(text: &str) -> String {
    text.lines()
        .map(|line| if line.starts_with("//") { line.into() } else { code(line) })
        .collect::<Vec<_>>()
        .join("\n")
}

/// `T x` for `x: T`.
fn declaration(declared: &str) -> String {
    declared.split_once(": ").map_or(declared.into(), |(name, ty)| format!("{ty} {name}"))
}

fn code(line: &str) -> String {
    let mut line = line.replace("loop {", "for (;;) {");
    if let Some((name, rest)) = line.strip_prefix("fn ").and_then(|rest| rest.split_once('('))
        && let Some((parameters, result)) = rest.split_once(')')
    {
        let result = result.strip_prefix(" -> ").map_or("void", |result| result.trim_end_matches([' ', '{']));
        line = format!(
            "{result} {name}({}) {{",
            parameters.split(", ").map(declaration).collect::<Vec<_>>().join(", ")
        );
    }
    if let Some(at) = ["let ", "var "]
        .iter()
        .find_map(|keyword| line.find(keyword).filter(|&at| !line[..at].ends_with(is_in_word)))
        && let Some((declared, value)) = line[at + 4..].split_once(" = ")
    {
        line = format!("{}{} = {value}", &line[..at], declaration(declared));
    }
    for width in ["32", "2", "3", "4"] {
        let [float, uint] = ["f", "u"]
            .map(|letter| if width == "32" { format!("{letter}32") } else { format!("vec{width}{letter}") });
        line = line
            .replace(&format!("bitcast<{float}>"), "uintBitsToFloat")
            .replace(&format!("bitcast<{uint}>"), "floatBitsToUint");
    }
    while let Some(at) =
        line.rmatch_indices("select(").map(|(at, _)| at).find(|&at| !line[..at].ends_with(is_in_word))
    {
        line = conditional(&line[..at], &line[at + "select(".len()..]);
    }
    let pieces = line
        .split_inclusive(|letter| !is_in_word(letter))
        .map(|piece| piece.split_at(piece.trim_end_matches(|letter| !is_in_word(letter)).len()));
    pieces.flat_map(|(name, mark)| [word(name), mark]).collect()
}

/// Joins what is before a `select` and what is after its parenthesis, with `?:` for the call.
fn conditional(before: &str, after: &str) -> String {
    let (mut depth, mut start, mut operands) = (0, 0, Vec::new());
    for (at, letter) in after.char_indices() {
        match (letter, depth) {
            (',' | ')', 0) if operands.len() < 3 => {
                operands.push(after[start..at].trim());
                start = at + 1;
            }
            ('(', _) => depth += 1,
            (')', _) => depth -= 1,
            _ => {}
        }
    }
    let (choice, rest) = (format!("{} ? {} : {}", operands[2], operands[1], operands[0]), &after[start..]);
    let stands_alone =
        [" = ", "return ", "("].iter().any(|mark| before.ends_with(mark)) && rest.starts_with([';', ')']);
    if stands_alone { format!("{before}{choice}{rest}") } else { format!("{before}({choice}){rest}") }
}
