//! Where the camera is, and how much detail it sees.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use rigwork_scene::{Aabb, CameraId, Model, Nodes, Projection, View};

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
    fov: f32,
    /// Look through one of the file's cameras
    #[arg(long, value_name = "N", conflicts_with_all = ["eye", "target", "fov"])]
    camera: Option<usize>,
    /// Each step of 1 picks levels of detail as for half the screen size
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::finite, allow_hyphen_values = true)]
    lod_bias: f32,
    /// Draw everything at this level of detail
    #[arg(long, value_name = "N")]
    force_lod: Option<usize>,
}

impl CameraFlags {
    /// The view of a scene within `bounds`, and the point that it looks at. `aspect` is the picture's width over its
    /// height. A `circling` camera leaves room for every side. A camera of the file's is placed by [`follow`](Self::follow).
    pub fn view(&self, bounds: &Aabb, aspect: f32, circling: bool) -> (View, Vec3) {
        let mut view = View::looking_at(flattering_direction(bounds), Vec3::ZERO);
        (view.lod.bias, view.lod.forced_level) = (self.lod_bias, self.force_lod);
        view.projection = Projection::perspective(self.fov);
        let middle = view.frame(bounds, aspect);
        if circling {
            let (mut turned, start) = (view.clone(), view.rotation);
            let distance_needed = |step: u8| {
                turned.rotation = Quat::from_rotation_y(f32::from(step) * TAU / 24.0) * start;
                turned.frame(bounds, aspect).distance(turned.eye)
            };
            view.eye = middle - view.forward() * (0..24).map(distance_needed).fold(0.0, f32::max);
        }
        let target = self.target.unwrap_or(middle);
        view.look_at(self.eye.unwrap_or(view.eye), target);
        view.fit_depth(bounds);
        (view, target)
    }

    pub fn uses_file_camera(&self) -> bool {
        self.camera.is_some()
    }

    /// Moves `view` to the camera that `--camera` names, where `nodes` have it now.
    pub fn follow(&self, view: &mut View, model: &Model, nodes: &Nodes) -> Result<()> {
        let Some(index) = self.camera else { return Ok(()) };
        let cameras = model.assets().cameras();
        let missing = || format!("there is no camera {index}; the model has {}", cameras.len());
        view.projection = cameras.get(index).ok_or_else(missing)?.projection;
        let carriers = nodes.iter().filter(|node| node.camera() == Some(CameraId::new(index)));
        let carrier = carriers.min_by_key(|node| !node.is_in_scene());
        view.set_placement(&carrier.ok_or_else(|| format!("no node carries camera {index}"))?.global());
        Ok(())
    }
}

/// From the front and a little to the side; from higher up the flatter the scene lies.
fn flattering_direction(bounds: &Aabb) -> Vec3 {
    let size = bounds.size();
    let flatness = 1.0 - (2.0 * size.y / size.z.min(size.x).max(f32::MIN_POSITIVE)).min(1.0);
    let (elevation, azimuth) = ((14.0 + 18.0 * flatness).to_radians(), 28f32.to_radians());
    Vec3::new(azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos())
}
