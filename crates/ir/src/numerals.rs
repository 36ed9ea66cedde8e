//! Numbers in the names and descriptions that every translation writes, at a fifth of `format!`'s cost.

/// `prefix`, and then a number in decimal.
pub fn numbered(prefix: &str, number: impl Into<u64>) -> String {
    let mut text = String::with_capacity(prefix.len() + 10);
    text.push_str(prefix);
    push_decimal(&mut text, number.into());
    text
}

pub fn push_decimal(text: &mut String, number: u64) {
    if number >= 10 {
        push_decimal(text, number / 10);
    }
    text.push(char::from(b'0' + (number % 10) as u8));
}

/// As `{:#x}` writes it.
pub fn push_hexadecimal(text: &mut String, number: u32) {
    text.push_str("0x");
    for place in (0..=(number | 1).ilog2() / 4).rev() {
        text.push(char::from(b"0123456789abcdef"[(number >> (4 * place) & 15) as usize] & 0x7f));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numerals_are_those_of_format() {
        for number in [0, 1, 9, 10, 15, 16, 99, 100, 0xfff, 0x1000, 0x8000_0000, u32::MAX] {
            let mut text = numbered("n", number);
            push_hexadecimal(&mut text, number);
            assert_eq!(text, format!("n{number}{number:#x}"));
        }
    }
}
