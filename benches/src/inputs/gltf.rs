//! glTF inputs: a scene that is mostly JSON, and one large mesh in base64.
//!
//! Floats are written at double precision, with 16 or 17 digits, as Blender writes them.

use glam::Vec4;
use rigwork_json::{ObjectWriter, Style, write_object};

use super::{File, Random, grid};

const CITY_NODES: usize = 20_000;
const CITY_MESHES: usize = 8_000;
const CITY_MATERIALS: usize = 500;
/// The nodes in each subtree.
const CITY_BLOCK: usize = 50;
const KINDS: [&str; 8] = ["Building", "Window", "Door", "Roof", "StreetLamp", "Tree", "Bench", "Car"];

/// The vertices along each edge of embedded.gltf's grid.
pub const EMBEDDED_SIDE: usize = 518;

/// city.glb, city.gltf, city.bin and embedded.gltf.
pub fn files() -> Vec<File> {
    let (text, binary) = city_gltf();
    vec![
        File { name: "city.glb", bytes: city_glb() },
        File { name: "city.gltf", bytes: text },
        File { name: "city.bin", bytes: binary },
        File { name: "embedded.gltf", bytes: embedded(EMBEDDED_SIDE) },
    ]
}

/// 20,000 nodes that place 8,000 small meshes, with minified JSON.
pub fn city_glb() -> Vec<u8> {
    let (json, binary) = city(None);
    rigwork_glb::write_glb(json.as_bytes(), &binary).expect("the city is far below 4 GiB")
}

/// The same scene indented with tabs, one value a line, and its buffer, which it calls city.bin.
pub fn city_gltf() -> (Vec<u8>, Vec<u8>) {
    let (json, binary) = city(Some("city.bin"));
    (indent_with_tabs(&json), binary)
}

/// One textured grid of `side` by `side` vertices, in a data URI.
pub fn embedded(side: usize) -> Vec<u8> {
    terrain(side, |bytes| Some(format!("data:application/octet-stream;base64,{}", base64(bytes)))).0.into_bytes()
}

/// The same grid in a GLB.
pub fn terrain_glb(side: usize) -> Vec<u8> {
    let (json, binary) = terrain(side, |_| None);
    rigwork_glb::write_glb(json.as_bytes(), &binary).expect("the grid is below 4 GiB")
}

fn terrain(side: usize, uri_of: fn(&[u8]) -> Option<String>) -> (String, Vec<u8>) {
    let mut storage = Storage::default();
    let primitive = storage.add_grid(&mut Random::new(2), side, true);
    let uri = uri_of(&storage.bytes);
    let json = write_object(Style::Pretty, |root| {
        write_start(root, "Terrain", [0]);
        root.objects("nodes", [0], |node, mesh| node.member("mesh", mesh).member("name", "Terrain").end());
        root.objects("meshes", [&primitive], |mesh, primitive| primitive.write_mesh(mesh, "Terrain", None));
        storage.write(root, uri.as_deref());
    });
    (json, storage.bytes)
}

fn city(uri: Option<&str>) -> (String, Vec<u8>) {
    let random = &mut Random::new(1);
    let mut storage = Storage::default();
    let json = write_object(Style::Compact, |root| {
        write_start(root, "City", (0..CITY_NODES).step_by(CITY_BLOCK));
        root.objects("nodes", 0..CITY_NODES, |node, index| write_node(node, index, random));
        root.objects("materials", 0..CITY_MATERIALS, |material, index| write_material(material, index, random));
        root.objects("meshes", 0..CITY_MESHES, |mesh, index| {
            let side = 2 + random.below(4);
            let textured = random.below(4) > 0;
            let name = format!("{}Mesh.{index:04}", KINDS[index % KINDS.len()]);
            storage.add_grid(random, side, textured).write_mesh(mesh, &name, Some(random.below(CITY_MATERIALS)));
        });
        storage.write(root, uri);
    });
    (json, storage.bytes)
}

fn write_start(root: &mut ObjectWriter<'_>, scene_name: &str, roots: impl IntoIterator<Item = usize>) {
    root.object("asset", |asset| asset.member("generator", "make-inputs").member("version", "2.0").end());
    root.member("scene", 0);
    root.objects("scenes", [roots], |scene, roots| scene.member("name", scene_name).values("nodes", roots).end());
}

/// Uniform values that use every bit of an `f32`, so that none prints short.
fn uniform<const N: usize>(random: &mut Random, low: f64, high: f64) -> [f32; N] {
    let mut fine = || f64::from(random.unit()) + f64::from(random.unit()) / f64::from(1 << 24);
    std::array::from_fn(|_| (low + (high - low) * fine()) as f32)
}

/// The first node of each block is the parent of the rest.
fn write_node(node: &mut ObjectWriter<'_>, index: usize, random: &mut Random) {
    let mesh = if index < CITY_MESHES { index } else { random.below(CITY_MESHES) };
    if index.is_multiple_of(CITY_BLOCK) {
        node.values("children", index + 1..index + CITY_BLOCK);
    }
    node.member("mesh", mesh).member("name", format!("{}.{index:05}", KINDS[mesh % KINDS.len()]));
    node.member("rotation", Vec4::from(uniform(random, -1.0, 1.0)).normalize().to_array().map(f64::from));
    node.member("scale", uniform::<3>(random, 0.5, 2.0).map(f64::from));
    node.member("translation", uniform::<3>(random, -500.0, 500.0).map(f64::from));
}

