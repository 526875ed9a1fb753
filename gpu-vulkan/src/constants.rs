//! Reads the constants that Rust shares with the shaders out of the GLSL, while the crate is compiled.

const CONSTANTS: &str = include_str!("../shaders/rigwork/constants.glsl");

/// The value of `RIGWORK_<name>` in constants.glsl. Meant for constants, where a missing name fails the build.
pub(crate) const fn shared(name: &str) -> u32 {
    let mut text = CONSTANTS.as_bytes();
    while let [_, next @ ..] = text {
        if let Some(rest) = after(text, b"const int RIGWORK_")
            && let Some(rest) = after(rest, name.as_bytes())
            && let Some(mut rest) = after(rest, b" = ")
        {
            let mut value = 0;
            while let [digit @ b'0'..=b'9', more @ ..] = rest {
                value = value * 10 + (*digit - b'0') as u32;
                rest = more;
            }
            return value;
        }
        text = next;
    }
    panic!("constants.glsl has no such constant")
}

/// What follows `prefix`, if the text starts with it. `strip_prefix` cannot run at compile time.
const fn after<'a>(mut text: &'a [u8], mut prefix: &[u8]) -> Option<&'a [u8]> {
    loop {
        match (text, prefix) {
            (_, []) => return Some(text),
            ([found, rest @ ..], [wanted, more @ ..]) if *found == *wanted => (text, prefix) = (rest, more),
            _ => return None,
        }
    }
}
