//! Chooses between the scalar, portable, NEON, AVX2 and AVX-512 versions of each kernel.
//!
//! Code for poses and morphs is a [`Stage`], written in the operations of a [`Register`] of any width. Skinning is a
//! [`Kernel`], which also needs the shuffles of exactly eight [`Lanes`]. A [`SimdPath`] runs either with its own
//! register type.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod expansions;
mod lanes;
pub(crate) mod matrix;
mod portable;
pub(crate) mod quaternion;
mod register;
mod scalar;
pub(crate) mod vector;

use std::fmt;

pub(crate) use lanes::{Floats8, LANES, Lanes};
pub(crate) use register::{Floats16, Register, SHORT_FACTOR, TILE, paired_position};

/// The instructions that the kernels run on. A value exists only for a path that this CPU has.
///
/// Paths differ in rounding. [`SimdPath::PORTABLE`] gives the same bits on x86-64, aarch64 and WebAssembly, so the peers
/// of a lockstep game pin it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SimdPath(Instructions);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Instructions {
    Scalar,
    Portable,
    #[cfg(target_arch = "aarch64")]
    Neon,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Detected),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Detected, avx2::Detected),
}

impl SimdPath {
    /// Plain loops, one value at a time.
    pub const SCALAR: Self = Self(Instructions::Scalar);
    /// 128-bit vectors that never fuse a product with a sum: SSE2, NEON, or WebAssembly's SIMD128 in a build that has it on.
    pub const PORTABLE: Self = Self(Instructions::Portable);

    /// NEON with fused multiply-add, or `None` on a CPU other than aarch64.
    pub fn neon() -> Option<Self> {
        #[cfg(target_arch = "aarch64")]
        return Some(Self(Instructions::Neon));
        #[cfg(not(target_arch = "aarch64"))]
        None
    }

    /// AVX2 with FMA, BMI1 and BMI2, or `None` if this CPU lacks any.
    pub fn avx2() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        return avx2::Detected::new().map(|detected| Self(Instructions::Avx2(detected)));
        #[cfg(not(target_arch = "x86_64"))]
        None
    }

    /// AVX-512, or `None` if this CPU lacks it. It poses and morphs sixteen values at a time, and skins as
    /// [AVX2](Self::avx2) does.
    pub fn avx512() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        return Some(Self(Instructions::Avx512(avx512::Detected::new()?, avx2::Detected::new()?)));
        #[cfg(not(target_arch = "x86_64"))]
        None
    }

    /// The fastest path that this CPU has. This is the default.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(widest) = Self::avx512().filter(|_| avx512::keeps_its_clock()) {
            return widest;
        }
        Self::avx2().or(Self::neon()).unwrap_or(Self::PORTABLE)
    }

    /// Every path that this CPU has, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::SCALAR, Self::PORTABLE].into_iter().chain(Self::neon()).chain(Self::avx2()).chain(Self::avx512())
    }

    /// The [`Register::WIDTH`] of its stages.
    #[inline]
    pub(crate) fn width(self) -> usize {
        match self.0 {
            Instructions::Scalar => 1,
            Instructions::Portable => LANES,
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => LANES,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => LANES,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(..) => TILE,
        }
    }

    #[inline]
    pub(crate) fn run(self, kernel: impl Kernel) {
        match self.0 {
            Instructions::Scalar => kernel.scalar(),
            Instructions::Portable => portable::run::<false>(kernel),
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => portable::run::<true>(kernel),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(detected) | Instructions::Avx512(_, detected) => detected.run(kernel),
        }
    }

    #[inline]
    pub(crate) fn run_stage(self, stage: impl Stage) {
        match self.0 {
            Instructions::Scalar => scalar::run_stage(stage),
            Instructions::Portable => portable::run_stage::<false>(stage),
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => portable::run_stage::<true>(stage),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(detected) => detected.run_stage(stage),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(detected, _) => detected.run_stage(stage),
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
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => "neon",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(..) => "avx512",
        })
    }
}

/// An aligned local makes the compiler align the stack. Otherwise a spilled register straddles two pages in some runs of
/// a program, and the kernel takes twice as long in those.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn align_stack<Aligned>() {
    std::hint::black_box(&mut std::mem::MaybeUninit::<Aligned>::uninit());
}

/// One job, written once for single values and once for any [`Lanes`].
pub(crate) trait Kernel {
    fn scalar(self);

    /// This and all it calls must be `#[inline(always)]`: only inlined code is compiled with the path's instructions.
    fn wide<L: Lanes>(self);
}

/// One step of posing or morphing, written once for a [`Register`] of any width.
pub(crate) trait Stage {
    /// Must be `#[inline(always)]`, as for [`Kernel::wide`].
    fn run<R: Register>(self);
}
