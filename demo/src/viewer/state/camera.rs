//! A camera that orbits a point, and glides to where it is sent.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{EulerRot, Quat, Vec2, Vec3};
use rigwork_scene::{Aabb, LodSettings, Projection, View};

use super::world::World;
use crate::flags::CameraFlags;
use crate::stage::Subject;

/// A glide covers all but 1/e of its way in this many seconds.
const GLIDE_TIME: f32 = 0.07;
/// In radians a second.
const TURNTABLE_SPEED: f32 = 0.5;
/// As a share of the distance to the target. Depth is reversed, so it costs no precision.
const NEAR_PLANE: f32 = 0.005;
/// How near and how far the camera can be, in radii of the scene.
const NEAREST: f32 = 1e-4;
const FARTHEST: f32 = 1e3;
/// In radians, or as a share of the distance: about a pixel.
const UNSEEN_MOVE: f32 = 1e-3;

#[derive(Debug, Clone, Copy, PartialEq)]
struct Orbit {
    target: Vec3,
    yaw: f32,
    pitch: f32,
    distance: f32,
}

impl Orbit {
    fn of(view: &View, target: Vec3) -> Self {
        let back = -view.forward();
        let distance = view.eye.distance(target).max(f32::MIN_POSITIVE.sqrt());
        Self { target, yaw: back.x.atan2(back.z), pitch: back.y.clamp(-1.0, 1.0).asin(), distance }
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0)
    }

    /// Goes `share` of the way to `goal`, and all of it once the rest could not be seen.
    fn toward(self, goal: Self, share: f32) -> Self {
        // It turns the shorter way round, and its distance changes by equal factors.
        let turn = (goal.yaw - self.yaw + PI).rem_euclid(TAU) - PI;
        let tilt = goal.pitch - self.pitch;
        let zoom = (goal.distance / self.distance).ln();
        let travel = goal.target - self.target;
        let next = Self {
            target: self.target + travel * share,
            yaw: self.yaw + turn * share,
            pitch: self.pitch + tilt * share,
            distance: self.distance * (zoom * share).exp(),
        };
        let left = (turn.abs() + tilt.abs() + zoom.abs() + travel.length() / goal.distance) * (1.0 - share);
        // Far from the origin, rounding can stop it short.
        if left > UNSEEN_MOVE && next != self { next } else { goal }
    }
}

/// What the camera keeps in view as the window or the crowd changes.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Framing {
    /// What the flags ask for, with the bounds, aspect and field of view that it was last fitted to.
    Home(Option<(Aabb, f32, f32)>),
    Everything,
    Free,
}

pub struct Camera {
    pub view: View,
    /// The field of view, and the file's camera if it looks through one.
    pub flags: CameraFlags,
    pub is_turning: bool,
    now: Orbit,
    goal: Orbit,
    framing: Framing,
    aspect: f32,
    scene_radius: f32,
}

impl Camera {
    pub fn new(flags: &CameraFlags) -> Self {
        let (view, target) = Subject::from(Aabb::EMPTY).view(flags, 1.0, false);
        let now = Orbit::of(&view, target);
        Self {
            view,
            flags: flags.clone(),
            is_turning: false,
            now,
            goal: now,
            framing: Framing::Home(None),
            aspect: 0.0,
            scene_radius: 1.0,
        }
    }

    /// Places the view for a picture whose width over height is `aspect`, after `seconds` have passed.
    pub fn update(&mut self, world: &World, aspect: f32, seconds: f32) {
        // Nothing was in view to glide from, or the picture has a new shape anyway.
        let jumps = aspect != self.aspect;
        self.aspect = if world.subject.bounds.is_empty() { 0.0 } else { aspect };
        self.scene_radius =
            Some(world.subject.bounds.sphere().radius).filter(|radius| radius.is_normal()).unwrap_or(1.0).abs();
        if self.follow_file_camera(world, aspect) {
            return;
        }
        if self.is_turning {
            self.orbit(Vec2::X * TURNTABLE_SPEED * seconds);
        }

        // Find the goal, and then glide toward it.
        let setting = (world.subject.bounds, aspect, self.flags.fov);
        match self.framing {
            // Fitting visits every vertex, so it is done only when something has changed.
            Framing::Home(fitted) if fitted == Some(setting) => {}
            Framing::Home(_) => {
                self.framing = Framing::Home(Some(setting));
                let (view, target) = world.subject.view(&self.flags, aspect, false);
                self.goal = Orbit::of(&view, target);
            }
            Framing::Everything => self.goal = self.framing_of(&world.subject.bounds, aspect),
            Framing::Free => {}
        }
        self.now = if jumps { self.goal } else { self.now.toward(self.goal, 1.0 - (-seconds / GLIDE_TIME).exp()) };
        self.view.rotation = self.now.rotation();
        self.view.eye = self.now.target - self.view.forward() * self.now.distance;
        let near = self.now.distance * NEAR_PLANE;
        self.view.projection = Projection::Perspective { fov_y: self.flags.fov, aspect: None, near, far: None };
    }

