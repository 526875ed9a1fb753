//! Counts the keys, strings and numbers of a JSON file: `cargo run --example count_tokens -- FILE`.

use rigwork_json::{Token, Tokenizer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let input = match std::env::args_os().nth(1) {
        Some(path) => std::fs::read(path)?,
        None => br#"{"name": "Hips", "translation": [0, 0.9, 0]}"#.to_vec(),
    };
    let mut keys = 0;
    let mut strings = 0;
    let mut numbers = 0;
    for token in Tokenizer::new(&input) {
        match token.map_err(|error| error.to_string())? {
            Token::Key(_) => keys += 1,
            Token::String(_) => strings += 1,
            Token::Number(_) => numbers += 1,
            _ => {}
        }
    }
    println!("{keys} keys, {strings} strings, {numbers} numbers");
    Ok(())
}
