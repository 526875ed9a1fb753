//! A cluster's meshes as one connected surface.
//!
//! A hard edge, or a seam in UVs that does not show, splits a vertex without parting the surface. Edge collapse would
//! have to keep every such split, and could do nothing with a faceted mesh. So the vertices of such a split are one
//! *point* while the surface is simplified, and afterwards each corner takes the one that suits its triangle best.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use super::clusters::{Cluster, Member};
use super::look::Look;
use crate::process::fingerprint::{Fingerprints, bits};

/// A vertex is compared with at most this many points at its position, which bounds the work at a sphere's pole.
const MOST_RIVALS: usize = 8;
/// Likewise for the vertices of a point, when a corner picks one.
const MOST_CHOICES: usize = 32;

pub(super) struct Point {
    /// Its mesh's index in the cluster.
    pub member: usize,
    /// Those of the member's vertices that it stands for, without repeats.
    pub vertices: Vec<u32>,
    /// The first point at its position.
    pub first_here: u32,
    /// The one before it at its position.
    rival: Option<u32>,
    print: u64,
}

pub(super) struct Surface<'a> {
    pub members: &'a [Member<'a>],
    pub points: Vec<Point>,
    /// By point.
    pub positions: Vec<[f32; 3]>,
    /// The triangles, as points.
    pub indices: Vec<u32>,
}

impl Member<'_> {
    pub fn normal(&self, vertex: u32) -> Vec3 {
        self.geometry.normals.get(vertex as usize).copied().unwrap_or_default().into()
    }

    pub fn uv(&self, vertex: u32) -> Vec2 {
        self.geometry.uv_sets.first().and_then(|uvs| uvs.get(vertex as usize)).copied().unwrap_or_default().into()
    }

    /// For each vertex, a hash of all that must not be smeared, but for the first UV set.
    fn prints(&self) -> Vec<u64> {
        let mut prints = Fingerprints::of_motion_and_color(self.geometry);
        for uvs in self.geometry.uv_sets.iter().skip(1) {
            prints.add(uvs.as_flattened(), 2);
        }
        prints.0
    }

    fn may_join(&self, first: u32, second: u32) -> bool {
        let handedness = |vertex: u32| self.geometry.tangents.get(vertex as usize).map(|tangent| tangent[3] < 0.0);
        (self.uv(first) == self.uv(second) && handedness(first) == handedness(second))
            || self.look.hides_seam(self.uv(first), self.uv(second))
    }
}

impl<'a> Surface<'a> {
    pub fn new(cluster: &'a Cluster<'a>) -> Self {
        let mut surface =
            Self { members: &cluster.members, points: Vec::new(), positions: Vec::new(), indices: Vec::new() };
        let mut latest_at = HashMap::new();
        for (index, member) in cluster.members.iter().enumerate() {
            let prints = member.prints();
            let mut point_of = vec![None; prints.len()];
            for vertex in member.geometry.triangles().flatten() {
                let point = *point_of[vertex as usize].get_or_insert_with(|| {
                    let latest = latest_at.entry(member.geometry.positions[vertex as usize].map(bits)).or_default();
                    surface.add_vertex(index, vertex, prints[vertex as usize], latest)
                });
                surface.indices.push(point);
            }
        }
        surface
    }

    /// Returns the vertex's point. `latest` is the newest point at its position.
    fn add_vertex(&mut self, index: usize, vertex: u32, print: u64, latest: &mut Option<u32>) -> u32 {
        let member = &self.members[index];
        let mut rivals = std::iter::successors(*latest, |&point| self.points[point as usize].rival).take(MOST_RIVALS);
        let joined = rivals.find(|&point| {
            let point = &self.points[point as usize];
            (point.member, point.print) == (index, print)
                && point.vertices.iter().any(|&other| member.may_join(other, vertex))
        });
        if let Some(point) = joined {
            let vertices = &mut self.points[point as usize].vertices;
            let is_repeat =
                |&other: &u32| (member.normal(other), member.uv(other)) == (member.normal(vertex), member.uv(vertex));
            if vertices.len() < MOST_CHOICES && !vertices.iter().any(is_repeat) {
                vertices.push(vertex);
            }
            return point;
        }
        let point = self.points.len() as u32;
        let first_here = latest.map_or(point, |latest| self.points[latest as usize].first_here);
        self.points.push(Point {
            member: index,
            vertices: vec![vertex],
            first_here,
            rival: latest.replace(point),
            print,
        });
        self.positions.push(member.geometry.positions[vertex as usize]);
        point
    }

    /// For each point, whether another shares its position.
    pub fn seams(&self) -> Vec<bool> {
        let mut on_seam = vec![false; self.points.len()];
        for (index, point) in self.points.iter().enumerate() {
            if let Some(rival) = point.rival {
                on_seam[index] = true;
                on_seam[rival as usize] = true;
            }
        }
        on_seam
    }

    /// The share of the points that lie on a hard edge.
    pub fn faceted_share(&self) -> f32 {
        let is_hard = |point: &&Point| {
            let normal = |vertex: u32| self.members[point.member].normal(vertex);
            point.vertices.iter().any(|&vertex| normal(vertex) != normal(point.vertices[0]))
        };
        self.points.iter().filter(is_hard).count() as f32 / self.points.len().max(1) as f32
    }

    /// Twice the area, along the normal.
    pub fn cross(&self, triangle: [u32; 3]) -> Vec3 {
        let [a, b, c] = triangle.map(|point| Vec3::from(self.positions[point as usize]));
        (b - a).cross(c - a)
    }

    /// The member that a triangle of points belongs to, and its vertices there.
    pub fn vertices_of(&self, triangle: [u32; 3]) -> Option<(usize, [u32; 3])> {
        let points = triangle.map(|point| &self.points[point as usize]);
        let index = Some(points[0].member).filter(|&index| points.iter().all(|point| point.member == index))?;
        let member = &self.members[index];
        let facing = self.cross(triangle).normalize_or_zero();

        // Take the normals that are nearest the triangle's own. Among like ones, take UVs that lie close together.
        let mut chosen = points.map(|point| point.vertices[0]);
        for uv_weight in [0.0, if matches!(member.look, Look::Unmapped) { 0.0 } else { 1.0 }] {
            for (corner, point) in points.iter().enumerate().filter(|(_, point)| point.vertices.len() > 1) {
                let others = [1, 2].map(|step| member.uv(chosen[(corner + step) % 3]));
                let spread = |vertex: u32| others.iter().map(|&uv| uv.distance(member.uv(vertex))).sum::<f32>();
                let misfit = |vertex: u32| uv_weight * spread(vertex) - member.normal(vertex).dot(facing);
                let best = point.vertices.iter().copied().min_by(|&a, &b| misfit(a).total_cmp(&misfit(b)));
                chosen[corner] = best.unwrap_or(chosen[corner]);
            }
        }
        Some((index, chosen))
    }
}
