//! Line icons on a grid of 16 by 16, drawn and not taken from a font, so that they are sharp at any scale.

use egui::{Color32, Painter, Pos2, Shape, Stroke, vec2};

type Points = &'static [[f32; 2]];

enum Part {
    Line(Points),
    Loop(Points),
    /// Convex, and clockwise.
    Solid(Points),
    Ring(f32, f32, f32),
    Dot(f32, f32, f32),
}

use Part::{Dot, Line, Loop, Ring, Solid};

#[derive(Clone, Copy)]
pub struct Icon(&'static [Part]);

const EYE: Part = Loop(&[
    [1., 8.],
    [3., 5.3],
    [5.5, 3.9],
    [8., 3.5],
    [10.5, 3.9],
    [13., 5.3],
    [15., 8.],
    [13., 10.7],
    [10.5, 12.1],
    [8., 12.5],
    [5.5, 12.1],
    [3., 10.7],
]);
const HEXAGON: Part = Loop(&[[8., 1.], [14.2, 4.5], [14.2, 11.5], [8., 15.], [1.8, 11.5], [1.8, 4.5]]);

#[rustfmt::skip]
impl Icon {
    pub const FOLDER: Self = Self(&[Loop(&[[1.5, 3.], [6., 3.], [7.5, 5.], [14.5, 5.], [14.5, 13.5], [1.5, 13.5]])]);
    pub const SAVE: Self = Self(&[
        Line(&[[8., 1.5], [8., 10.]]), Line(&[[4.5, 6.5], [8., 10.], [11.5, 6.5]]),
        Line(&[[2., 10.], [2., 14.], [14., 14.], [14., 10.]]),
    ]);
    pub const UNDO: Self = Self(&[
        Line(&[[5.5, 2.5], [2., 6.], [5.5, 9.5]]),
        Line(&[[2., 6.], [10., 6.], [12.7, 7.], [13.8, 9.7], [12.7, 12.5], [10., 13.5], [7., 13.5]]),
    ]);
    pub const REDO: Self = Self(&[
        Line(&[[10.5, 2.5], [14., 6.], [10.5, 9.5]]),
        Line(&[[14., 6.], [6., 6.], [3.3, 7.], [2.2, 9.7], [3.3, 12.5], [6., 13.5], [9., 13.5]]),
    ]);
    pub const CUBE: Self = Self(&[HEXAGON, Line(&[[1.8, 4.5], [8., 8.], [14.2, 4.5]]), Line(&[[8., 8.], [8., 15.]])]);
    pub const WIREFRAME: Self = Self(&[
        Loop(&[[8., 1.5], [15., 14.], [1., 14.]]), Loop(&[[4.5, 7.75], [11.5, 7.75], [8., 14.]]),
    ]);
    pub const BONE: Self = Self(&[
        Ring(3., 13., 1.8), Ring(13.3, 2.7, 1.4), Loop(&[[4.3, 11.7], [4., 7.5], [12.3, 3.7], [8.5, 12.]]),
    ]);
    pub const GROUND: Self = Self(&[
        Loop(&[[4., 4.], [12., 4.], [15.5, 13.], [0.5, 13.]]), Line(&[[8., 4.], [8., 13.]]), Line(&[[2.5, 7.8], [13.5, 7.8]]),
    ]);
    pub const FRAME: Self = Self(&[
        Line(&[[1.5, 5.5], [1.5, 1.5], [5.5, 1.5]]), Line(&[[10.5, 1.5], [14.5, 1.5], [14.5, 5.5]]),
        Line(&[[14.5, 10.5], [14.5, 14.5], [10.5, 14.5]]), Line(&[[5.5, 14.5], [1.5, 14.5], [1.5, 10.5]]),
        Ring(8., 8., 2.2),
    ]);
    pub const BRUSH: Self = Self(&[
        Loop(&[[6., 8.], [13., 1.5], [14.5, 3.], [8., 10.]]), Solid(&[[1.2, 14.8], [3., 10.2], [5., 9.5], [6.6, 11.2], [5.8, 13.6]]),
    ]);
    pub const CAMERA: Self = Self(&[
        Loop(&[[1., 4.5], [4.5, 4.5], [5.8, 2.5], [10.2, 2.5], [11.5, 4.5], [15., 4.5], [15., 13.5], [1., 13.5]]),
        Ring(8., 8.7, 2.5),
    ]);
    pub const LIGHT: Self = Self(&[
        Ring(8., 8., 3.), Dot(8., 2., 1.), Dot(8., 14., 1.), Dot(2., 8., 1.), Dot(14., 8., 1.),
    ]);
    pub const NODE: Self = Self(&[Ring(8., 8., 2.6)]);
    pub const HELP: Self = Self(&[
        Ring(8., 8., 7.), Dot(8., 11.7, 0.9),
        Line(&[[5.8, 6.2], [6.4, 4.8], [8., 4.2], [9.6, 4.8], [10.1, 6.2], [9.4, 7.4], [8., 8.3], [8., 9.6]]),
    ]);
    pub const SIDEBAR: Self = Self(&[
        Loop(&[[1.5, 2.5], [14.5, 2.5], [14.5, 13.5], [1.5, 13.5]]), Line(&[[10., 2.5], [10., 13.5]]),
    ]);
    pub const WARNING: Self = Self(&[
        Loop(&[[8., 1.8], [15., 14.], [1., 14.]]), Line(&[[8., 6.], [8., 10.]]), Dot(8., 11.8, 0.8),
    ]);
    pub const PLAY: Self = Self(&[Solid(&[[4., 2.], [14., 8.], [4., 14.]])]);
    pub const PAUSE: Self = Self(&[
        Solid(&[[3.5, 2.5], [6.5, 2.5], [6.5, 13.5], [3.5, 13.5]]), Solid(&[[9.5, 2.5], [12.5, 2.5], [12.5, 13.5], [9.5, 13.5]]),
    ]);
    pub const PREVIOUS: Self = Self(&[Solid(&[[12.5, 3.5], [12.5, 12.5], [5., 8.]]), Line(&[[3.5, 3.5], [3.5, 12.5]])]);
    pub const NEXT: Self = Self(&[Solid(&[[3.5, 3.5], [11., 8.], [3.5, 12.5]]), Line(&[[12.5, 3.5], [12.5, 12.5]])]);
    pub const LOOP: Self = Self(&[
        Line(&[[2., 8.], [2., 5.5], [3.5, 4.], [13.5, 4.]]), Line(&[[11., 1.5], [13.5, 4.], [11., 6.5]]),
        Line(&[[14., 8.], [14., 10.5], [12.5, 12.], [2.5, 12.]]), Line(&[[5., 9.5], [2.5, 12.], [5., 14.5]]),
    ]);
    pub const LEFT: Self = Self(&[Line(&[[10., 4.], [6., 8.], [10., 12.]])]);
    pub const RIGHT: Self = Self(&[Line(&[[6., 4.], [10., 8.], [6., 12.]])]);
    pub const DOWN: Self = Self(&[Line(&[[4., 6.], [8., 10.], [12., 6.]])]);
    pub const UP: Self = Self(&[Line(&[[3.5, 7.], [8., 2.5], [12.5, 7.]]), Line(&[[8., 2.5], [8., 14.]])]);
    pub const CLOSE: Self = Self(&[Line(&[[4., 4.], [12., 12.]]), Line(&[[12., 4.], [4., 12.]])]);
    pub const SHOWN: Self = Self(&[EYE, Dot(8., 8., 2.)]);
    pub const HIDDEN: Self = Self(&[EYE, Line(&[[2.5, 14.], [13.5, 2.]])]);
}

impl Icon {
    /// `size` is its side in points.
    pub fn paint(self, painter: &Painter, center: Pos2, size: f32, color: Color32) {
        let scale = size / 16.0;
        let stroke = Stroke::new(1.2, color);
        let place = |&[x, y]: &[f32; 2]| center + vec2(x - 8.0, y - 8.0) * scale;
        painter.extend(self.0.iter().map(|part| match *part {
            Line(points) => Shape::line(points.iter().map(place).collect(), stroke),
            Loop(points) => Shape::closed_line(points.iter().map(place).collect(), stroke),
            Solid(points) => Shape::convex_polygon(points.iter().map(place).collect(), color, Stroke::NONE),
            Ring(x, y, radius) => Shape::circle_stroke(place(&[x, y]), radius * scale, stroke),
            Dot(x, y, radius) => Shape::circle_filled(place(&[x, y]), radius * scale, color),
        }));
    }
}
