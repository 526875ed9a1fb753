//! MTL.

use rigwork_obj::{Map, MapChannel, MapKind, Material, Mtl};

fn material(statements: &str) -> Material {
    let mtl = Mtl::parse(format!("newmtl paint\n{statements}").as_bytes());
    assert_eq!(mtl.warnings(), []);
    mtl.materials()[0].clone()
}

fn map(statement: &str) -> Map {
    material(statement).maps.remove(0)
}

#[test]
fn colours_and_factors() {
    let read = material(
        "Ka 0.5\r\tKD 1 0,5 0 # warm\rKs xyz 0 0 0\rKe 2 0 0\rTf 1 1 0\rNs 96\rNi 1.5\rd -halo 0.5\rTr 0.25\rillum 2",
    );
    assert_eq!([read.ambient, read.diffuse, read.specular], [Some([0.5; 3]), Some([1.0, 0.5, 0.0]), Some([0.0; 3])]);
    assert_eq!([read.emissive, read.transmission_filter], [Some([2.0, 0.0, 0.0]), Some([1.0, 1.0, 0.0])]);
    assert_eq!(
        [read.shininess, read.refraction_index, read.dissolve, read.transparency],
        [96.0, 1.5, 0.5, 0.25].map(Some)
    );
    assert_eq!((read.illumination, read.roughness), (Some(2), None));
}

#[test]
fn pbr_keys() {
    let read = material("Pr 0.1\nPm 0.2\nPs 0.3\nPc 0.4\nPcr 0.5\naniso 0.6\nanisor 0.7");
    let values = [read.roughness, read.metallic, read.sheen, read.clearcoat, read.clearcoat_roughness, read.anisotropy];
    assert_eq!((values, read.anisotropy_rotation), ([0.1, 0.2, 0.3, 0.4, 0.5, 0.6].map(Some), Some(0.7)));
}

#[test]
fn options_are_read_by_arity_before_and_after_the_path() {
    let read =
        map("map_Kd -o 0.5 -s 2 3 -clamp on -mm 0.1 0.9 -blendu off -imfchan r -type sphere 2 old  wood.png -bm 3");
    assert_eq!((read.offset, read.scale, read.base, read.gain), ([0.5, 0.0, 0.0], [2.0, 3.0, 1.0], 0.1, 0.9));
    assert_eq!((read.clamp, read.blend_u, read.blend_v, read.channel), (true, false, true, Some(MapChannel::Red)));
    assert_eq!((&*read.path.to_text(), read.bump_multiplier), ("2 old  wood.png", 3.0));
}

#[test]
fn paths_are_kept_as_written() {
    for path in [r"C:\\art\\wood - old.png", "-dark.png", "1.png", "#2 map.png", "a -s b.png"] {
        assert_eq!(map(&format!("map_Kd -s 1 1 {path}")).path.to_text(), path);
    }
    assert_eq!(map(r#"map_Kd "my wood.png""#).path.to_text(), "my wood.png");
}

#[test]
fn spellings_of_maps() {
    for keyword in ["bump", "map_bump", "map_Bump", "MAP_BUMP"] {
        assert_eq!(map(&format!("{keyword} a.png")).kind, MapKind::Bump);
    }
    assert_eq!((map("map_Ns a.png").kind, map("norm a.png").kind), (MapKind::Shininess, MapKind::Normal));
    let read = material("map_Unheard a.png\nmap_Ks\nKd 1 0 0");
    assert_eq!((read.maps.len(), read.diffuse), (0, Some([1.0, 0.0, 0.0])));
}

#[test]
fn a_later_map_replaces_an_earlier_one_except_for_the_sides_of_a_cube() {
    let read = material("bump a\nrefl -type cube_top b\nmap_bump c\nrefl -type cube_left d");
    let maps: Vec<_> = read.maps.iter().map(|map| (map.path.as_bytes(), map.projection)).collect();
    assert_eq!(maps, [(&b"b"[..], Some("cube_top")), (b"c", None), (b"d", Some("cube_left"))]);
}

#[test]
fn an_unreadable_value_is_skipped_with_a_warning() {
    let mtl = Mtl::parse(b"Kd 0 0 0\nnewmtl a\nKd red\nNs nan\nKs 1 1\nd 0.5\n");
    assert_eq!((mtl.materials()[0].diffuse, mtl.materials()[0].dissolve), (None, Some(0.5)));
    assert_eq!(mtl.warnings()[0].to_string(), r#"line 3: "Kd" skipped: its value cannot be read (and 2 more)"#);
}

#[test]
fn utf_16_and_byte_order_marks() {
    let text = "\u{FEFF}newmtl grün\r\nKd 0 1 0\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let mtl = Mtl::parse(&bytes);
        assert_eq!((&*mtl.materials()[0].name.to_text(), mtl.materials()[0].diffuse), ("grün", Some([0.0, 1.0, 0.0])));
    }
}

#[test]
fn a_material_is_found_by_the_name_that_an_obj_file_uses() {
    let obj = rigwork_obj::Obj::parse(b"v 0 0 0\nusemtl oak\np 1\n").unwrap();
    let mtl = Mtl::parse(b"newmtl ash\nKd 1 1 1\nnewmtl oak\n");
    let places: std::collections::HashMap<_, _> =
        mtl.materials().iter().map(|material| &material.name).zip(0..).collect();
    assert_eq!(places.get(&obj.materials()[0]), Some(&1));
}
