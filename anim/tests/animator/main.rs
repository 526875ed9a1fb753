//! Animators and crowds, against values worked out by hand.

mod allocation;
mod blend_spaces;
mod bones;
mod chains;
mod crowd;
mod editing;
mod events;
mod expressions;
mod feet;
mod following;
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
mod random_graphs;
mod retargeting;
mod root_motion;
mod saving;
mod springs;
mod steady;
mod sync;
#[cfg(feature = "rayon")]
mod threads;
mod unstored;
