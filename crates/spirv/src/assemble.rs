//! Reads SPIR-V's assembly text, as `spirv-dis` writes it.

use crate::tables::{OPCODES, Opcode, OperandKind};
use rspirv::grammar::ExtendedInstruction;
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use shaderlift_ir::{Code, Diagnostic};

use crate::grammar::{self, Expected, Form};
use crate::module::{Id, MAX_BOUND, decode_string, encode_string};
use crate::number::{Numeric, parse_integer};
use crate::{Instruction, Module};

const LATEST_VERSION: u32 = 0x0001_0600;

struct Token<'t> {
    /// A string keeps its quotes and escapes.
    text: &'t str,
    line: usize,
}

fn tokenize(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), text, 1);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            ';' => rest.find('\n'),
            '"' => {
                let mut is_escaped = true;
                let closing = rest.find(|letter| {
                    let was_escaped = std::mem::take(&mut is_escaped);
                    is_escaped = !was_escaped && letter == '\\';
                    !was_escaped && letter == '"'
                });
                closing.map(|place| place + 1)
            }
            _ if first == '=' || first.is_whitespace() => Some(first.len_utf8()),
            _ => rest.find(|letter: char| letter.is_whitespace() || ";=".contains(letter)),
        };
        let (own, after) = rest.split_at(length.unwrap_or(rest.len()));
        if first != ';' && !first.is_whitespace() {
            tokens.push(Token { text: own, line });
        }
        (rest, line) = (after, line + own.matches('\n').count());
    }
    tokens
}

fn unquote(token: &str) -> Option<String> {
    let mut letters = token.strip_prefix('"')?.strip_suffix('"')?.chars();
    let next =
        || letters.next().and_then(|letter| if letter == '\\' { letters.next() } else { Some(letter) });
    Some(std::iter::from_fn(next).collect())
}

/// `spirv-dis` notes the version in a comment.
fn version(text: &str) -> Option<u32> {
    let mut comments = text.lines().take_while(|line| line.starts_with(';'));
    let (major, minor) =
        comments.find_map(|line| line.strip_prefix("; Version: "))?.trim().split_once('.')?;
    Some(u32::from_be_bytes([0, major.parse().ok()?, minor.parse().ok()?, 0]))
}

fn numbered(token: &str) -> Option<Id> {
    token.strip_prefix('%')?.parse().ok().filter(|id| (1..MAX_BOUND).contains(id))
}

#[derive(Default)]
struct Assembler<'t> {
    opcodes: FxHashMap<&'static str, &'static Opcode>,
    named: FxHashMap<&'t str, Id>,
    /// Identifiers that are numbers keep them, and names take the others.
    numbered: FxHashSet<Id>,
    last_named: Id,
    /// For a type, itself; for a value, its type.
    numerics: FxHashMap<Id, Numeric>,
    sets: FxHashMap<Id, Vec<&'static ExtendedInstruction<'static>>>,
}

/// # Errors
///
/// Names the first line that is at fault.
pub fn assemble(text: &str) -> Result<Module, Diagnostic> {
    let tokens = tokenize(text);
    let names =
        |meta: &'static Opcode| meta.aliases.iter().chain([&meta.opname]).map(move |&name| (name, meta));
    let mut assembler = Assembler {
        opcodes: OPCODES.iter().flat_map(names).collect(),
        numbered: tokens.iter().filter_map(|token| numbered(token.text)).collect(),
        ..Assembler::default()
    };
    let (mut instructions, mut rest) = (Vec::new(), &tokens[..]);
    while let Some(first) = rest.first() {
        let instruction = assembler.instruction(&mut rest).map_err(|fault| {
            Diagnostic::error(
                Code::MalformedInput,
                format!("line {} of the SPIR-V text: {fault}", first.line),
            )
            .help("check the file with spirv-as")
        })?;
        instructions.push(instruction);
    }
    let bound = assembler.numbered.iter().fold(assembler.last_named, |most, &id| most.max(id)) + 1;
    let version = version(text).unwrap_or(LATEST_VERSION);
    // Reading the words checks raw operands, and gives each instruction its offset.
    Module::from_words(&Module { version, generator: 0, bound, instructions }.words())
}

fn starts_instruction(tokens: &[Token]) -> bool {
    let is_opcode =
        |text: &str| text.strip_prefix("Op").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    tokens.first().is_none_or(|first| is_opcode(first.text))
        || tokens.get(1).is_some_and(|next| next.text == "=")
}

