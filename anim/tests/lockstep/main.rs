//! One hash of a long scripted fight, which every target must reach. `scripts/targets` runs it on each.
//!
//! A change to the animator's arithmetic changes the hash. Put the new one in, and run that script.

mod dice;
mod fight;
mod fighter;
mod record;

use crate::fight::Fight;

const HASH: u64 = 0x3035_1229_880f_5230;
/// About twenty seconds.
const FRAMES: u32 = 400;

#[test]
fn a_long_fight_gives_the_same_bits_on_every_target() {
    let mut fight = Fight::new();
    for frame in 0..FRAMES {
        fight.play(frame);
    }
    // A fight in which nothing happens would prove nothing.
    assert!(fight.events > 100 && fight.hits > 10, "{} events and {} hits", fight.events, fight.hits);
    assert_eq!(fight.record.hash(), HASH, "the hash is {:#018x}", fight.record.hash());
}
