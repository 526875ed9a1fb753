//! Where the camera is, and how much detail it sees.

use glam::{Vec2, Vec3};
use rigwork_scene::{Assets, CameraId, ModelInstance, View};

use super::{unknown_name, values};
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
    /// See everything from this direction, in degrees: round from +Z toward +X, and up
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = direction, allow_hyphen_values = true, conflicts_with = "eye")]
    pub orbit: Option<Vec2>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", default_value = "30", value_parser = values::field_of_view)]
    pub fov: f32,
    /// Look through one of the file's cameras
    #[arg(long, value_name = "NAME|INDEX", conflicts_with_all = ["eye", "target", "orbit", "fov"])]
    pub camera: Option<String>,
    /// Each step of 1 picks levels of detail as for half the screen size
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::finite, allow_hyphen_values = true)]
    lod_bias: f32,
    /// Draw everything at this level of detail
    #[arg(long, value_name = "N")]
    force_lod: Option<usize>,
}

impl CameraFlags {
    /// Applies the flags to a view that frames everything and looks at `target`. Returns what it then looks at.
    /// A camera of the file's is applied by [`follow`](Self::follow).
    pub fn adjust(&self, view: &mut View, target: Vec3) -> Vec3 {
        view.lod.bias = self.lod_bias;
        view.lod.forced_level = self.force_lod;
        match (self.orbit, self.target) {
            // Looking straight down, only the turn that the view has says which way is up.
            (Some(_), None) if self.eye.is_none() => {}
            (Some(_), Some(other)) if self.eye.is_none() => view.eye += other - target,
            _ => view.look_at(self.eye.unwrap_or(view.eye), self.target.unwrap_or(target)),
        }
        self.target.unwrap_or(target)
    }

    /// Does what `--eye` and `--target` do.
    #[cfg(feature = "lua")]
    pub fn aim(&mut self, eye: Vec3, target: Vec3) {
        self.eye = Some(eye);
        self.target = Some(target);
    }

    pub fn uses_file_camera(&self) -> bool {
        self.camera.is_some()
    }

    /// The camera that `--camera` names. A number is an index when there is such a camera, and otherwise a name.
    pub fn index(&self, assets: &Assets) -> Result<Option<usize>> {
        let Some(name) = &self.camera else { return Ok(None) };
        let names = assets.cameras().iter().map(|camera| camera.name.as_str());
        let number = name.parse::<usize>().ok();
        let found =
            number.filter(|&index| index < names.len()).or_else(|| names.clone().position(|known| known == name));
        found.map(Some).ok_or_else(|| match number {
            Some(index) => format!("there is no camera {index}; the model has {}", names.len()).into(),
            None => unknown_name("camera", name, names),
        })
    }

    /// Moves `view` to the camera that `--camera` names, as `instance` has it now. `aspect` is the picture's.
    pub fn follow(&self, view: &mut View, aspect: f32, assets: &Assets, instance: &ModelInstance) -> Result<()> {
        let Some(index) = self.index(assets)? else { return Ok(()) };
        let projection = instance.projection(CameraId::new(index));
        view.fit_projection(projection.unwrap_or(assets.cameras()[index].projection), aspect);
        let carriers = instance.nodes().iter().filter(|node| node.camera() == Some(CameraId::new(index)));
        let carrier = carriers.min_by_key(|node| !node.is_in_scene());
        view.set_placement(&carrier.ok_or_else(|| format!("no node carries camera {index}"))?.global());
        Ok(())
    }
}

/// Degrees, giving radians.
fn direction(text: &str) -> Result<Vec2, &'static str> {
    const EXPECTED: &str = "expected an azimuth and an elevation from -90 to 90, in degrees, as in 45,20";
    let (around, up) = text.split_once(',').ok_or(EXPECTED)?;
    match (values::finite(around), values::finite(up)) {
        (Ok(around), Ok(up)) if up.abs() <= 90.0 => Ok(Vec2::new(around.to_radians(), up.to_radians())),
        _ => Err(EXPECTED),
    }
}