/// A token as a message shows it.
fn quoted(token: &str) -> String {
    format!("`{}`", token.chars().take(40).flat_map(char::escape_debug).collect::<String>())
}

impl<'t> Assembler<'t> {
    fn id(&mut self, token: &'t str) -> Result<Id, String> {
        if !token.starts_with('%') {
            return Err(format!("{} is no identifier", quoted(token)));
        }
        Ok(numbered(token).unwrap_or_else(|| {
            *self.named.entry(token).or_insert_with(|| {
                self.last_named += 1;
                while self.numbered.contains(&self.last_named) {
                    self.last_named += 1;
                }
                self.last_named
            })
        }))
    }

    fn instruction(&mut self, rest: &mut &[Token<'t>]) -> Result<Instruction, String> {
        let has_result = rest.get(1).is_some_and(|token| token.text == "=");
        let result = rest.split_off(..2 * usize::from(has_result)).and_then(<[_]>::first);
        let name = rest.split_off_first().ok_or("an opcode is missing")?.text;
        let known = self.opcodes.get(name).and_then(|&meta| Some((meta, Op::from_u32(meta.number)?)));
        let (meta, op) = known.ok_or_else(|| format!("{} is no opcode", quoted(name)))?;
        if has_result != grammar::has(meta, "IdResult") {
            return Err(format!("{name} {} a result", if has_result { "cannot have" } else { "needs" }));
        }
        let mut instruction = Instruction::new(op, 0, 0, &[]);
        if grammar::has(meta, "IdResultType") {
            instruction.ty = self.id(rest.split_off_first().ok_or("the result's type is missing")?.text)?;
        }
        instruction.id = result.map_or(Ok(0), |token| self.id(token.text))?;
        let (mut expected, mut is_raw) = (Expected::new(meta), false);
        while !starts_instruction(rest) {
            let token = rest.split_off_first().expect("the end starts an instruction").text;
            let kind = expected.next();
            if let Some(word) = token.strip_prefix('!').and_then(parse_integer) {
                instruction.args.push(word as u32);
                is_raw = true;
                continue;
            }
            let kind = kind.ok_or_else(|| format!("{name} takes no operand {}", quoted(token)))?;
            let words = self.operand(token, kind, &instruction, &mut expected);
            instruction.args.extend(words.ok_or_else(|| format!("{} is no {}", quoted(token), kind.name))?);
        }
        if let Some(kind) = expected.missing().filter(|_| !is_raw) {
            return Err(format!("{name} lacks an operand of the kind {kind}"));
        }
        if instruction.word_count() > usize::from(u16::MAX) {
            return Err(format!("{name} is longer than {} words", u16::MAX));
        }
        if let Some(numeric) = Numeric::of(&instruction).or(self.numerics.get(&instruction.ty).copied()) {
            self.numerics.insert(instruction.id, numeric);
        } else if op == Op::ExtInstImport {
            self.sets.insert(instruction.id, grammar::extended_set(&decode_string(&instruction.args)));
        }
        Ok(instruction)
    }

    fn operand(
        &mut self,
        token: &'t str,
        kind: &OperandKind,
        so_far: &Instruction,
        expected: &mut Expected,
    ) -> Option<Vec<u32>> {
        let word = match Form::of(kind, so_far.op) {
            Form::Id => self.id(token).ok()?,
            Form::Integer => return Numeric::Unsigned(32).parse(token),
            Form::Float => return Numeric::Float(32).parse(token),
            Form::String => return unquote(token).map(|text| encode_string(&text)),
            Form::Typed => {
                let typed = if so_far.op == Op::Switch { so_far.args.first()? } else { &so_far.ty };
                return self.numerics.get(typed)?.parse(token);
            }
            Form::Enumeration => {
                let word = token.split('|').try_fold(0, |word, name| {
                    let mut all = grammar::enumerants(kind).iter();
                    Some(
                        word | all.find(|known| known.symbol == name || known.aliases.contains(&name))?.value,
                    )
                })?;
                expected.insert_parameters(&grammar::decode(kind, word)?);
                word
            }
            Form::Extended => {
                let known = self.sets.get(so_far.args.first()?)?.iter().find(|known| known.opname == token);
                known.map(|known| known.opcode.into()).or_else(|| token.parse().ok())?
            }
            Form::Opcode => {
                let applied = self.opcodes.get(format!("Op{token}").as_str())?;
                expected.insert(grammar::arguments(applied));
                applied.number
            }
        };
        Some(vec![word])
    }
}
