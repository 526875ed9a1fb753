//! The dialog that shows one image, from the whole of it down to single texels.
//!
//! The part in view is resampled here, one texel for each pixel of the screen. So an image may be larger than the
//! overlay's textures, and magnified texels stay square.

use egui::{
    Color32, ColorImage, Context, CursorIcon, Id, Modal, Pos2, Rect, Sense, TextureHandle, TextureOptions, Ui, Vec2,
    vec2,
};
use rigwork_scene::{Image, Pixels};

use super::kit::{self, theme};

const CHANNELS: [(Channels, &str); 6] = [
    (Channels::Color, "RGB"),
    (Channels::OverChecks, "RGBA"),
    (Channels::One(0), "R"),
    (Channels::One(1), "G"),
    (Channels::One(2), "B"),
    (Channels::One(3), "A"),
];
/// In pixels of the screen for each texel.
const MOST_ZOOM: f32 = 64.0;
/// Scrolling this many points doubles the zoom.
const POINTS_A_DOUBLING: f32 = 200.0;
/// The side of the squares that show through transparency, in pixels.
const CHECK_SIDE: usize = 8;
/// A pixel that covers many texels averages up to this many along each side.
const MOST_SAMPLES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Channels {
    Color,
    OverChecks,
    /// As grey.
    One(usize),
}

/// All that decides what is in view.
#[derive(Clone, Copy, PartialEq)]
struct Lens {
    /// The point of the image that lies in the middle, in texels.
    center: Pos2,
    /// In pixels for each texel.
    zoom: f32,
    /// In pixels.
    size: [usize; 2],
    channels: Channels,
}

pub struct TextureDialog {
    image: Image,
    title: String,
    lens: Lens,
    resampled: Option<(Lens, TextureHandle)>,
}

impl TextureDialog {
    /// Starts at full size: one pixel for each texel.
    pub fn new(image: &Image, title: String) -> Self {
        let center = (size_of(image) / 2.0).floor().to_pos2();
        let lens = Lens { center, zoom: 1.0, size: [1; 2], channels: Channels::Color };
        Self { image: image.clone(), title, lens, resampled: None }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, context: &Context) -> bool {
        let largest = context.input(|input| input.max_texture_side) as f32 / context.pixels_per_point();
        let room = (context.content_rect().size() - vec2(70.0, 160.0)).clamp(Vec2::splat(32.0), Vec2::splat(largest));
        let dialog = Modal::new(Id::new("texture")).frame(theme::floating(14)).show(context, |ui| {
            ui.set_width(room.x);
            let is_closed = kit::dialog_title(ui, &self.title);
            ui.horizontal(|ui| self.controls(ui));
            let pointed = self.picture(ui, room);
            let size = format!("{} × {}  ·  {:.0}%", self.image.width(), self.image.height(), self.lens.zoom * 100.0);
            kit::fact(ui, &size, pointed.as_deref().unwrap_or("Drag to pan  ·  Scroll to zoom"));
            is_closed
        });
        !(dialog.inner || dialog.should_close())
    }

    fn controls(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 3.0;
        let fitting = self.fitting_zoom();
        if ui.selectable_label(self.lens.zoom == 1.0, "Full size").clicked() {
            self.lens.zoom = 1.0;
        }
        if ui.selectable_label(self.lens.zoom == fitting, "Fit").clicked() {
            self.lens.zoom = fitting;
            self.lens.center = (size_of(&self.image) / 2.0).to_pos2();
        }
        ui.add_space(14.0);
        for (channels, name) in CHANNELS {
            ui.selectable_value(&mut self.lens.channels, channels, name);
        }
    }

    /// The zoom at which all of the image is just in view.
    fn fitting_zoom(&self) -> f32 {
        (Vec2::from(self.lens.size.map(|side| side as f32)) / size_of(&self.image)).min_elem()
    }

