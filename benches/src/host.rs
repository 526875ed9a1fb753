//! A clock and an output. WebAssembly has neither, so there they come from `scripts/lib/run-wasm.mjs`.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use std::time::Instant;

#[cfg(target_arch = "wasm32")]
pub(crate) use node::Instant;

/// As `println!`.
pub fn print_line(line: &str) {
    #[cfg(not(target_arch = "wasm32"))]
    println!("{line}");
    #[cfg(target_arch = "wasm32")]
    node::print_line(line.as_ptr(), line.len());
}

#[cfg(target_arch = "wasm32")]
mod node {
    use std::time::Duration;

    // SAFETY: the script gives these signatures, and reads memory only through a view whose bounds it checks.
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn milliseconds() -> f64;
        pub safe fn print_line(address: *const u8, length: usize);
    }

    pub struct Instant(f64);

    impl Instant {
        pub fn now() -> Self {
            Self(milliseconds())
        }

        pub fn elapsed(&self) -> Duration {
            Duration::from_secs_f64((milliseconds() - self.0) / 1e3)
        }
    }
}
