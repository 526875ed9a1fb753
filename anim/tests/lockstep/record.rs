//! The hash of all that a game could read.

use bytemuck::NoUninit;

/// FNV-1a over 32-bit words.
pub struct Record(u64);

impl Record {
    pub fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    pub fn hash(&self) -> u64 {
        self.0
    }

    pub fn word(&mut self, word: u32) {
        self.0 = (self.0 ^ u64::from(word)).wrapping_mul(0x100_0000_01b3);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.word(byte.into());
        }
    }

    /// `values` are made of floats.
    #[track_caller]
    pub fn floats<T: NoUninit>(&mut self, values: &[T]) {
        for float in bytemuck::cast_slice::<T, f32>(values) {
            assert!(float.is_finite());
            self.word(float.to_bits());
        }
    }
}
