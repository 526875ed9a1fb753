//! Rows that measure `rigwork-json`: every token, with numbers converted and strings decoded, and no tree on any side.

mod digest;

use std::rc::Rc;

use rigwork_glb::Container;

use self::digest::Digest;
use crate::inputs::gltf::{city_glb, city_gltf};
use crate::{Case, Row, Side, Skipped, Work, gltf_corpus};

/// The rows of this group.
pub const ROWS: &[Row] = &[
    Row { name: "json", target: Some(1.4), prepare: || case("city.glb's JSON", vec![city_glb()]) },
    Row { name: "json-indented", target: None, prepare: || case("city.gltf", vec![city_gltf().0]) },
    Row { name: "json-corpus", target: None, prepare: || case("the JSON of real files", gltf_corpus()?) },
];

type Walk = fn(&[u8]) -> Digest;

const PEERS: [(&str, Walk); 3] = [("jiter", digest::jiter), ("sonic-rs", digest::sonic), ("serde_json", digest::serde)];

fn case(input: &str, files: Vec<Vec<u8>>) -> Result<Vec<Case>, Skipped> {
    let json = |file: &Vec<u8>| Container::split(file).expect("the input is glTF").json().to_vec();
    let texts: Rc<[Vec<u8>]> = files.iter().map(json).collect();
    for text in &*texts {
        let ours = digest::ours(text);
        assert_eq!(ours, digest::jiter(text), "jiter reads other tokens from {input}");
        for (name, walk) in PEERS.iter() {
            assert!(ours.is_near(&walk(text)), "{name} disagrees on {input}");
        }
    }
    let side = |(name, walk): (&'static str, Walk)| {
        let texts = Rc::clone(&texts);
        Side::new(name, move || texts.iter().map(|text| walk(text)).collect::<Vec<_>>())
    };
    Ok(vec![Case {
        input: input.into(),
        work: Work::Bytes(texts.iter().map(|text| text.len() as u64).sum()),
        ours: side(("rigwork", digest::ours)),
        peers: PEERS.map(side).into(),
        remark: None,
    }])
}