    /// Describes the texel under the pointer, if there is one.
    fn picture(&mut self, ui: &mut Ui, room: Vec2) -> Option<String> {
        let (area, response) = ui.allocate_exact_size(room, Sense::drag());
        let scale = ui.pixels_per_point();
        self.lens.size = [room.x, room.y].map(|side| (side * scale) as usize);
        let corner = ((area.min.to_vec2() * scale).round() / scale).to_pos2();
        let area = Rect::from_min_size(corner, Vec2::from(self.lens.size.map(|side| side as f32)) / scale);

        // Zoom about the pointer, and then follow the drag.
        let pointer = response.hover_pos().map(|at| (at - area.center()) * scale);
        let scrolled = ui.input(|input| (input.smooth_scroll_delta.y / POINTS_A_DOUBLING).exp2() * input.zoom_delta());
        if let Some(pointer) = pointer.filter(|_| scrolled != 1.0) {
            let zoom = (self.lens.zoom * scrolled).max(self.fitting_zoom().min(1.0)).min(MOST_ZOOM);
            self.lens.center += pointer / self.lens.zoom - pointer / zoom;
            self.lens.zoom = zoom;
        }
        let dragged = self.lens.center - response.drag_delta() * scale / self.lens.zoom;
        self.lens.center = dragged.clamp(Pos2::ZERO, size_of(&self.image).to_pos2());
        response.on_hover_cursor(CursorIcon::Crosshair);

        let pixels = match self.image.pixels() {
            Ok(pixels) => pixels,
            Err(error) => return Some(crate::output::printable(&error.to_string())),
        };
        if self.resampled.as_ref().is_none_or(|(lens, _)| *lens != self.lens) {
            let texture = ui.ctx().load_texture("texture", self.lens.resample(pixels), TextureOptions::NEAREST);
            self.resampled = Some((self.lens, texture));
        }
        egui::Image::new((self.resampled.as_ref()?.1.id(), area.size())).paint_at(ui, area);

        let point = self.lens.center + pointer? / self.lens.zoom;
        let [red, green, blue, alpha] = texel_at(pixels, point)?;
        Some(format!("Texel {}, {}:  {red}  {green}  {blue}  {alpha}", point.x as u32, point.y as u32))
    }
}

impl Lens {
    fn resample(&self, pixels: &Pixels) -> ColorImage {
        let [width, height] = self.size;
        let colors = (0..width * height).map(|index| self.pixel(pixels, index % width, index / width));
        ColorImage::new(self.size, colors.collect())
    }

    fn pixel(&self, pixels: &Pixels, x: usize, y: usize) -> Color32 {
        // Average a grid of points within the pixel.
        let samples = (self.zoom.recip().ceil() as usize).clamp(1, MOST_SAMPLES);
        let corner = vec2(x as f32, y as f32) - Vec2::from(self.size.map(|side| (side / 2) as f32));
        let mut sum = [0; 4];
        for sample in 0..samples * samples {
            let within = vec2((sample % samples) as f32 + 0.5, (sample / samples) as f32 + 0.5) / samples as f32;
            let Some(texel) = texel_at(pixels, self.center + (corner + within) / self.zoom) else { return theme::BAR };
            for (total, value) in sum.iter_mut().zip(texel) {
                *total += usize::from(value);
            }
        }
        let mean = sum.map(|total| (total / (samples * samples)) as u8);

        let color = Color32::from_rgb(mean[0], mean[1], mean[2]);
        match self.channels {
            Channels::Color => color,
            Channels::One(channel) => Color32::from_gray(mean[channel]),
            Channels::OverChecks => {
                let check =
                    if (x / CHECK_SIDE + y / CHECK_SIDE).is_multiple_of(2) { theme::RAIL } else { theme::MUTED };
                check.lerp_to_gamma(color, f32::from(mean[3]) / 255.0)
            }
        }
    }
}

fn size_of(image: &Image) -> Vec2 {
    vec2(image.width() as f32, image.height() as f32)
}

/// `None` outside the image.
fn texel_at(pixels: &Pixels, point: Pos2) -> Option<[u8; 4]> {
    let [x, y] = [point.x as usize, point.y as usize];
    let is_inside = point.x >= 0.0 && point.y >= 0.0 && x < pixels.width() as usize && y < pixels.height() as usize;
    is_inside.then(|| pixels.rgba().as_chunks().0[y * pixels.width() as usize + x])
}
