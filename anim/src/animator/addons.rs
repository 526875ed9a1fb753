//! The part of an animator that a character which only plays and crossfades clips does without.

use std::ops::{Deref, DerefMut};

use super::expressions::ExpressionMix;
use super::feet::Feet;
use super::follow::Followed;
use super::inertia::Inertia;
use super::layers::Layer;
use super::overrides::Override;
use super::root_motion::RootTrack;
use super::steady::Steady;
use super::written::WrittenPose;
use crate::Goal;
use crate::graph::GraphRun;
use crate::playback::SpaceState;
use crate::reuse::clone_by_field;
use crate::springs::Swing;

#[derive(Debug, Default)]
#[repr(C, align(64))] // Keeps what a steady character reads together.
pub(super) struct Addons {
    /// It follows from the others, and is dropped whenever they may change.
    pub steady: Option<Steady>,
    pub spaces: Vec<SpaceState>,
    pub layers: Vec<Layer>,
    pub goals: Vec<Goal>,
    pub graph: Option<Box<GraphRun>>,
    pub root: Option<RootTrack>,
    pub swing: Option<Box<Swing>>,
    pub inertia: Option<Box<Inertia>>,
    pub followed: Option<Box<Followed>>,
    pub feet: Option<Box<Feet>>,
    pub expressions: Option<Box<ExpressionMix>>,
    pub overrides: Vec<Override>,
    /// Indices of morph names, with their weights.
    pub morph_weights: Vec<(usize, f32)>,
    pub written: WrittenPose,
}

clone_by_field!(Addons {
    steady,
    spaces,
    layers,
    goals,
    graph,
    root,
    swing,
    inertia,
    followed,
    feet,
    expressions,
    overrides,
    morph_weights,
    written
});

/// Addons that are allocated when first used. Borrowing them mutably drops what is known to be [`Steady`], so no call
/// can forget to.
#[derive(Debug, Default)]
pub(super) struct WatchedAddons {
    addons: Option<Box<Addons>>,
}

clone_by_field!(WatchedAddons { addons });

impl WatchedAddons {
    /// For a change that leaves all of [`Steady`] true.
    #[inline(always)]
    pub fn quietly(&mut self) -> Option<&mut Addons> {
        self.addons.as_deref_mut()
    }
}

impl Deref for WatchedAddons {
    type Target = Option<Box<Addons>>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.addons
    }
}

impl DerefMut for WatchedAddons {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        if let Some(addons) = &mut self.addons {
            addons.steady = None;
        }
        &mut self.addons
    }
}
