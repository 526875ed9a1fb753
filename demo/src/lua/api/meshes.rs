//! The calls of `Model` that build meshes, merge them and give them levels of detail.

use glam::{Vec2, Vec3};
use mlua::{Error, Lua, Result, Table, UserDataMethods};
use rigwork_scene::{Geometry, Mesh, PrimitiveMode, shapes};

use super::arguments::{Finite, Options, Switch, Whole, one_of};
use super::math::{Vector3, as_written};
use super::model::Model;
use super::with_world;
use crate::lua::asset::Asset;

const MODES: [(&str, PrimitiveMode); 3] =
    [("triangles", PrimitiveMode::Triangles), ("lines", PrimitiveMode::Lines), ("points", PrimitiveMode::Points)];
/// Enough that a shape which fills the picture looks round.
const ROUND_SEGMENTS: u32 = 48;

pub fn add_to_model(methods: &mut impl UserDataMethods<Model>) {
    add_building(methods);
    add_levels(methods);
    methods.add_method("mergeStaticMeshes", |lua, this, ()| {
        with_world(lua, |world| world.edit_parts(this.0, |model| Ok(model.merge_static()?)))
    });
    methods.add_method("getPartCount", |lua, this, ()| {
        Ok(this.look_up(lua, |_, _, instance| Some(instance.nodes().layout().parts(0).len()))?.unwrap_or(0))
    });
    methods.add_method("getTriangleCount", |lua, this, level: Option<Whole>| {
        let count = this.look_up(lua, |_, _, instance| {
            let assets = instance.assets();
            let layout = instance.nodes().layout();
            let parts = layout.parts(level.map_or(0, |Whole(level)| level.min(layout.level_count() - 1)));
            Some(parts.iter().map(|part| assets.meshes()[part.mesh.index()].triangle_count() * part.copy_count()).sum())
        });
        Ok(count?.unwrap_or(0usize))
    });
}

fn add_building(methods: &mut impl UserDataMethods<Model>) {
    methods.add_method("loadMesh", |lua, this, description| load(lua, this, read_geometry(description)?, "Mesh"));
    methods.add_method("loadSphere", |lua, this, Finite(radius)| {
        load(lua, this, shapes::sphere(radius, ROUND_SEGMENTS), "Sphere")
    });
    methods.add_method("loadCylinder", |lua, this, (Finite(radius), Finite(height))| {
        load(lua, this, shapes::cylinder(radius, height, ROUND_SEGMENTS), "Cylinder")
    });
    methods.add_method("loadCone", |lua, this, (Finite(radius), Finite(height))| {
        load(lua, this, shapes::cone(radius, height, ROUND_SEGMENTS), "Cone")
    });
    methods.add_method("loadCapsule", |lua, this, (Finite(radius), Finite(length))| {
        load(lua, this, shapes::capsule(radius, length, ROUND_SEGMENTS), "Capsule")
    });
    methods.add_method("loadPlane", |lua, this, (Finite(width), Finite(depth))| {
        load(lua, this, shapes::plane(Vec2::new(width, depth), 1), "Plane")
    });
}

fn add_levels(methods: &mut impl UserDataMethods<Model>) {
    methods.add_method("generateLods", |lua, this, (Whole(count), options)| {
        let options = Options::new(options, &["ratio", "error", "screenSizes", "lockBorders"])?;
        let mut settings = with_world(lua, |world| Ok(world.flags.loading.lod_generation(count)))?;
        settings.ratio = options.get("ratio")?.unwrap_or(settings.ratio);
        settings.max_error = options.get("error")?.unwrap_or(settings.max_error);
        settings.screen_sizes = options.get("screenSizes")?.unwrap_or_default();
        settings.lock_borders = options.get("lockBorders")?.map_or(settings.lock_borders, |Switch(on)| on);
        with_world(lua, |world| world.edit_parts(this.0, |model| Ok(model.generate_lods(&settings)?)))
    });
    methods.add_method("getLodCount", |lua, this, ()| {
        Ok(this.look_up(lua, |_, _, instance| Some(instance.nodes().layout().level_count()))?.unwrap_or(0))
    });
    methods.add_method("getLodBias", |lua, this, ()| {
        this.look_up(lua, |_, _, instance| Some(as_written(instance.lod_bias())))
    });
    methods.add_method("setLodBias", |lua, this, Finite(bias)| {
        this.edit_instance(lua, |instance| {
            instance.set_lod_bias(bias);
            Ok(())
        })
    });
    methods.add_method("getForcedLod", |lua, this, ()| this.look_up(lua, |_, _, instance| instance.forced_lod()));
    methods.add_method("setForcedLod", |lua, this, level: Option<Whole>| {
        this.edit_instance(lua, |instance| {
            instance.set_forced_lod(level.map(|Whole(level)| level));
            Ok(())
        })
    });
}

