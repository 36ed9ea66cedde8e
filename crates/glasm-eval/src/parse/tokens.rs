//! Splits a program string into tokens.

use crate::Result;

/// The tokens that are left, each with its line.
pub(super) struct Tokens<'a> {
    list: Vec<(&'a str, usize)>,
    next: usize,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// The length of a number, or of a target such as `2D`.
fn number_length(bytes: &[u8]) -> usize {
    let run = |from: usize, keeps: fn(u8) -> bool| {
        from + bytes[from..].iter().take_while(|&&byte| keeps(byte)).count()
    };
    let mut end = run(0, |byte| byte.is_ascii_digit());
    if bytes.get(end) == Some(&b'.') && bytes.get(end + 1) != Some(&b'.') {
        end = run(end + 1, |byte| byte.is_ascii_digit());
    }
    if let [b'e' | b'E', b'+' | b'-', ..] = bytes[end..] {
        end += 2;
    }
    run(end, is_word)
}

impl<'a> Tokens<'a> {
    /// Also gives the comments.
    pub fn new(text: &'a str) -> Result<(Self, Vec<String>)> {
        let (mut list, mut comments) = (Vec::new(), Vec::new());
        for (line, number) in text.lines().zip(1..) {
            let (mut rest, comment) = line.split_once('#').unwrap_or((line, ""));
            comments.extend((!comment.is_empty()).then(|| comment.trim().to_owned()));
            loop {
                rest = rest.trim_start_matches([' ', '\t', '\r']);
                let length = match rest.as_bytes() {
                    [] => break,
                    [b'.', b'.', ..] => 2,
                    bytes @ ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => number_length(bytes),
                    bytes @ [first, ..] if is_word(*first) => {
                        bytes.iter().take_while(|&&byte| is_word(byte)).count()
                    }
                    [first, ..] if b".,;=[]{}()|+-".contains(first) => 1,
                    _ => return Err(format!("line {number}: `{rest}` starts with no token")),
                };
                list.push((&rest[..length], number));
                rest = &rest[length..];
            }
        }
        Ok((Tokens { list, next: 0 }, comments))
    }

    pub fn line(&self) -> usize {
        self.list.get(self.next.saturating_sub(1)).or(self.list.last()).map_or(1, |token| token.1)
    }

    /// The token that many ahead, or an empty one past the end.
    pub fn ahead(&self, count: usize) -> &'a str {
        self.list.get(self.next + count).map_or("", |token| token.0)
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.ahead(0);
        self.next += 1;
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let matches = self.ahead(0) == token;
        self.next += usize::from(matches);
        matches
    }

    /// Takes tokens that are written with spaces between them.
    pub fn expect(&mut self, tokens: &str) -> Result<()> {
        tokens.split(' ').try_for_each(|wanted| match self.take() {
            token if token == wanted => Ok(()),
            token => Err(format!("expected `{wanted}`, not `{token}`")),
        })
    }

    pub fn int(&mut self) -> Result<u32> {
        let token = self.take();
        int(token)
            .and_then(|number| number.try_into().ok())
            .ok_or_else(|| format!("`{token}` is not an <int>"))
    }

    /// An `<arrayMemAbs>` below a limit.
    pub fn subscript(&mut self, limit: u32) -> Result<u32> {
        self.expect("[")?;
        let index = self.int()?;
        self.expect("]")?;
        if index < limit { Ok(index) } else { Err(format!("the index {index} is not below {limit}")) }
    }
}

pub(super) fn int(token: &str) -> Option<u64> {
    match token.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => token.parse().ok(),
    }
}
