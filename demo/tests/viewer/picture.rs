//! The screen, and where the models' pure colours are on it. The interface uses none of them.

pub type Color = [u8; 3];

pub const MAGENTA: Color = [255, 0, 255];
pub const GREEN: Color = [0, 255, 0];

/// The viewer's own colours.
const BAR: Color = [24, 26, 31];
const PANEL: Color = [30, 33, 39];
const CHOSEN: Color = [41, 64, 98];
const ACCENT: Color = [104, 170, 255];

pub struct Picture {
    width: usize,
    pixels: Vec<Color>,
}

/// The pixels of one colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Patch {
    pub area: usize,
    /// Zero when there are none.
    pub center: [usize; 2],
}

impl Picture {
    /// Reads an X window dump of 32 bits a pixel, as Xvfb keeps its screen.
    pub fn from_xwd(dump: &[u8]) -> Self {
        let field = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]) as usize;
        let width = field(4);
        let height = field(5);
        let is_big_endian = field(7) == 1;
        assert_eq!((field(11), field(12)), (32, width * 4), "the screen has an unexpected format");
        let pixels = &dump[field(0) + field(19) * 12..].as_chunks().0[..width * height];
        let color = |&[a, b, c, d]: &[u8; 4]| if is_big_endian { [b, c, d] } else { [c, b, a] };
        Self { width, pixels: pixels.iter().map(color).collect() }
    }

    pub fn patch(&self, color: Color) -> Patch {
        let mut area = 0;
        let mut sums = [0, 0];
        for (index, pixel) in self.pixels.iter().enumerate() {
            if pixel[0].abs_diff(color[0]) < 8 && pixel[1].abs_diff(color[1]) < 8 && pixel[2].abs_diff(color[2]) < 8 {
                area += 1;
                sums = [sums[0] + index % self.width, sums[1] + index / self.width];
            }
        }
        Patch { area, center: sums.map(|sum| sum / area.max(1)) }
    }

    /// Whether a row of a list is highlighted there.
    pub fn is_chosen_at(&self, [x, y]: [usize; 2]) -> bool {
        self.pixels[y * self.width + x] == CHOSEN
    }

    pub fn shows(&self, color: Color) -> bool {
        self.patch(color).area > 200
    }

    /// Whether a dialog darkens the toolbar.
    pub fn is_dimmed(&self) -> bool {
        self.pixels[2 * self.width + 2][2] < BAR[2] - 4
    }

    pub fn has_side_panel(&self) -> bool {
        self.pixels[500 * self.width + 996] == PANEL
    }

    /// Only the outline of a field that has the keyboard is so long a line of the accent colour.
    pub fn has_focused_field(&self) -> bool {
        self.pixels.chunk_by(|a, b| a == b).any(|run| run[0] == ACCENT && run.len() > 250)
    }

    /// Whether the brush's white ring is on a model without green, right of the brush's card in a small window.
    pub fn shows_brush(&self) -> bool {
        (150..280).any(|row| self.pixels[row * self.width..][285..340].iter().any(|pixel| pixel[1] > 150))
    }

    pub fn model_pixels(&self) -> [Patch; 2] {
        [MAGENTA, GREEN].map(|color| self.patch(color))
    }
}
