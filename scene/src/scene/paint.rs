//! Paints an instance in the pose that an animator gives it.

use crate::{Brush, Error, InstanceId, Mat3x4, PoseRequest, PoseTargets, Result, Scene};

impl Scene {
    /// As [`ModelInstance::paint`](crate::ModelInstance::paint), in the pose that the instance is drawn in. As a
    /// renderer does, it asks `pose` for that if the instance has
    /// [animated bounds](crate::ModelInstance::set_animated_bounds).
    ///
    /// # Errors
    /// When there is no such instance, or its model has released its CPU copies.
    pub fn paint_animated(
        &mut self,
        id: InstanceId,
        brush: &Brush,
        pose: impl FnOnce(PoseTargets<'_>),
    ) -> Result<usize> {
        let instance = self.get(id).ok_or_else(|| Error::not_found(format_args!("instance {}", id.index())))?;
        let layout = instance.nodes().layout();
        let mut requests = [PoseRequest::new(id, 0, 0, f32::INFINITY)];
        let mut palette = vec![Mat3x4::IDENTITY; layout.palette_len()];
        let mut weights = vec![0.0; layout.weight_count()];
        if instance.animated_bounds().is_some() {
            pose(PoseTargets::new(self, &mut requests, &mut palette, &mut weights));
        }
        if requests[0].written {
            self[id].paint_posed(brush, palette.into_iter(), &weights)
        } else {
            self[id].paint(brush)
        }
    }
}
