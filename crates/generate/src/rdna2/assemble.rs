//! Assembles the little of LLVM's syntax that the generator writes. Starting llvm-mc would take longer than
//! all the rest of a program's check.

use std::collections::HashMap;
use std::sync::LazyLock;

use shaderlift_amd::isa::{Chip, Encoding, Flags, Info, Opcode, Type};

pub const FIRST_VGPR: u32 = 256;
pub const LITERAL: u32 = 255;
const EXEC: u32 = 126;

static OPCODES: LazyLock<HashMap<&str, &Info>> =
    LazyLock::new(|| Opcode::ALL.iter().map(|opcode| (opcode.name(), opcode.info())).collect());

pub fn assemble<'a>(statements: impl Iterator<Item = &'a str>, chip: Chip) -> Result<Vec<u32>, String> {
    let (mut words, mut labels, mut branches) = (Vec::new(), HashMap::new(), Vec::new());
    for statement in statements {
        let (name, rest) = statement.split_once(' ').unwrap_or((statement, ""));
        let mut tokens: Vec<&str> = rest.split([',', ' ']).filter(|token| !token.is_empty()).collect();
        let encoded = if let Some(label) = statement.strip_suffix(':') {
            labels.insert(label, words.len());
            Some(Vec::new())
        } else if name == ".long" {
            tokens.into_iter().map(number).collect()
        } else {
            OPCODES.get(name).and_then(|info| {
                if info.has(Flags::BRANCH) {
                    branches.push((words.len(), tokens.pop()?));
                }
                encode(info, info.number(chip)?.into(), &tokens)
            })
        };
        words.extend(encoded.ok_or_else(|| format!("`{statement}` has no encoding"))?);
    }
    for (index, label) in branches {
        let target = labels.get(label).ok_or_else(|| format!("there is no label `{label}`"))?;
        words[index] |= target.wrapping_sub(index + 1) as u32 & 0xffff;
    }
    Ok(words)
}

fn number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse::<i64>().ok().map(|value| value as u32),
    }
}

/// An operand's code. One that must be a literal is left in `literal`.
pub fn operand(text: &str, literal: &mut Option<u32>) -> Option<u32> {
    const FLOATS: [&str; 8] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"];
    let first = |range: &str| range.trim_start_matches('[').split(':').next()?.parse::<u32>().ok();
    Some(match text {
        "vcc" | "vcc_lo" => 106,
        "vcc_hi" => 107,
        "m0" => 124,
        "null" => 125,
        "exec" | "exec_lo" => EXEC,
        "exec_hi" => EXEC + 1,
        "vccz" => 251,
        "execz" => 252,
        "scc" => 253,
        "off" => FIRST_VGPR,
        _ if text.starts_with('s') => first(&text[1..])?,
        _ if text.starts_with('v') => FIRST_VGPR + first(&text[1..])?,
        _ if text.contains('.') => 240 + FLOATS.iter().position(|&float| float == text)? as u32,
        _ => match number(text)? as i32 {
            value @ 0..=64 => 128 + value as u32,
            value @ -16..0 => 192 + value.unsigned_abs(),
            value if *literal.get_or_insert(value as u32) == value as u32 => LITERAL,
            _ => return None,
        },
    })
}

/// A vector operation is in VOP3, if it has that form.
fn encode(info: &Info, opcode: u32, tokens: &[&str]) -> Option<Vec<u32>> {
    let (mut literal, mut rest) = (None, tokens.iter());
    let mut take = |is_present: bool| if is_present { operand(rest.next()?, &mut literal) } else { Some(0) };
    let flag = |name: &str| u32::from(tokens.contains(&name));
    let offset = tokens.iter().find_map(|token| token.strip_prefix("offset:")).map_or(Some(0), number)?;
    let mut words = match info.encoding {
        Encoding::Smem => {
            let [data, base, soffset] = [take(true)?, take(true)?, take(true)?];
            vec![0x3d << 26 | opcode << 18 | data << 6 | (base / 2), soffset << 25 | offset]
        }
        Encoding::Mubuf => {
            let [data, address, resource, soffset] = [take(true)?, take(true)?, take(true)?, take(true)?];
            vec![
                0x38 << 26 | opcode << 18 | flag("glc") << 14 | flag("offen") << 12 | offset,
                address & 255 | (data & 255) << 8 | (resource / 4) << 16 | soffset << 24,
            ]
        }
        encoding => {
            let dst = take(info.dst != Type::None)? & 255;
            let sdst = take(info.has(Flags::SDST) && !info.has(Flags::CMPX))?;
            let [x, y, z] = info.src.map(|ty| take(ty != Type::None));
            let [x, y, z] = [x?, y?, z?];
            match encoding {
                Encoding::Sop1 | Encoding::Sop2 | Encoding::Sopc | Encoding::Sopk | Encoding::Sopp => {
                    vec![scalar_word(encoding, opcode, dst, x | y << 8)]
                }
                Encoding::Ds => {
                    vec![
                        0x36 << 26 | opcode << 18 | offset,
                        x & 255 | (y & 255) << 8 | (z & 255) << 16 | dst << 24,
                    ]
                }
                Encoding::Vop1 if info.has(Flags::NO_VOP3) => vec![short_word(encoding, opcode, dst, x, 0)],
                _ => vop3_words(info, opcode, dst, sdst, [x, y, z]).into(),
            }
        }
    };
    words.extend(literal);
    Some(words)
}

/// `low` has both sources, or the immediate.
pub fn scalar_word(encoding: Encoding, opcode: u32, dst: u32, low: u32) -> u32 {
    match encoding {
        Encoding::Sop2 => 2 << 30 | opcode << 23 | dst << 16 | low,
        Encoding::Sopk => 0xb << 28 | opcode << 23 | dst << 16 | low,
        Encoding::Sop1 => 0x17d << 23 | dst << 16 | opcode << 8 | low & 255,
        Encoding::Sopc => 0x17e << 23 | opcode << 16 | low,
        _ => 0x17f << 23 | opcode << 16 | low,
    }
}

/// VOP1, VOP2 or VOPC.
pub fn short_word(encoding: Encoding, opcode: u32, dst: u32, x: u32, y: u32) -> u32 {
    match encoding {
        Encoding::Vop1 => 0x3f << 25 | (dst & 255) << 17 | opcode << 9 | x,
        Encoding::Vop2 => opcode << 25 | (dst & 255) << 17 | (y & 255) << 9 | x,
        _ => 0x3e << 25 | opcode << 17 | (y & 255) << 9 | x,
    }
}

/// VOP3 or VOP3P, without modifiers.
pub fn vop3_words(info: &Info, opcode: u32, dst: u32, sdst: u32, [x, y, z]: [u32; 3]) -> [u32; 2] {
    let prefix = if info.encoding == Encoding::Vop3p { 0x33 } else { 0x35 };
    let results = match info.encoding {
        Encoding::Vopc if info.has(Flags::CMPX) => EXEC,
        Encoding::Vopc => sdst,
        _ if info.has(Flags::SDST) => sdst << 8 | dst & 255,
        _ => dst & 255,
    };
    let opcode = opcode + u32::from(info.encoding.vop3_base().unwrap_or(0));
    [prefix << 26 | opcode << 16 | results, x | y << 9 | z << 18]
}
