use proptest::prelude::*;
use rigwork_glb::{BufferIndex, Buffers, Container, Document, ErrorKind, write_glb};

use crate::{gltf, refusal, warnings};

/// A GLB of exactly these chunks: the stated length, the tag and the bytes.
fn assemble(chunks: &[(usize, &[u8; 4], &[u8])]) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let body: Vec<u8> = chunks.iter().flat_map(|&(length, tag, data)| [&word(length), tag, data].concat()).collect();
    [b"glTF", &word(2), &word(12 + body.len()), &body[..]].concat()
}

/// JSON for a buffer of five bytes, one byte past a multiple of four.
fn unpadded_json() -> Vec<u8> {
    let mut json = gltf(r#""buffers": [{"byteLength": 5}]"#);
    json.resize(json.len().next_multiple_of(4) + 1, b' ');
    json
}

/// Checks that the buffer is found, and returns the warnings.
fn read(file: &[u8]) -> Vec<String> {
    let document = Document::parse(file).unwrap();
    assert_eq!(Buffers::embedded(&document).unwrap().buffer(BufferIndex::new(0)).unwrap(), b"12345");
    warnings(&document)
}

#[test]
fn legal_padding_and_unknown_chunks_pass_in_silence() {
    let json = [unpadded_json(), b"   ".to_vec()].concat();
    let file = assemble(&[(json.len(), b"JSON", &json), (4, b"XTRA", b"????"), (8, b"BIN\0", b"12345\0\0\0")]);
    assert_eq!(read(&file), [""; 0]);
}

#[test]
fn wrong_padding_gives_a_warning() {
    let bare = unpadded_json();
    let spaces = [&bare[..], b"   "].concat();
    let nuls = [&bare[..], b"\0\0\0"].concat();
    let binary = (8, b"BIN\0", &b"12345\0\0\0"[..]);
    let sound = assemble(&[(spaces.len(), b"JSON", &spaces), binary]);
    for (file, mention) in [
        (assemble(&[(nuls.len(), b"JSON", &nuls), binary]), "NULs"),
        (assemble(&[(bare.len(), b"JSON", &spaces), binary]), "multiple of four"),
        (assemble(&[(bare.len(), b"JSON", &bare), binary]), "multiple of four"),
        (assemble(&[(spaces.len(), b"JSON", &spaces), (12, b"BIN\0", b"12345\0\0\0\0\0\0\0")]), "7 more bytes"),
        ([&sound[..], b"\r\n"].concat(), "the file has"),
        (sound[..sound.len() - 3].to_vec(), "the file has"),
    ] {
        let warnings = read(&file);
        assert!(warnings.len() == 1 && warnings[0].contains(mention), "{warnings:?} should mention {mention}");
    }
}

#[test]
fn a_short_binary_chunk_is_truncation() {
    let error = refusal(&write_glb(&unpadded_json(), b"1234").unwrap());
    assert_eq!((error.kind(), error.pointer()), (ErrorKind::Truncated, "/buffers/0"));
}

#[test]
fn version_one_is_refused() {
    let mut file = write_glb(&unpadded_json(), b"12345").unwrap();
    file[4] = 1;
    assert!(refusal(&file).to_string().contains("version 1"));
}

#[test]
fn a_byte_order_mark_is_skipped() {
    assert!(Document::parse(&["\u{FEFF}".as_bytes(), &gltf(r#""nodes": []"#)].concat()).is_ok());
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn chunks_survive_writing_and_splitting(length in 0..9_usize, binary in prop::collection::vec(any::<u8>(), 0..9)) {
        let json = format!("[{}]", " ".repeat(length));
        let file = write_glb(json.as_bytes(), &binary).unwrap();
        let container = Container::split(&file).unwrap();
        prop_assert_eq!(file.len() % 4, 0);
        prop_assert_eq!(container.json().trim_ascii_end(), json.as_bytes());
        prop_assert_eq!(container.binary().map_or(&[][..], |chunk| &chunk[..binary.len()]), binary);
    }
}
