//! A fast, borrowing JSON pull tokenizer with no dependencies.
