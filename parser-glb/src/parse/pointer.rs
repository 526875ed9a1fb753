//! Places in the text to JSON pointers (RFC 6901), by reading the text again.

use std::borrow::Cow;

use rigwork_json::{Options, Token, Tokenizer};

/// No glTF property lies deeper; a longer pointer would only bury the message.
const MAX_STEPS: usize = 12;

/// Where the reading stands within one array or object. `None` is before its first value.
enum Step<'a> {
    Item(Option<usize>),
    Member(Option<Cow<'a, str>>),
}

/// For each of the ascending `offsets`, the pointer of the first value that has a token ending at or after it.
pub(super) fn pointers(json: &[u8], options: Options, offsets: impl IntoIterator<Item = usize>) -> Vec<String> {
    let mut tokens = Tokenizer::with_options(json, options);
    let mut path = Vec::new();
    let mut pointer_at = |offset| {
        while tokens.offset() < offset {
            let Some(Ok(token)) = tokens.next() else { break };
            follow(&mut path, token);
        }
        path.iter().take(MAX_STEPS).map(step_text).collect()
    };
    offsets.into_iter().map(&mut pointer_at).collect()
}

fn follow<'a>(path: &mut Vec<Step<'a>>, token: Token<'a>) {
    match (token, path.last_mut()) {
        (Token::EndArray | Token::EndObject, _) => drop(path.pop()),
        (Token::Key(key), Some(step)) => *step = Step::Member(Some(key)),
        (value, step) => {
            if let Some(Step::Item(index)) = step {
                *index = Some(index.map_or(0, |index| index + 1));
            }
            match value {
                Token::BeginArray => path.push(Step::Item(None)),
                Token::BeginObject => path.push(Step::Member(None)),
                _ => {}
            }
        }
    }
}

fn step_text(step: &Step<'_>) -> String {
    match step {
        Step::Item(Some(index)) => format!("/{index}"),
        Step::Member(Some(key)) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        _ => String::new(),
    }
}
