//! The tokenizer, the reader's skipping and the value tree agree on what is JSON, and values survive being written.
#![no_main]

use rigwork_json::{Reader, Style, Tokenizer, Value, write_value};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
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
