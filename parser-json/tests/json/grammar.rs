use std::borrow::Cow;
use std::path::Path;

use rigwork_json::{Error, ErrorKind, Key, Options, Reader, Token, Tokenizer, Value, ValueKind};

const SAMPLE: &str = r#"{"a": [1, -2.5e-3, 0.12345678901234567, true, false, null, {}, []],
  "é\u00e9\ud83d\ude00\n": {"long": "0123456789 0123456789 0123456789 0123456789 0123456789 0123456789 0123456789"}}"#;

/// Reads `input` in all three ways, which must agree.
fn verdict(input: &[u8]) -> Result<(), Error> {
    let tokens = Tokenizer::new(input).try_for_each(|token| token.map(drop));
    let mut reader = Reader::new(input);
    let skipped = reader.skip().and_then(|()| reader.finish());
    assert_eq!(tokens, skipped);
    assert_eq!(tokens.is_ok(), Value::parse(input).is_ok(), "{}", input.escape_ascii());
    tokens
}

#[test]
fn passes_json_test_suite() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/json");
    let Ok(entries) = folder.read_dir() else {
        eprintln!("SKIPPED JSONTestSuite: no {}", folder.display());
        return;
    };
    let mut judged = 0;
    for entry in entries.map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        let result = verdict(&std::fs::read(entry.path()).unwrap());
        if name.starts_with("y_") || name.starts_with("n_") {
            assert_eq!(result.is_ok(), name.starts_with("y_"), "{name}: {result:?}");
            judged += 1;
        }
    }
    assert!(judged > 0);
}

#[test]
fn refuses_what_is_not_json() {
    let faults = ["01", "-", "1.", ".5", "+1", "1e", "1e+", "[1,]", "[,1]", "[1 2]", "{\"a\"}", "{\"a\":1,}", "{a:1}"];
    let more =
        ["[}", "{]", "tru", "nul", "NaN", "-inf", "'a'", "\"\t\"", "\"\\x\"", "\"\\ud800\"", "1 1", "[]\0", "-01"];
    for text in faults.into_iter().chain(more) {
        assert!(verdict(text.as_bytes()).is_err(), "{text}");
        assert!(verdict(format!("{text}{:64}", "").as_bytes()).is_err(), "{text} with room for the fast paths");
    }
}

#[test]
fn every_cut_is_reported_as_truncated() {
    assert_eq!(verdict(SAMPLE.as_bytes()), Ok(()));
    for length in 0..SAMPLE.len() {
        let error = verdict(&SAMPLE.as_bytes()[..length]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated, "cut at {length}: {error}");
    }
}

#[test]
fn damaged_bytes_get_one_verdict_and_never_pass_as_bad_utf8() {
    for place in 0..SAMPLE.len() {
        for byte in *b"\0\n \"\\,:[]{}-.0eu\x7f\x80\xc3\xff" {
            let mut input = SAMPLE.as_bytes().to_vec();
            input[place] = byte;
            assert!(verdict(&input).is_err() || std::str::from_utf8(&input).is_ok());
        }
    }
}

#[test]
fn strings_are_borrowed_unless_escaped() {
    assert!(matches!(Reader::new("\"Hüfte\"".as_bytes()).string(), Ok(Cow::Borrowed("Hüfte"))));
    let cut = Value::parse_with(br#""\udc00a\ud83d""#, Options::default().allow_half_surrogates(true)).unwrap();
    assert_eq!(cut.as_str(), Some("\u{FFFD}a\u{FFFD}"));
    let escaped = br#""\"\\\/\b\f\n\r\t\u0000\u20AC\ud83d\ude00""#;
    assert_eq!(Reader::new(escaped).string().unwrap(), "\"\\/\x08\x0C\n\r\t\0€😀");
}

#[test]
fn errors_give_line_and_column() {
    let error = verdict("{\r\n\"a\": 1,\r\"é\": ?}".as_bytes()).unwrap_err();
    assert_eq!(error.to_string(), "expected a value, found `?` at line 3, column 6");
    assert_eq!(
        verdict(b"[\"a\xE9\"]").map_err(|error| (error.kind(), error.offset())),
        Err((ErrorKind::InvalidUtf8, 3))
    );
}

#[test]
fn depth_is_limited_and_needs_no_stack() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(verdict(nested(128).as_bytes()), Ok(()));
    assert_eq!(verdict(nested(129).as_bytes()).unwrap_err().kind(), ErrorKind::DepthLimit);
    let deep = nested(100_000);
    let unlimited = Options::default().max_depth(usize::MAX);
    assert_eq!(Reader::with_options(deep.as_bytes(), unlimited).raw(), Ok(deep.as_str()));
    assert_eq!(Value::parse_with(deep.as_bytes(), unlimited).unwrap_err().kind(), ErrorKind::DepthLimit);
}

#[test]
fn non_finite_words_are_tokens_on_request() {
    let tokens = Tokenizer::with_options(b"[NaN,-nan,Infinity,-inf,null]", Options::default().allow_non_finite(true));
    let shown = tokens.map(|token| match token.unwrap() {
        Token::Number(number) => number.as_f64().to_string(),
        other => format!("{other:?}"),
    });
    assert_eq!(shown.collect::<Vec<_>>(), ["BeginArray", "NaN", "NaN", "inf", "-inf", "Null", "EndArray"]);
}

#[test]
fn known_keys_are_found_however_written() {
    let text = r#"{"ab":1,"a":2, "a" : 3,"\u0061":4,"abc":[5],"":6,"padding to reach the fast path":7,"ab":8}"#;
    let mut places = Vec::new();
    let read = Reader::new(text.as_bytes()).object_with_keys(&["a", "ab"], |_, key| {
        places.push(if let Key::Known(place) = key { Some(place) } else { None });
        Ok::<(), Error>(())
    });
    assert_eq!((read, places), (Ok(()), vec![Some(1), Some(0), Some(0), Some(0), None, None, None, Some(1)]));
}

#[test]
fn any_number_of_keys_may_be_known() {
    let known = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n"];
    let members: Vec<_> = known.iter().enumerate().map(|(index, key)| format!(r#""{key}":{index}"#)).collect();
    let text = format!("{{{}}}{:40}", members.join(","), "");
    let mut found = Vec::new();
    let read = Reader::new(text.as_bytes()).object_with_keys(&known, |reader, key| {
        reader.i64().map(|value| found.push(key == Key::Known(value as usize)))
    });
    assert_eq!((read, found), (Ok(()), vec![true; known.len()]));
}

#[test]
fn unread_values_are_skipped_and_checked() {
    let kinds_of = |text: &str| {
        let mut kinds = Vec::new();
        Reader::new(text.as_bytes()).object(|reader, _| reader.peek().map(|kind| kinds.push(kind))).map(|()| kinds)
    };
    assert_eq!(kinds_of("\u{FEFF}{\"a\": [1, {}], \"b\" : null}"), Ok(vec![ValueKind::Array, ValueKind::Null]));
    assert!(kinds_of("{\"a\": [1, }").is_err());
}
