//! Cameras and culling.

use std::f32::consts::PI;

use bytemuck::Zeroable;
use rigwork_scene::{Aabb, DepthDirection, Projection, View};

use crate::failure::{Failure, Result, RigworkResult, guard};
use crate::handles::{Handle, handle};
use crate::pointers::Out;
use crate::scene::{RigworkInstance, RigworkScene, read_scene};
use crate::values::{RigworkBounds, RigworkVec3, finite};

/// A camera. It remembers each instance's level of detail, so use one for each camera of the game.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkView {
    pub bits: u64,
}
handle!(RigworkView, View, "view");

/// An instance that a view sees.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkVisible {
    pub instance: RigworkInstance,
    /// Its level of detail.
    pub level: u32,
    /// Its diameter over the picture's height.
    pub screen_size: f32,
}

pub(crate) fn checked_aspect(aspect: f32) -> Result<f32> {
    let is_usable = aspect.is_normal() && aspect > 0.0;
    is_usable
        .then_some(aspect)
        .ok_or_else(|| Failure::invalid(format_args!("`aspect` is {aspect}, and must be above zero")))
}

/// It starts at the origin, looking down -Z with a perspective of 40 degrees.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_view_create(view: Out<RigworkView>) -> RigworkResult {
    guard(|| view.put("view", || Ok(RigworkView::create(View::looking_at(glam::Vec3::ZERO, glam::Vec3::NEG_Z)))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_view_destroy(view: RigworkView) -> RigworkResult {
    guard(|| view.destroy())
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_view_look_at(view: RigworkView, eye: RigworkVec3, target: RigworkVec3) -> RigworkResult {
    guard(|| {
        view.write(|view| {
            view.look_at(eye.checked("eye")?, target.checked("target")?);
            Ok(())
        })
    })
}

/// `fov_y` is in radians, from top to bottom. With a `far_plane` of zero there is none.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_view_set_perspective(
    view: RigworkView,
    fov_y: f32,
    near_plane: f32,
    far_plane: f32,
) -> RigworkResult {
    guard(|| {
        view.write(|view| {
            finite(&[near_plane, far_plane], "near_plane or far_plane")?;
            if !(fov_y > 0.0 && fov_y < PI && near_plane > 0.0 && (far_plane == 0.0 || far_plane > near_plane)) {
                return Err(Failure::invalid(
                    "`fov_y` must lie between 0 and pi, and the planes must be ahead and in order",
                ));
            }
            view.projection = Projection::Perspective {
                fov_y,
                aspect: None,
                near: near_plane,
                far: (far_plane > 0.0).then_some(far_plane),
            };
            Ok(())
        })
    })
}

/// Keeps the view's direction, and moves it so that `bounds` fill a picture whose width over height is `aspect`.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_view_frame(view: RigworkView, bounds: RigworkBounds, aspect: f32) -> RigworkResult {
    guard(|| {
        view.write(|view| {
            view.frame(
                &Aabb { min: bounds.min.checked("bounds")?, max: bounds.max.checked("bounds")? },
                checked_aspect(aspect)?,
            );
            Ok(())
        })
    })
}

/// Writes 16 numbers, column by column: the matrix from the world to clip space, where +Y is up and depth
/// runs from 0 to 1, or if `reversed_depth` from 1 to 0.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_view_matrix(
    view: RigworkView,
    aspect: f32,
    reversed_depth: bool,
    mut columns: Out<f32>,
) -> RigworkResult {
    guard(|| {
        view.read(|view| {
            let direction = if reversed_depth { DepthDirection::Reversed } else { DepthDirection::Forward };
            let matrix = view.projection_matrix(checked_aspect(aspect)?, direction) * view.view_matrix();
            matrix.write_cols_to_slice(columns.slice(16, "columns")?);
            Ok(())
        })
    })
}

/// Lists the instances that the view sees. Room for all of the scene's is always enough.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_view_cull(
    view: RigworkView,
    scene: RigworkScene,
    aspect: f32,
    mut visible: Out<RigworkVisible>,
    capacity: usize,
    count: Out<usize>,
) -> RigworkResult {
    read_scene(scene, |world| {
        view.write(|view| {
            let visibility = view.cull(&world.scene, checked_aspect(aspect)?);
            let seen = visibility.iter().filter(|seen| seen.in_view);
            let listed = seen.map(|seen| RigworkVisible {
                instance: seen.instance.into(),
                level: seen.level as u32,
                screen_size: seen.screen_size,
            });
            visible.list(capacity, "visible", &count, listed)
        })
    })
}
