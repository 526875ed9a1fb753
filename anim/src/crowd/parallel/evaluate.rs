//! Shares the posing of a crowd.

use rigwork_scene::{PoseRequest, Scene};

use crate::Animators;
use crate::crowd::evaluate::{GROUPED, Output};

/// Posing this many characters takes several times longer than handing them to another thread.
const SHARE: usize = GROUPED / 2;

impl Animators {
    /// Leaves unanswered what it cannot share out: distant characters, edited ones, and requests that are out of order.
    pub(in crate::crowd) fn pose_on_all_cores(&self, scene: &Scene, requests: &mut [PoseRequest], out: &mut Output) {
        if self.shares_posing(requests.len()) {
            self.pose_in_halves(scene, requests, out);
        }
    }

    pub(in crate::crowd) fn shares_posing(&self, characters: usize) -> bool {
        characters > GROUPED && self.may_use_threads()
    }

    fn pose_in_halves(&self, scene: &Scene, requests: &mut [PoseRequest], out: &mut Output) {
        if requests.len() <= SHARE {
            return self.pose_near(scene, requests, out);
        }
        // Whole multiples of the lanes waste none.
        let (early, late) = requests.split_at_mut((requests.len() / 2).next_multiple_of(crate::simd::TILE));
        if let Some((mut early_out, mut late_out)) = out.split_before(&late[0]) {
            rayon::join(
                || self.pose_in_halves(scene, early, &mut early_out),
                || self.pose_in_halves(scene, late, &mut late_out),
            );
        }
    }
}

impl Output<'_> {
    fn split_before(&mut self, request: &PoseRequest) -> Option<(Output<'_>, Output<'_>)> {
        let Self { first_matrix, first_weight, .. } = *self;
        let PoseRequest { palette_start, weights_start, .. } = *request;
        let palettes = self.palettes.split_at_mut_checked(palette_start.checked_sub(first_matrix)?)?;
        let weights = self.weights.split_at_mut_checked(weights_start.checked_sub(first_weight)?)?;
        Some((
            Output { palettes: palettes.0, weights: weights.0, first_matrix, first_weight },
            Output {
                palettes: palettes.1,
                weights: weights.1,
                first_matrix: palette_start,
                first_weight: weights_start,
            },
        ))
    }
}
