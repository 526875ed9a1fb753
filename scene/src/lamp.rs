//! Lights that a game puts in a scene, as opposed to those that models carry.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::Light;

/// A light that stands in a scene by itself.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Lamp {
    /// Its shape, colour, intensity and range.
    pub light: Light,
    /// In the world. A directional light ignores it.
    pub position: Vec3,
    /// The way that a spot or directional light shines; of any length.
    pub direction: Vec3,
    /// Whether a spot light casts shadows. Other kinds never do.
    pub casts_shadow: bool,
}

impl Lamp {
    /// At the origin, shining down, without shadows.
    pub fn new(light: Light) -> Self {
        Self { light, position: Vec3::ZERO, direction: Vec3::NEG_Y, casts_shadow: false }
    }

    /// Moved to `position`.
    #[must_use]
    pub fn at(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// Turned from where it stands toward `target`.
    #[must_use]
    pub fn facing(self, target: Vec3) -> Self {
        Self { direction: target - self.position, ..self }
    }

    /// With [`casts_shadow`](Self::casts_shadow) set.
    #[must_use]
    pub fn with_shadow(self) -> Self {
        Self { casts_shadow: true, ..self }
    }
}

/// Names one of a scene's [`Lamps`]. It never names another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct LampId(u64);

impl LampId {
    /// The id as one number, to store or to pass to another language. A scene never gives out zero.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Undoes [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// The lamps of a [`Scene`](crate::Scene). Every frame reads them all, so editing one costs nothing more.
#[derive(Debug, Clone, Default)]
pub struct Lamps {
    lamps: BTreeMap<LampId, Lamp>,
    added: u64,
}

impl Lamps {
    /// Adds a lamp.
    pub fn add(&mut self, lamp: Lamp) -> LampId {
        self.added += 1;
        self.lamps.insert(LampId(self.added), lamp);
        LampId(self.added)
    }

    /// Takes a lamp out, unless it is gone already.
    pub fn remove(&mut self, id: LampId) -> Option<Lamp> {
        self.lamps.remove(&id)
    }

    /// Removes every lamp.
    pub fn clear(&mut self) {
        self.lamps.clear();
    }

    /// The lamp with this id, unless it was removed.
    pub fn get(&self, id: LampId) -> Option<&Lamp> {
        self.lamps.get(&id)
    }

    /// The lamp with this id, to move or edit it.
    pub fn get_mut(&mut self, id: LampId) -> Option<&mut Lamp> {
        self.lamps.get_mut(&id)
    }

    /// The number of lamps.
    pub fn len(&self) -> usize {
        self.lamps.len()
    }

    /// Whether there is no lamp.
    pub fn is_empty(&self) -> bool {
        self.lamps.is_empty()
    }

    /// Every lamp, oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (LampId, &Lamp)> {
        self.lamps.iter().map(|(&id, lamp)| (id, lamp))
    }

    /// Every lamp, to move or edit it.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (LampId, &mut Lamp)> {
        self.lamps.iter_mut().map(|(&id, lamp)| (id, lamp))
    }
}
