use std::io;

use proptest::prelude::*;
use rigwork_glb::{BufferIndex, Buffers, Document, Error, ErrorKind};

use crate::gltf;

/// The bytes of a buffer at `uri`, where every file holds its own path.
fn load(uri: &str, length: usize) -> Result<Vec<u8>, Error> {
    let file = gltf(&format!(r#""buffers": [{{"byteLength": {length}, "uri": "{uri}"}}]"#));
    let document = Document::parse(&file)?;
    let fetch = |path: &str| if path == "gone.bin" { Err(io::ErrorKind::NotFound.into()) } else { Ok(path.into()) };
    Ok(Buffers::load(&document, fetch)?.buffer(BufferIndex::new(0))?.to_vec())
}

#[test]
fn paths_are_decoded_once() {
    for (uri, path) in [("a%20b.bin", "a b.bin"), ("a b ü", "a b ü"), ("%2520", "%20"), ("%C3%BC 100%", "ü 100%")] {
        assert_eq!(load(uri, path.len()).unwrap(), path.as_bytes());
    }
}

#[test]
fn data_uris_may_have_any_media_type() {
    let headers = ["data:application/gltf-buffer;base64", "data:application/octet-stream;base64", "DATA:;BASE64"];
    for uri in headers.map(|header| format!("{header},QUI=")).iter().map(String::as_str) {
        assert_eq!(load(uri, 2).unwrap(), b"AB");
    }
    assert_eq!(load("data:,%41B", 2).unwrap(), b"AB");
    assert_eq!(load(r"data:;base64,\/w%3D%3D", 1).unwrap(), [255]);
}

#[test]
fn faults_name_the_buffer() {
    let error = load("gone.bin", 1).unwrap_err();
    assert!(
        error.kind() == ErrorKind::MissingData && error.to_string().starts_with("/buffers/0: cannot read gone.bin")
    );
    assert_eq!(load("a.bin", 9).unwrap_err().to_string(), "/buffers/0: a.bin is truncated: it needs 9 bytes and has 5");
    assert_eq!(load("data:;base64,QU*I", 2).unwrap_err().pointer(), "/buffers/0/uri");
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn bytes_survive_base64(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        let alphabet: Vec<char> = ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']).collect();
        let bits: Vec<u8> = bytes.iter().flat_map(|byte| (0..8).rev().map(move |bit| byte >> bit & 1)).collect();
        let value = |six: &[u8]| (0..6).fold(0, |value, bit| value << 1 | usize::from(*six.get(bit).unwrap_or(&0)));
        let text: String = bits.chunks(6).map(|six| alphabet[value(six)]).collect();
        prop_assert_eq!(load(&format!("data:;base64,{text}"), bytes.len()).unwrap(), bytes);
    }
}
