//! Where the camera is, and how much detail it sees.

use glam::Vec3;
use rigwork_scene::{Assets, CameraId, ModelInstance, View};

use super::values;
use crate::Result;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Camera")]
pub struct CameraFlags {
    /// Where the camera is [default: far enough to see everything]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What it looks at [default: the middle of everything]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", default_value = "30", value_parser = values::field_of_view)]
    pub fov: f32,
    /// Look through one of the file's cameras
    #[arg(long, value_name = "N", conflicts_with_all = ["eye", "target", "fov"])]
    pub camera: Option<usize>,
    /// Each step of 1 picks levels of detail as for half the screen size
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::finite, allow_hyphen_values = true)]
    lod_bias: f32,
    /// Draw everything at this level of detail
    #[arg(long, value_name = "N")]
    force_lod: Option<usize>,
}

impl CameraFlags {
    /// Applies the flags to a view that frames everything and looks at `target`. Returns what it then looks at.
    /// A camera of the file's is placed by [`follow`](Self::follow).
    pub fn adjust(&self, view: &mut View, target: Vec3) -> Vec3 {
        (view.lod.bias, view.lod.forced_level) = (self.lod_bias, self.force_lod);
        let target = self.target.unwrap_or(target);
        view.look_at(self.eye.unwrap_or(view.eye), target);
        target
    }

    /// Does what `--eye` and `--target` do.
    #[cfg(feature = "lua")]
    pub fn aim(&mut self, eye: Vec3, target: Vec3) {
        (self.eye, self.target) = (Some(eye), Some(target));
    }

    pub fn uses_file_camera(&self) -> bool {
        self.camera.is_some()
    }

    /// Moves `view` to the camera that `--camera` names, as `instance` has it now. `aspect` is the picture's.
    pub fn follow(&self, view: &mut View, aspect: f32, assets: &Assets, instance: &ModelInstance) -> Result<()> {
        let Some(index) = self.camera else { return Ok(()) };
        let missing = || format!("there is no camera {index}; the model has {}", assets.cameras().len());
        view.fit_projection(instance.projection(CameraId::new(index)).ok_or_else(missing)?, aspect);
        let carriers = instance.nodes().iter().filter(|node| node.camera() == Some(CameraId::new(index)));
        let carrier = carriers.min_by_key(|node| !node.is_in_scene());
        view.set_placement(&carrier.ok_or_else(|| format!("no node carries camera {index}"))?.global());
        Ok(())
    }
}
