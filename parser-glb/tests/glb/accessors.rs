use std::borrow::Cow;

use proptest::prelude::*;
use rigwork_glb::{AccessorIndex, Buffers, Document, Element, Error};

use crate::glb;

/// Reads the one accessor, with these members, over one view of all of `binary`.
fn read<T: Element>(accessor: &str, stride: usize, binary: &[u8]) -> Result<Vec<T>, Error> {
    let view = format!(r#"{{"buffer": 0, "byteLength": {}, "byteStride": {stride}}}"#, binary.len());
    let file = glb(&format!(r#""bufferViews": [{view}], "accessors": [{{{accessor}}}]"#), binary);
    let document = Document::parse(&file)?;
    Ok(Buffers::embedded(&document)?.read(AccessorIndex::new(0))?.into_owned())
}

fn in_view(component_type: u32, shape: &str, count: usize) -> String {
    format!(r#""bufferView": 0, "componentType": {component_type}, "type": "{shape}", "count": {count}"#)
}

fn float_bytes(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

#[test]
fn packed_floats_are_borrowed_when_aligned_and_copied_when_not() {
    let members = format!(
        r#""bufferViews": [{{"buffer": 0, "byteLength": 8}}], "accessors": [{{{}}}]"#,
        in_view(5126, "VEC2", 1)
    );
    let file = glb(&members, &float_bytes(&[1.5, -2.0]));
    let mut borrowed = 0;
    let mut storage = vec![0; file.len() + 4];
    for shift in 0..4 {
        storage[shift..][..file.len()].copy_from_slice(&file);
        let document = Document::parse(&storage[shift..][..file.len()]).unwrap();
        let buffers = Buffers::embedded(&document).unwrap();
        let values = buffers.read::<[f32; 2]>(AccessorIndex::new(0)).unwrap();
        assert_eq!(*values, [[1.5, -2.0]]);
        borrowed += usize::from(matches!(values, Cow::Borrowed(_)));
    }
    assert_eq!(borrowed, usize::from(cfg!(target_endian = "little")));
}

#[test]
fn an_interleaved_view_may_end_right_after_its_last_element() {
    let binary = float_bytes(&[0.0, 1.0, 2.0, 9.0, 9.0, 3.0, 4.0]);
    let accessor = in_view(5126, "VEC2", 2) + r#", "byteOffset": 4"#;
    assert_eq!(read::<[f32; 2]>(&accessor, 16, &binary).unwrap(), [[1.0, 2.0], [3.0, 4.0]]);
    let error = read::<[f32; 2]>(&accessor, 16, &binary[..27]).unwrap_err();
    assert_eq!(error.to_string(), "/accessors/0: needs 28 bytes, bufferView 0 has 27");
}

#[test]
fn integers_are_normalised_only_when_asked() {
    let normalized = |component_type, count| in_view(component_type, "SCALAR", count) + r#", "normalized": true"#;
    assert_eq!(read::<f32>(&normalized(5120, 3), 0, &[0x80, 0x81, 0x7F]).unwrap(), [-1.0, -1.0, 1.0]);
    assert_eq!(read::<f32>(&normalized(5121, 2), 0, &[51, 255]).unwrap(), [0.2, 1.0]);
    assert_eq!(read::<f32>(&normalized(5122, 2), 0, &[0, 0x80, 0xFF, 0x7F]).unwrap(), [-1.0, 1.0]);
    assert_eq!(read::<f32>(&normalized(5123, 1), 0, &[0xFF, 0xFF]).unwrap(), [1.0]);
    assert_eq!(read::<f32>(&in_view(5120, "SCALAR", 2), 0, &[0x80, 5]).unwrap(), [-128.0, 5.0]);
}

#[test]
fn a_value_that_does_not_fit_is_an_error() {
    assert_eq!(read::<u16>(&in_view(5126, "SCALAR", 1), 0, &float_bytes(&[7.0])).unwrap(), [7]);
    assert!(read::<u16>(&in_view(5126, "SCALAR", 1), 0, &float_bytes(&[7.5])).is_err());
    assert!(read::<u16>(&in_view(5125, "SCALAR", 1), 0, &[0, 0, 1, 0]).is_err());
    assert!(read::<u32>(&in_view(5120, "SCALAR", 1), 0, &[0xFF]).is_err());
    assert!(read::<[u8; 2]>(&in_view(5121, "VEC3", 1), 0, &[1, 2, 3]).is_err());
}

#[test]
fn matrix_columns_are_padded_to_four_bytes() {
    let bytes: Vec<u8> = (0..24).collect();
    assert_eq!(read::<[u8; 4]>(&in_view(5121, "MAT2", 2), 0, &bytes[..14]).unwrap(), [[0, 1, 4, 5], [8, 9, 12, 13]]);
    assert_eq!(read::<[u8; 9]>(&in_view(5121, "MAT3", 1), 0, &bytes).unwrap(), [[0, 1, 2, 4, 5, 6, 8, 9, 10]]);
    let shorts: Vec<u8> = (0..12_u16).flat_map(u16::to_le_bytes).collect();
    assert_eq!(read::<[u16; 9]>(&in_view(5123, "MAT3", 1), 0, &shorts).unwrap(), [[0, 1, 2, 4, 5, 6, 8, 9, 10]]);
}

#[test]
fn sparse_values_replace_a_view_or_zeros() {
    let sparse = r#", "sparse": {"count": 2, "indices": {"bufferView": 0, "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 2}}"#;
    let without_view = r#""componentType": 5121, "type": "SCALAR", "count": 4"#;
    let binary = [1, 3, 50, 70];
    assert_eq!(read::<u32>(without_view, 0, &binary).unwrap(), [0; 4]);
    assert_eq!(read::<u32>(&(without_view.to_owned() + sparse), 0, &binary).unwrap(), [0, 50, 0, 70]);
    assert_eq!(read::<u8>(&(in_view(5121, "SCALAR", 4) + sparse), 0, &binary).unwrap(), [1, 50, 50, 70]);
    let error = read::<u8>(&(in_view(5121, "SCALAR", 3) + sparse), 0, &binary).unwrap_err();
    assert_eq!(error.pointer(), "/accessors/0/sparse/indices");
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn values_survive_any_layout(
        values in prop::collection::vec([0..128_u8, 0..128, 0..128], 1..20),
        (component_type, gap, offset) in (5120..=5126_u32, 0..9_usize, 0..9_usize),
    ) {
        let encode = |value: u8| match component_type {
            5120 | 5121 => vec![value],
            5122 | 5123 => u16::from(value).to_le_bytes().to_vec(),
            5124 | 5125 => u32::from(value).to_le_bytes().to_vec(),
            _ => f32::from(value).to_le_bytes().to_vec(),
        };
        let elements: Vec<Vec<u8>> = values.iter().map(|value| value.map(encode).concat()).collect();
        let binary = [vec![0xAA; offset], elements.join(&vec![0xAA; gap][..])].concat();
        let accessor = in_view(component_type, "VEC3", values.len()) + &format!(r#", "byteOffset": {offset}"#);
        let stride = if gap == 0 { 0 } else { elements[0].len() + gap };
        let floats: Vec<_> = values.iter().map(|value| value.map(f32::from)).collect();
        prop_assert_eq!(read::<[f32; 3]>(&accessor, stride, &binary).unwrap(), floats);
        prop_assert_eq!(read::<[u8; 3]>(&accessor, stride, &binary).unwrap(), values);
    }
}
