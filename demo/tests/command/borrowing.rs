//! `--clips-from` and `--bone`.