    fn follow_file_camera(&mut self, world: &World, aspect: f32) -> bool {
        let Some(instance) = world.instance().filter(|_| self.flags.uses_file_camera()) else { return false };
        if self.flags.follow(&mut self.view, aspect, &instance.assets(), instance).is_err() {
            // A reload has taken the camera away.
            self.go_home();
            return false;
        }
        // Dragging takes over from here, around the middle of what the file's camera sees.
        let depth =
            (world.subject.bounds.center() - self.view.eye).dot(self.view.forward()).max(self.scene_radius * 0.1);
        self.now = Orbit::of(&self.view, self.view.eye + self.view.forward() * depth);
        self.goal = self.now;
        true
    }

    fn framing_of(&self, bounds: &Aabb, aspect: f32) -> Orbit {
        let mut view = View::default();
        view.rotation = self.goal.rotation();
        view.projection = Projection::perspective(self.flags.fov);
        let target = view.frame(bounds, aspect);
        Orbit { target, distance: Orbit::of(&view, target).distance, ..self.goal }
    }

    pub fn is_moving(&self) -> bool {
        self.now != self.goal || self.is_turning && !self.flags.uses_file_camera()
    }

    /// A fade between levels of detail takes several frames, which a picture at rest will not get.
    pub fn allow_lod_fades(&mut self, allowed: bool) {
        self.view.lod.transition_frames = if allowed { LodSettings::default().transition_frames } else { 0 };
    }

    /// The ray through a point of the picture, from (0, 0) at the top left to (1, 1).
    pub fn ray_through(&self, point: Vec2) -> (Vec3, Vec3) {
        self.view.ray_through(point, self.aspect)
    }

    fn take_over(&mut self, framing: Framing) {
        self.framing = framing;
        self.flags.camera = None;
    }

    /// Turns the scene with the hand, by radians to the right and down.
    pub fn orbit(&mut self, by: Vec2) {
        self.take_over(Framing::Free);
        for orbit in [&mut self.now, &mut self.goal] {
            orbit.yaw = (orbit.yaw - by.x) % TAU;
            orbit.pitch = (orbit.pitch + by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        }
    }

    /// Slides the scene with the hand, by heights of the picture to the right and down.
    pub fn pan(&mut self, by: Vec2) {
        self.take_over(Framing::Free);
        let height = 2.0 * self.now.distance * (self.flags.fov * 0.5).tan();
        let shift = self.now.rotation() * Vec3::new(-by.x, by.y, 0.0) * height;
        self.now.target += shift;
        self.goal.target += shift;
    }

    /// Magnifies by `factor`, and keeps in place what is `from_middle` heights of the picture to the right and down.
    pub fn zoom(&mut self, factor: f32, from_middle: Vec2) {
        self.take_over(Framing::Free);
        let distance = (self.goal.distance / factor).max(self.scene_radius * NEAREST).min(self.scene_radius * FARTHEST);
        let across = from_middle * 2.0 * (self.flags.fov * 0.5).tan() * (self.goal.distance - distance);
        self.goal.target += self.goal.rotation() * Vec3::new(across.x, -across.y, 0.0);
        self.goal.distance = distance;
    }

    /// Brings `point` to the middle, and orbits it from now on.
    pub fn center_on(&mut self, point: Vec3) {
        self.take_over(Framing::Free);
        let distance = self.view.eye.distance(point).max(self.scene_radius * NEAREST);
        self.goal = Orbit { target: point, distance, ..self.goal };
    }

    /// Fills the picture with `bounds`, from the direction that it looks in now.
    pub fn frame(&mut self, bounds: &Aabb) {
        self.take_over(Framing::Free);
        if self.aspect > 0.0 && !bounds.is_empty() {
            self.goal = self.framing_of(bounds, self.aspect);
        }
    }

    pub fn keep_everything_in_view(&mut self) {
        if self.framing == Framing::Free {
            self.framing = Framing::Everything;
        }
    }

    pub fn go_home(&mut self) {
        self.take_over(Framing::Home(None));
        self.is_turning = false;
    }
}
