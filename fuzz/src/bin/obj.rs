//! OBJ and MTL through to a posed model. Text after `#MTL` is the material library.
#![no_main]

use rigwork_fuzz::models::{load_and_pose, loader, split};
use rigwork_obj::{Error, Obj, Parser};
use rigwork_scene::MemoryResolver;

const COLOUR: &[u8] = include_bytes!("../../../scene/tests/loading/images/alpha.png");
const GREY: &[u8] = include_bytes!("../../../scene/tests/loading/images/grey-2-bit.png");

/// Blocks this short are never read with SIMD, so this also compares the two paths.
fn parse_in_blocks(bytes: &[u8]) -> Result<Obj, Error> {
    let mut parser = Parser::new();
    for block in bytes.chunks(23) {
        parser.feed(block)?;
    }
    parser.finish()
}

/// Compares NaN and the sign of zero too.
fn bits(obj: &Obj) -> Vec<u32> {
    let vectors = [obj.positions(), obj.colors(), obj.normals()].into_iter().flatten().flatten();
    vectors.chain(obj.texcoords().as_flattened()).map(|value| value.to_bits()).collect()
}

fn assert_same(whole: &Obj, pieced: &Obj) {
    assert_eq!((bits(whole), whole.parts(), whole.warnings()), (bits(pieced), pieced.parts(), pieced.warnings()));
    let precise = |obj: &Obj, index| obj.precise_position(index).map(f64::to_bits);
    assert!((0..whole.positions().len()).all(|index| precise(whole, index) == precise(pieced, index)));
    for list in [Obj::triangles, Obj::lines, Obj::points] {
        let corners = |obj| list(obj).corners(0..list(obj).len());
        assert!(corners(whole).eq(corners(pieced)));
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (text, library) = split(input, b"#MTL");
    match (Obj::parse(text), parse_in_blocks(text)) {
        (Ok(whole), Ok(pieced)) => {
            assert_same(&whole, &pieced);
            let single = whole.into_single_index();
            assert!(single.triangles().positions().iter().all(|&index| (index as usize) < single.positions().len()));
        }
        (whole, pieced) => assert_eq!(whole.err(), pieced.err()),
    }
    let mut files = MemoryResolver::new().with_file("model.mtl", library.unwrap_or_default());
    for (name, image) in [("a.png", COLOUR), ("wood.png", COLOUR), ("n.png", GREY)] {
        files = files.with_file(name, image);
    }
    load_and_pose(&loader(files), text);
});
