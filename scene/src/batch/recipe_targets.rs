//! Offers an animator the characters that a GPU could pose.

use std::fmt;

use super::poses::Poses;
use crate::Scene;
use crate::recipe::{RecipeWriter, Recipes};

/// A renderer's offer to pose characters on its GPU. Hand it to the animators before asking them for
/// [matrices](crate::PoseTargets), which are then needed only for the characters that they could not describe.
pub struct RecipeTargets<'a> {
    scene: &'a Scene,
    offer: Option<(&'a mut Poses, &'a mut Recipes)>,
}

impl<'a> RecipeTargets<'a> {
    pub(super) fn new(scene: &'a Scene, poses: &'a mut Poses, recipes: &'a mut Recipes) -> Self {
        Self { scene, offer: Some((poses, recipes)) }
    }

    /// An offer of nothing.
    #[doc(hidden)]
    pub fn none(scene: &'a Scene) -> Self {
        Self { scene, offer: None }
    }

    /// The scene being drawn.
    #[doc(hidden)]
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// Asks `writer` about each character, by rising index.
    #[doc(hidden)]
    #[inline]
    pub fn answer(self, writer: &mut impl RecipeWriter) {
        if let Some((poses, recipes)) = self.offer {
            poses.offer_recipes(self.scene, recipes, writer);
        }
    }
}

impl fmt::Debug for RecipeTargets<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecipeTargets").field("is_offered", &self.offer.is_some()).finish_non_exhaustive()
    }
}
