//! What OBJ and MTL have in common: encodings, lines, words and numbers.

pub mod cursor;
pub mod encoding;
pub mod number;
