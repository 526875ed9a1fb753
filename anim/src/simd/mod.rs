//! Chooses between the scalar, portable and AVX2 versions of each kernel.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod lanes;
pub(crate) mod matrix;
mod portable;

use std::fmt;

pub(crate) use lanes::{Floats8, LANES, Lanes};

/// The instructions that the kernels run on. A value exists only for a path that this CPU has.
///
/// Paths differ in rounding. One path always gives the same bits for the same call, so the peers of a lockstep game
/// pin [`SimdPath::PORTABLE`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SimdPath(Instructions);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Instructions {
    Scalar,
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Detected),
}

impl SimdPath {
    /// Plain loops, one value at a time: the reference that the other paths are tested against.
    pub const SCALAR: Self = Self(Instructions::Scalar);
    /// glam's 128-bit vectors: SSE2, NEON or WebAssembly SIMD.
    pub const PORTABLE: Self = Self(Instructions::Portable);

    /// AVX2 with FMA, or `None` if this CPU lacks either.
    pub fn avx2() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        return avx2::Detected::new().map(|detected| Self(Instructions::Avx2(detected)));
        #[cfg(not(target_arch = "x86_64"))]
        None
    }

    /// The fastest path that this CPU has. This is the default.
    pub fn best() -> Self {
        Self::avx2().unwrap_or(Self::PORTABLE)
    }

    /// Every path that this CPU has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::SCALAR, Self::PORTABLE].into_iter().chain(Self::avx2())
    }

    #[inline]
    pub(crate) fn run(self, kernel: impl Kernel) {
        match self.0 {
            Instructions::Scalar => kernel.scalar(),
            Instructions::Portable => portable::run(kernel),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(detected) => detected.run(kernel),
        }
    }
}

impl Default for SimdPath {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for SimdPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Instructions::Scalar => "scalar",
            Instructions::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => "avx2",
        })
    }
}

/// One job, written once for single values and once for any [`Lanes`].
pub(crate) trait Kernel {
    fn scalar(self);

    /// This and all it calls must be `#[inline(always)]`: only inlined code is compiled with the path's instructions.
    fn wide<L: Lanes>(self);
}
