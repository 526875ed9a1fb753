//! Animators and crowds, against values worked out by hand.

mod allocation;
mod blend_spaces;
mod bones;
mod crowd;
mod editing;
mod events;
mod graph;
#[cfg(feature = "json")]
mod graph_files;
mod growing;
mod ik;
mod inertia;
mod layers;
mod node_edits;
mod playback;
mod pointers;
mod puppet;
mod random_calls;
mod retargeting;
mod root_motion;
mod sync;
mod unstored;
