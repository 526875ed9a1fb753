//! Changes to JSON that leave it JSON. Blind changes nearly always stop at the tokenizer.

use std::ops::Range;

const NUMBERS: &[&str] = &[
    "0", "0", "1", "1", "2", "3", "4", "5", "7", "12", "255", "65535", "-1", "0.5", "3e38", "-3e38", "1e-40", "5121",
    "5123", "5126",
];

/// Replaces one number or string with another, or copies one member to another place. `None` if there is none.
pub fn change_a_value(input: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut state = u64::from(seed);
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((state >> 33) as usize).checked_rem(limit)
    };
    let (numbers, strings) = scan(input);
    let keys: Vec<_> = strings.iter().filter(|string| input.get(string.end) == Some(&b':')).collect();
    let (place, text) = match below(4)? {
        0 | 1 => (numbers[below(numbers.len())?].clone(), NUMBERS[below(NUMBERS.len())?].as_bytes().to_vec()),
        2 => (strings[below(strings.len())?].clone(), input[strings[below(strings.len())?].clone()].to_vec()),
        _ => {
            let from = keys[below(keys.len())?].start;
            let to = keys[below(keys.len())?].start;
            (to..to, [member_at(&input[from..]), b","].concat())
        }
    };
    Some([&input[..place.start], &text, &input[place.end..]].concat())
}

/// Where the numbers and strings are, up to the first byte that JSON cannot hold.
fn scan(input: &[u8]) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let mut numbers = Vec::new();
    let mut strings = Vec::new();
    let mut at = 0;
    while let Some(&byte @ 1..) = input.get(at) {
        let start = at;
        let rest = input[at + 1..].iter();
        at += 1;
        if byte == b'"' {
            at = (at + rest.take_while(|&&next| next != b'"').count() + 1).min(input.len());
            strings.push(start..at);
        } else if byte == b'-' || byte.is_ascii_digit() {
            at += rest.take_while(|next| b"0123456789.eE+-".contains(next)).count();
            numbers.push(start..at);
        }
    }
    (numbers, strings)
}

/// The key and value that `text` starts with.
fn member_at(text: &[u8]) -> &[u8] {
    let mut depth = 0;
    let is_after = |byte: &u8| {
        depth += i32::from(b"[{".contains(byte)) - i32::from(b"]}".contains(byte));
        depth < 0 || (depth == 0 && *byte == b',')
    };
    &text[..text.iter().position(is_after).unwrap_or(text.len())]
}
