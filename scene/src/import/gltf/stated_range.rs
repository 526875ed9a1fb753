//! An accessor's `min` and `max` are never relied on here, but other programs frame and cull by them.

use rigwork_glb::{AccessorIndex, ComponentType};

use super::Importer;
use crate::WarningKind;

/// The share of the range that rounding and lossy compression may shift its ends by.
const SLACK: f32 = 0.01;

impl Importer<'_, '_> {
    /// Warns if the accessor states another range than was measured. Unless that was over the `whole` of it, only a
    /// range that is too narrow shows.
    pub(super) fn check_stated_range(&mut self, index: AccessorIndex, low: &[f32], high: &[f32], whole: bool) {
        let accessor = &self.document[index];
        if accessor.component_type != ComponentType::F32 {
            return;
        }
        let extent = low.iter().zip(high).map(|(low, high)| high - low).fold(0.0, f32::max);
        let is_wrong = |stated: &[f32], measured: &[f32], outward: f32| {
            stated.iter().zip(measured).any(|(stated, measured)| {
                let beyond = (measured - stated) * outward;
                let slack = SLACK * extent.max(SLACK * measured.abs());
                beyond > slack || (whole && -beyond > slack)
            })
        };
        if is_wrong(&accessor.min, low, -1.0) || is_wrong(&accessor.max, high, 1.0) {
            let message = "min or max does not match the data, and is ignored";
            self.warn(WarningKind::Repaired, format_args!("/accessors/{index}"), message);
        }
    }
}
