//! SplitMix64: Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators" (2014).

/// A seeded generator whose sequence never changes, so that figures stay comparable.
#[derive(Debug, Clone)]
pub struct Random(u64);

impl Random {
    /// Starts the sequence of `seed`.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A value from 0 up to 1.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) >> 40) as f32 / (1 << 24) as f32
    }

    /// A value from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// An index below `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        (f64::from(self.unit()) * limit as f64) as usize
    }
}
