//! The tokenizer, the reader's skipping and the value tree agree on what is JSON, and values survive being written.
#![no_main]

use rigwork_json::{Reader, Style, Tokenizer, Value, write_value};

/// The reader's typed calls have short cuts of their own. They must agree with `std` on a number that starts the input.
fn check_leading_number(input: &[u8]) {
    let length = input.iter().take_while(|byte| b"0123456789.eE+-".contains(byte)).count();
    let single = Reader::new(input).f32();
    let whole = Reader::new(input).i64();
    if let (Ok(Value::Number(_)), Ok(text)) = (Value::parse(&input[..length]), str::from_utf8(&input[..length])) {
        let expected = text.parse::<f32>().expect("a JSON number is a Rust number");
        assert!(!expected.is_finite() || single.map(f32::to_bits).ok() == Some(expected.to_bits()), "{text}");
        assert!(text.parse::<i64>().ok().is_none_or(|expected| whole.ok() == Some(expected)), "{text}");
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_leading_number(input);
    let tokenizes = Tokenizer::new(input).all(|token| token.is_ok());
    let mut reader = Reader::new(input);
    assert_eq!(reader.skip().and_then(|_| reader.finish()).is_ok(), tokenizes);
    match Value::parse(input) {
        Ok(value) => {
            assert!(tokenizes);
            let text = write_value(Style::Compact, &value);
            let again = Value::parse(write_value(Style::Pretty, &value).as_bytes()).expect("the writer writes JSON");
            assert_eq!(write_value(Style::Compact, &again), text);
        }
        Err(error) => assert!(!tokenizes, "{error}"),
    }
});
