//! Holds the fast reader to the portable one.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Lines that are plain, or one step away from it.
fn line() -> impl Strategy<Value = String> {
    let bodies = [
        "v[tn]?([ \t]{1,2}-?[0-9]{1,8}(\\.[0-9]{0,9})?){1,7} ?",
        "v[tn]?( -?[0-9]{1,2}\\.[0-9]{6}){3}",
        "v[tn]? [-0-9. ]{5,12}",
        "f( [1-9][0-9]{0,8}){2,12} ?",
        "f( [1-9][0-9]{0,5}/[1-9][0-9]{0,5}){3,7}",
        "f( {1,2}[1-9][0-9]{0,7}/([1-9][0-9]{0,7})?/[1-9][0-9]{0,7}){3,7}",
        "f [-0-9/ ]{5,14}",
        "f( [1-9](/[0-9]?){0,3}){3,4}",
    ];
    (prop::sample::select(bodies.to_vec()).prop_flat_map(|body| body), "\n|\r\n|\r| #\n")
        .prop_map(|(body, end)| body + &end)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn agrees_with_the_portable_reader(line in line()) {
        let text = format!("v 1 2 3 # margin\n{line}{}", "v -4 5.5 6\n".repeat(8));
        let mut fast = Chunk::default();
        let mut portable = Chunk::default();
        fast.read(text.as_bytes(), usize::MAX);
        portable.read_portably(text.as_bytes(), usize::MAX);
        prop_assert_eq!(format!("{fast:?}"), format!("{portable:?}"));
    }
}

#[test]
fn takes_plain_lines() {
    let Some(detected) = Detected::new() else { return eprintln!("SKIPPED takes_plain_lines: no AVX2") };
    let long_face = " 123456/123456/123456".repeat(9);
    let lines = format!("v -1.5 2 3.25\r\nvt 0.5 1\nvn  0 0 -1 \nf 1 2 3 4\nf 1/2 3/4 5/6\nf{long_face}\n");
    let text = format!("# margin\n{lines}{}", "#".repeat(80));
    let mut cursor = Cursor { text: text.as_bytes(), at: 9, line: 2 };
    detected.read_common_lines(&mut Chunk::default(), &mut cursor);
    assert_eq!((cursor.at, cursor.line), (9 + lines.len(), 8));
}