fn write_material(material: &mut ObjectWriter<'_>, index: usize, random: &mut Random) {
    let [red, green, blue, metallic, roughness] = uniform(random, 0.0, 1.0).map(f64::from);
    material.member("doubleSided", index.is_multiple_of(2)).member("name", format!("Material.{index:03}"));
    material.object("pbrMetallicRoughness", |pbr| {
        pbr.member("baseColorFactor", [red, green, blue, 1.0]);
        pbr.member("metallicFactor", metallic).member("roughnessFactor", roughness);
    });
}

/// The accessors of one grid.
struct Primitive {
    attributes: Vec<(&'static str, usize)>,
    indices: usize,
}

impl Primitive {
    fn write_mesh(&self, mesh: &mut ObjectWriter<'_>, name: &str, material: Option<usize>) {
        mesh.member("name", name).objects("primitives", [self], |primitive, Self { attributes, indices }| {
            primitive.object("attributes", |map| {
                for (key, at) in attributes {
                    map.member(key, at).end();
                }
            });
            primitive.member("indices", indices).optional("material", material);
        });
    }
}

/// An accessor, and the view that it has to itself.
struct Array {
    component_type: u32,
    shape: &'static str,
    count: usize,
    bounds: Option<[[f64; 3]; 2]>,
    range: std::ops::Range<usize>,
}

#[derive(Default)]
struct Storage {
    bytes: Vec<u8>,
    arrays: Vec<Array>,
}

impl Storage {
    fn add(
        &mut self,
        component_type: u32,
        shape: &'static str,
        count: usize,
        bytes: impl Iterator<Item = u8>,
    ) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        self.arrays.push(Array { component_type, shape, count, bounds: None, range: start..self.bytes.len() });
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.arrays.len() - 1
    }

    fn add_vectors<const N: usize>(&mut self, vectors: &[[f32; N]]) -> usize {
        let bytes = vectors.as_flattened().iter().flat_map(|number| number.to_le_bytes());
        self.add(5126, if N == 2 { "VEC2" } else { "VEC3" }, vectors.len(), bytes)
    }

    fn add_grid(&mut self, random: &mut Random, side: usize, textured: bool) -> Primitive {
        let size = random.between(1.0, 20.0);
        let positions = grid::terrain(random, side, size);
        let bound = |pick: fn(f32, f32) -> f32| {
            [0, 1, 2].map(|axis| positions.iter().map(|position| position[axis]).fold(f32::NAN, pick).into())
        };
        let mut attributes = vec![("POSITION", self.add_vectors(&positions))];
        self.arrays[attributes[0].1].bounds = Some([bound(f32::min), bound(f32::max)]);
        attributes.push(("NORMAL", self.add_vectors(&grid::normals(random, positions.len()))));
        if textured {
            attributes.push(("TEXCOORD_0", self.add_vectors(&grid::texcoords(side))));
        }
        let (component_type, width) = if positions.len() < 0xFFFF { (5123, 2) } else { (5125, 4) };
        let bytes = grid::triangles(side).flatten().flat_map(|index| index.to_le_bytes().into_iter().take(width));
        Primitive { attributes, indices: self.add(component_type, "SCALAR", 6 * (side - 1).pow(2), bytes) }
    }

    fn write(&self, root: &mut ObjectWriter<'_>, uri: Option<&str>) {
        root.objects("accessors", self.arrays.iter().enumerate(), |accessor, (view, array)| {
            accessor.member("bufferView", view).member("componentType", array.component_type);
            accessor.member("count", array.count).optional("max", array.bounds.map(|[_, max]| max));
            accessor.optional("min", array.bounds.map(|[min, _]| min)).member("type", array.shape);
        });
        root.objects("bufferViews", &self.arrays, |view, array| {
            view.member("buffer", 0).member("byteLength", array.range.len()).member("byteOffset", array.range.start);
            view.member("target", if array.shape == "SCALAR" { 34963 } else { 34962 });
        });
        root.objects("buffers", [uri], |buffer, uri| {
            buffer.member("byteLength", self.bytes.len()).optional("uri", uri);
        });
    }
}

/// `json` is compact, and has no empty array or object and no punctuation in its strings.
fn indent_with_tabs(json: &str) -> Vec<u8> {
    let mut text = Vec::new();
    let mut depth = 0;
    for byte in json.bytes() {
        let new_line = |depth| [b'\n'].into_iter().chain(std::iter::repeat_n(b'\t', depth));
        if matches!(byte, b'}' | b']') {
            depth -= 1;
            text.extend(new_line(depth));
        }
        text.push(byte);
        depth += usize::from(matches!(byte, b'{' | b'['));
        if matches!(byte, b'{' | b'[' | b',') {
            text.extend(new_line(depth));
        }
    }
    text
}

fn base64(bytes: &[u8]) -> String {
    let alphabet: Vec<char> = ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']).collect();
    let characters = |group: &[u8]| {
        let bits = (0..3).fold(0, |bits, place| bits << 8 | usize::from(*group.get(place).unwrap_or(&0)));
        [0, 1, 2, 3].map(|place| if place > group.len() { '=' } else { alphabet[bits >> (18 - 6 * place) & 63] })
    };
    bytes.chunks(3).flat_map(characters).collect()
}
