//! Copies of poses from one buffer to another.

/// Consecutive elements that move together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PoseCopy {
    /// The first in the source.
    pub from: usize,
    /// The first in the target.
    pub to: usize,
    /// How many.
    pub len: usize,
}

/// Of a buffer of matrices and a buffer of morph weights. No two copies overlap in their target.
#[derive(Debug, Default)]
pub struct PoseCopies(pub [Vec<PoseCopy>; 2]);

impl PoseCopies {
    pub(super) fn clear(&mut self) {
        for copies in &mut self.0 {
            copies.clear();
        }
    }

    /// Each argument is for the matrices and then for the weights.
    #[inline]
    pub(super) fn add(&mut self, from: [usize; 2], to: [usize; 2], len: [usize; 2]) {
        for (kind, copies) in self.0.iter_mut().enumerate() {
            let copy = PoseCopy { from: from[kind], to: to[kind], len: len[kind] };

            // A copy that continues the last one at both ends only lengthens it.
            match copies.last_mut() {
                _ if copy.len == 0 => {}
                Some(last) if last.from + last.len == copy.from && last.to + last.len == copy.to => {
                    last.len += copy.len
                }
                _ => copies.push(copy),
            }
        }
    }
}
