//! Runs of hex digits, and the order of the bytes that they stand for.

/// The digits of a hex number, however it is marked as one.
pub(super) fn digits(token: &str) -> Option<&str> {
    let bare = match token.as_bytes() {
        [b'0', b'x' | b'X', ..] => token[2..].trim_end_matches(['u', 'U', 'l', 'L']),
        _ => token.strip_suffix(['h', 'H']).filter(|rest| rest.len() == 8).unwrap_or(token),
    };
    (!bare.is_empty() && bare.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(bare)
}

pub(super) fn number(token: &str) -> Option<u64> {
    u64::from_str_radix(digits(token)?, 16).ok()
}

/// What a run of more than two digits means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// One little-endian number.
    Number,
    /// Bytes as they lie in the file, which is how `xxd` groups them.
    File,
    /// 32-bit numbers, run together.
    Words,
}

impl Order {
    /// Adds a group's bytes, after filling it up with zeros to `width` digits.
    pub fn append(self, digits: &str, width: usize, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        let values = digits.chars().filter_map(|digit| digit.to_digit(16));
        let mut values = std::iter::repeat_n(0, width.saturating_sub(digits.len())).chain(values);
        while let (Some(high), Some(low)) = (values.next(), values.next()) {
            bytes.push((high << 4 | low) as u8);
        }
        match self {
            Self::Number => bytes[start..].reverse(),
            Self::File => {}
            Self::Words => bytes[start..].chunks_mut(4).for_each(<[u8]>::reverse),
        }
    }

    /// The order in which the code has an instruction that ends a shader, or else the usual one.
    pub fn choose(usual: Self, read: impl Fn(Self) -> Vec<u8>) -> Self {
        let others = [Self::Number, Self::File, Self::Words].into_iter().filter(|&order| order != usual);
        [usual].into_iter().chain(others).find(|&order| has_an_end(&read(order))).unwrap_or(usual)
    }
}

/// Whether there is an `s_endpgm`, or Maxwell's `EXIT`.
pub(super) fn has_an_end(bytes: &[u8]) -> bool {
    bytes.as_chunks().0.contains(&0xbf81_0000_u32.to_le_bytes())
        || bytes.as_chunks().0.contains(&0xe300_0000_0007_000f_u64.to_le_bytes())
}
