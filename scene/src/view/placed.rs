//! The world-space bounds of four instances at once, one in each lane of a vector.

use glam::{Mat4, Vec3, Vec4};

use crate::{Mat3x4, Sphere};

/// The bounding spheres of four instances, in the world.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct PlacedSpheres {
    pub center: [Vec4; 3],
    pub radius: Vec4,
    /// The [`max_stretch`](Mat3x4::max_stretch) of each placement.
    pub stretch: Vec4,
    pub determinant: Vec4,
}

#[inline(always)]
fn transpose(a: Vec4, b: Vec4, c: Vec4, d: Vec4) -> [Vec4; 4] {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(a, b, c, d).transpose();
    [x_axis, y_axis, z_axis, w_axis]
}

#[inline(always)]
fn dot(a: [Vec4; 3], b: [Vec4; 3]) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl PlacedSpheres {
    /// Each of `spheres` is a model-space centre followed by a radius.
    #[inline(always)]
    pub fn new(placements: [&Mat3x4; 4], spheres: [Vec4; 4]) -> Self {
        let row = |row: usize| {
            let [a, b, c, d] = placements;
            transpose(a.rows[row].into(), b.rows[row].into(), c.rows[row].into(), d.rows[row].into())
        };
        let (top, middle, bottom) = (row(0), row(1), row(2));
        let [local_x, local_y, local_z, radius] = transpose(spheres[0], spheres[1], spheres[2], spheres[3]);
        let coordinate = |[x, y, z, offset]: [Vec4; 4]| dot([x, y, z], [local_x, local_y, local_z]) + offset;
        let column = |column: usize| [top[column], middle[column], bottom[column]];
        let (x, y, z) = (column(0), column(1), column(2));
        let (xy, xz, yz) = (dot(x, y).abs(), dot(x, z).abs(), dot(y, z).abs());
        let stretch = (dot(x, x) + xy + xz).max(dot(y, y) + xy + yz).max(dot(z, z) + xz + yz).map(f32::sqrt);
        let y_cross_z = [y[1] * z[2] - y[2] * z[1], y[2] * z[0] - y[0] * z[2], y[0] * z[1] - y[1] * z[0]];
        Self {
            center: [coordinate(top), coordinate(middle), coordinate(bottom)],
            radius: radius * stretch,
            stretch,
            determinant: dot(x, y_cross_z),
        }
    }

    #[inline(always)]
    pub fn sphere(&self, lane: usize) -> Sphere {
        let [x, y, z] = &self.center;
        Sphere { center: Vec3::new(x[lane], y[lane], z[lane]), radius: self.radius[lane] }
    }

    #[inline(always)]
    pub fn distance_to(&self, point: Vec3) -> Vec4 {
        let offset = [self.center[0] - point.x, self.center[1] - point.y, self.center[2] - point.z];
        dot(offset, offset).map(f32::sqrt)
    }

    /// A bit for each sphere that lies wholly behind one of the planes, whose coefficients fill their vectors.
    #[inline(always)]
    pub fn behind_any(&self, planes: &[[Vec4; 4]; 6]) -> u32 {
        let mut nearest = Vec4::INFINITY;
        for &[x, y, z, distance] in planes {
            nearest = (dot([x, y, z], self.center) + distance).min(nearest);
        }
        nearest.cmplt(-self.radius).bitmask()
    }
}
