//! Animators and crowds, against values worked out by hand.

mod allocation;
mod blend_spaces;
mod bones;
mod crowd;
mod events;
mod ik;
mod layers;
mod node_edits;
mod playback;
mod pointers;
mod puppet;
mod random_calls;
mod retargeting;
mod root_motion;
mod unstored;