/// Returns true, as the calls that load a file do. A mistake in a mesh is the script's own, and so an error.
fn load(lua: &Lua, model: &Model, geometry: Geometry, node_name: &str) -> Result<bool> {
    let named = |failure| format!("the mesh: {failure}");
    with_world(lua, |world| world.put(model.0, Asset::of_geometry(geometry, node_name).map_err(named)?))?;
    Ok(true)
}

fn read_geometry(description: Table) -> Result<Geometry> {
    let given =
        Options::new(Some(description), &["positions", "indices", "normals", "uvs", "colors", "mode", "smooth"])?;
    let vectors = |name| -> Result<Vec<Vec3>> {
        Ok(given.get::<Vec<Vector3>>(name)?.into_iter().flatten().map(Vec3::from).collect())
    };
    let mode =
        given.get::<String>("mode")?.map_or(Ok(PrimitiveMode::Triangles), |mode| one_of("mode", &mode, &MODES))?;
    let mut geometry = Geometry::new(mode, vectors("positions")?.into_iter().map(Into::into).collect());
    geometry.normals = vectors("normals")?.into_iter().map(|normal| normal.normalize_or(Vec3::Y).into()).collect();
    geometry.uv_sets.extend(given.get::<Vec<[f32; 2]>>("uvs")?);
    for color in given.get::<Vec<Vec<f32>>>("colors")?.into_iter().flatten() {
        geometry.colors.push(match color[..] {
            [red, green, blue] => [red, green, blue, 1.0],
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => return Err(Error::runtime("each of the colors takes three or four numbers")),
        });
    }
    let indices = given.get::<Vec<Whole>>("indices")?;
    geometry.indices = indices.map(|indices| indices.into_iter().map(|Whole(index)| index as u32).collect());

    let corners_each = match mode {
        PrimitiveMode::Triangles => 3,
        PrimitiveMode::Lines => 2,
        _ => 1,
    };
    let corners = geometry.corner_count();
    if corners == 0 || !corners.is_multiple_of(corners_each) {
        return Err(Error::runtime(format!("the mesh has {corners} corners, and needs a multiple of {corners_each}")));
    }
    // What follows reads through the indices, so they are checked first.
    Mesh::new(geometry.clone()).map_err(|error| Error::runtime(format!("the mesh: {error}; indices start at zero")))?;
    if geometry.normals.is_empty() && given.get("smooth")?.is_some_and(|Switch(on)| on) {
        geometry.normals = smooth_normals(&geometry);
    }
    if mode == PrimitiveMode::Triangles && !geometry.normals.is_empty() && !geometry.uv_sets.is_empty() {
        geometry.generate_tangents(0).map_err(Error::runtime)?;
    }
    Ok(geometry)
}

/// At each vertex, the mean of its triangles' normals, weighted by their areas.
fn smooth_normals(geometry: &Geometry) -> Vec<[f32; 3]> {
    let mut sums = vec![Vec3::ZERO; geometry.positions.len()];
    for triangle in geometry.triangles() {
        let [a, b, c] = triangle.map(|vertex| Vec3::from(geometry.positions[vertex as usize]));
        for vertex in triangle {
            sums[vertex as usize] += (b - a).cross(c - a);
        }
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y).into()).collect()
}
