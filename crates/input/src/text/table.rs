//! Reads rows that start with their offset, as xxd, hexdump, od, hex editors and debuggers print them.

use shaderlift_ir::Diagnostic;

use super::group::{self, Order};
use super::image::Image;
use super::{fault, lines, quoted};

/// How many lines may come before the first row: a command, a title, a ruler.
const MAX_HEADER_LINES: usize = 8;

struct Row<'a> {
    offset: &'a str,
    has_colon: bool,
    groups: Vec<&'a str>,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (first, mut rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        let offset = group::digits(first.strip_suffix(':').unwrap_or(first))?;
        let mut row = Row { offset, has_colon: first.ends_with(':'), groups: Vec::new() };
        let mut usual_gap = None;
        while let Some(gap) = rest.find(|letter: char| !letter.is_whitespace()) {
            let token = rest[gap..].split(char::is_whitespace).next()?;
            rest = &rest[gap + token.len()..];
            let Some(digits) = group::digits(token.trim_end_matches(',')) else { break };
            if let Some(first) = row.groups.first() {
                // The column of characters, or of assembly, is further off than the groups are apart.
                let is_middle = first.len() == 2 && gap == 2 && row.groups.len() % 16 == 8;
                let is_apart = gap > *usual_gap.get_or_insert(gap) && !is_middle;
                let is_part = digits.len() < first.len() && digits.len().is_multiple_of(8);
                if is_apart || digits.len() != first.len() && !is_part {
                    break;
                }
            }
            row.groups.push(digits);
        }
        Some(row)
    }

    fn width(&self) -> usize {
        self.groups.first().map_or(0, |digits| digits.len())
    }

    fn length(&self) -> u64 {
        self.groups.iter().map(|digits| digits.len() as u64 / 2).sum()
    }

    fn offset(&self, radix: u32) -> Option<u64> {
        u64::from_str_radix(self.offset, radix).ok()
    }

    /// The radix of the offsets, if this is the first row of a table.
    fn starts_table(&self, next: Option<&Row>) -> Option<u32> {
        let is_followed = |radix: &u32| {
            let end = self.offset(*radix).and_then(|offset| offset.checked_add(self.length()));
            end.is_some() && next.is_some_and(|next| next.offset(*radix) == end)
        };
        let is_unlike_code = self.offset.starts_with('0') && self.offset.len() != self.width();
        let is_row = self.offset.len() >= 4 || self.has_colon;
        (is_row && matches!(self.width(), 2 | 4 | 8 | 16)).then_some(())?;
        [16, 8, 10].into_iter().find(is_followed).or((self.has_colon || is_unlike_code).then_some(16))
    }
}

/// `None` if the text is no table.
pub(super) fn read(text: &str) -> Result<Option<Image>, Diagnostic> {
    let lines = lines(text).filter(|(_, line)| !line.is_empty());
    let head: Vec<_> = lines.clone().take(MAX_HEADER_LINES + 1).map(|(_, line)| Row::parse(line)).collect();
    let start = head.iter().enumerate().find_map(|(index, row)| {
        let row = row.as_ref()?;
        Some((index, row, row.starts_table(head.get(index + 1).and_then(Option::as_ref))?))
    });
    let Some((skipped, first, radix)) = start else { return Ok(None) };
    let is_code = |row: &Row| row.offset.len() >= 8 && !row.groups.is_empty();
    if head[..skipped].iter().flatten().any(is_code) {
        return Ok(None);
    }
    let read = |order| place_rows(lines.clone().skip(skipped), radix, order);
    let usual = if first.has_colon && first.width() == 4 { Order::File } else { Order::Number };
    read(Order::choose(usual, |order| read(order).map(|image| image.bytes).unwrap_or_default())).map(Some)
}

fn place_rows<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    radix: u32,
    order: Order,
) -> Result<Image, Diagnostic> {
    let (mut image, mut bytes, mut end, mut repeats) = (Image::default(), Vec::new(), 0, false);
    for (number, line) in lines {
        repeats |= line == "*";
        let Some(row) = Row::parse(line) else { continue };
        let offset = row
            .offset(radix)
            .ok_or_else(|| fault(number, format_args!("{} is no offset", quoted(row.offset))))?;
        // A star stands for the row before it, as often as it takes.
        while repeats && end < offset && !bytes.is_empty() {
            image.place(number, None, &bytes)?;
            end = end.saturating_add(bytes.len() as u64);
        }
        repeats = false;
        if row.groups.is_empty() {
            continue;
        }
        bytes.clear();
        row.groups.iter().for_each(|digits| order.append(digits, 0, &mut bytes));
        if !matches!(row.width(), 2 | 4 | 8 | 16) || !image.bytes.len().is_multiple_of(4) {
            return Err(fault(
                number,
                "this row or the one before it has lost a digit, or has a letter that is none",
            ));
        }
        image.place(number, Some(offset), &bytes)?;
        end = offset.saturating_add(bytes.len() as u64);
    }
    Ok(image)
}
