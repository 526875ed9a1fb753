//! Base64's characters and their values, from which each decoder makes its own tables.

pub(crate) const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// All its bits are set, so it survives being joined with any values by `|`.
pub(crate) const INVALID: u8 = 0xFF;

/// The six bits of each character.
pub(crate) static VALUES: [u8; 256] = {
    let mut table = [INVALID; 256];
    let mut value = 0;
    while value < 64 {
        table[ALPHABET[value] as usize] = value as u8;
        value += 1;
    }
    // The URL-safe alphabet's last two.
    table[b'-' as usize] = 62;
    table[b'_' as usize] = 63;
    table
};
