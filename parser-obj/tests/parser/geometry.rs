//! Vertices, indices and parts.

use rigwork_obj::{Attribute, Corner, ErrorKind, Indexer, Obj, Parser, WarningKind};

use crate::{TRIANGLE, parse, refusal};

#[test]
fn negative_indices_count_back_from_their_own_line_in_each_array() {
    let block = format!("{TRIANGLE}vt 0 0\nvn 0 0 1\nvn 0 1 0\nf -3/-1/-2 -2/-1/-1 -1/-1/-1\n");
    // Enough blocks to span several pieces.
    let obj = parse(block.repeat(5000));
    let last = obj.triangles().len() - 3;
    assert_eq!(obj.triangles().positions()[last..], [14_997, 14_998, 14_999]);
    assert_eq!(obj.triangles().texcoords().unwrap()[last..], [4999; 3]);
    assert_eq!(obj.triangles().normals().unwrap()[last..], [9998, 9999, 9999]);
    assert_eq!(obj.triangles().positions()[..3], [0, 1, 2]);
}

#[test]
fn an_index_out_of_range_names_its_line() {
    for face in ["f 0 1 2", "f 1 2 4", "f -4 1 2", "f 1 2 99999999999999999999999", "f 1/2 2/1 3/1", "l 1 4", "p -9"] {
        let message = refusal(format!("{TRIANGLE}vt 0 0\n{face}\nf 1 2 3\n"));
        assert!(message.starts_with("line 5: ") && message.contains("out of range"), "{face}: {message}");
    }
    let late = refusal(format!("{TRIANGLE}{}f 1 2 7\nf 1 2 9\n", "f 1 2 3\n".repeat(40_000)));
    assert_eq!(late, "line 40004: position index 7 is out of range: the file has 3");
}

/// Found by fuzzing: faces were looked at before lines, so the message depended on where the text was cut.
#[test]
fn the_first_bad_index_is_reported_whatever_its_kind_of_element() {
    assert!(refusal(format!("{TRIANGLE}l 1 8\nf 1 2 9\n")).starts_with("line 4: position index 8"));
}

#[test]
fn a_negative_index_is_not_saved_by_later_vertices() {
    assert!(refusal(format!("v 0 0 0\nf -1 -2 -3\n{TRIANGLE}")).starts_with("line 2: "));
}

#[test]
fn faces_may_come_before_their_vertices() {
    assert_eq!(parse(format!("{}{TRIANGLE}", "f 1 2 3\n".repeat(20_000))).triangles().len(), 60_000);
}

#[test]
fn indices_into_an_absent_array_are_dropped() {
    let obj = parse(format!("{TRIANGLE}vn 0 0 1\nf 1/1/1 2/0/1 3/3/1\n"));
    assert_eq!((obj.triangles().texcoords(), obj.triangles().normals()), (None, Some(&[0; 3][..])));
    assert_eq!(*obj.warnings()[0].kind(), WarningKind::AbsentAttribute(Attribute::Texcoord));
}

#[test]
fn mixed_corner_forms_stay_in_step() {
    let obj = parse(format!("{TRIANGLE}vt 0.5 0.5\nvn 0 0 1\nf 1 2 3\nf 1/1 2//1 3/1/1\n"));
    let none = Corner::NONE;
    assert_eq!(obj.triangles().texcoords().unwrap(), [none, none, none, 0, none, 0]);
    assert_eq!(obj.triangles().normals().unwrap(), [none, none, none, none, 0, 0]);
}

#[test]
fn indices_that_agree_for_a_long_time_and_then_differ_are_kept() {
    let vertices = format!("{TRIANGLE}vt 0 0\nvt 1 0\nvt 0 1\n");
    let obj = parse(format!("{vertices}{}f 1/3 2/2 3/1\n", "f 1/1 2/2 3/3\n".repeat(20_000)));
    assert_eq!(obj.triangles().texcoords().unwrap()[59_997..], [0, 1, 2, 2, 1, 0]);
}

#[test]
fn four_numbers_are_a_weight_and_six_a_colour() {
    let obj = parse("v 1 2 3 0.5\nv 4 5 6 0.1 0.2 0.3\nv 7 8 9\n");
    assert_eq!(obj.positions(), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]);
    assert_eq!(obj.colors(), [[1.0; 3], [0.1, 0.2, 0.3], [1.0; 3]]);
    assert!(parse("v 1 2 3 0.5").colors().is_empty());
}

#[test]
fn zbrush_polypaint_gives_colours() {
    let obj = parse(format!("{TRIANGLE}#MRGB ffff0000ff0000ff\n"));
    assert_eq!(obj.colors(), [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0; 3]]);
}

#[test]
fn lines_become_segments_and_short_elements_are_skipped() {
    let obj = parse(format!("{TRIANGLE}l 1 2 3\np 3 -2\nf 1 2\nl 1\n"));
    assert_eq!((obj.lines().positions(), obj.points().positions()), (&[0, 1, 1, 2][..], &[2, 1][..]));
    assert!(obj.triangles().is_empty());
    assert_eq!(obj.warnings()[0].to_string(), "line 6: face or line with too few corners skipped (and 1 more)");
}

#[test]
fn the_material_outlives_objects_and_groups() {
    let face = "f 1 2 3\n";
    let obj = parse(format!(
        "{TRIANGLE}usemtl a\ng one\n{face}o two\ns 2\n{face}s 2\n{face}usemtl b\ns off\n{face}usemtl a\n"
    ));
    let parts =
        obj.parts().iter().map(|it| (it.object(), it.group(), it.material(), it.smoothing_group(), it.triangles()));
    let expected = [
        (None, Some(0), Some(0), None, 0..3),
        (Some(0), None, Some(0), Some(2), 3..9),
        (Some(0), None, Some(1), None, 9..12),
    ];
    assert_eq!(parts.collect::<Vec<_>>(), expected);
    assert_eq!(obj.materials().len(), 2);
}

#[test]
fn free_form_geometry_is_skipped_with_one_warning() {
    let obj = parse(format!("{TRIANGLE}cstype bezier\nbmat u 1 \\\n 0 3\ncurv 0 1 1 2 3\nend\nf 1 2 3\n"));
    assert_eq!(obj.triangles().len(), 3);
    let [warning] = obj.warnings() else { panic!("{:?}", obj.warnings()) };
    assert_eq!((warning.kind(), warning.line(), warning.count()), (&WarningKind::FreeForm, Some(4), 4));
}

#[test]
fn the_limit_on_elements_holds_for_many_lines_and_for_one() {
    for text in [TRIANGLE.repeat(34), format!("{TRIANGLE}f{}", " 1 2 3".repeat(100_000))] {
        let mut parser = Parser::new().max_elements(100);
        let error = parser.feed(text.as_bytes()).and_then(|()| parser.finish()).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::TooManyElements { limit: 100, .. }), "{error}");
    }
}

#[test]
fn a_single_index_splits_only_vertices_that_differ() {
    let obj = parse(format!("{TRIANGLE}vt 0 0\nvt 1 1\nf 1/1 2/1 3/1\nf 1/2 3/1 2/1\nl 1/1 2\n")).into_single_index();
    assert_eq!(obj.triangles().positions(), [0, 1, 2, 3, 2, 1]);
    assert_eq!(obj.lines().positions(), [0, 4]);
    assert_eq!(obj.texcoords(), [[0.0; 2], [0.0; 2], [0.0; 2], [1.0; 2], [0.0; 2]]);
    assert_eq!(obj.positions()[3], [0.0; 3]);
}

#[test]
fn truncating_keeps_what_the_first_parts_use() {
    let first = format!("{TRIANGLE}vn 0 0 1\nvn 0 1 0\nf 1//2 2 3 1\nl 1 2\n");
    let mut obj = parse(format!("{first}g later\n{TRIANGLE}vt 0 0\nvn 1 0 0\nf 4/1/3 5/1/3 6/1/3 1\nl 5 6"));
    obj.truncate(1);
    crate::check_invariants(&obj);
    let expected = parse(first);
    assert_eq!(
        (obj.positions(), obj.normals(), obj.parts()),
        (expected.positions(), expected.normals(), expected.parts())
    );
    assert_eq!((obj.texcoords().len(), obj.polygons().len()), (0, 1));
}

#[test]
fn one_position_may_have_any_number_of_vertices() {
    let mut indexer = Indexer::new();
    for _ in 0..2 {
        for normal in 0..100_000 {
            assert_eq!(indexer.index(Corner { position: 5, texcoord: 0, normal }), normal);
        }
    }
}

#[test]
fn other_text_is_not_an_obj() {
    let stl = "solid part\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nendloop\n";
    for text in [stl, "", "# only a comment\n", "Dear reader,\ng is a letter.\n", "one\ntwo\nthree\nf is a letter"] {
        assert_eq!(*Obj::parse(text.as_bytes()).unwrap_err().kind(), ErrorKind::NotObj, "{text}");
    }
    assert!(parse("# Blender\nmtllib empty.mtl\n").parts().is_empty());
}

#[test]
fn a_zero_stands_for_no_texture_coordinate_or_normal() {
    let given = format!("{TRIANGLE}vt 0.5 0.5\nvn 0 0 1\n");
    assert_eq!(parse(format!("{given}f 1/0/1 2/1/0 3/0/0\n")), parse(format!("{given}f 1//1 2/1 3\n")));
    assert!(refusal(format!("{given}f 0/1/1 2/1/1 3/1/1\n")).contains("zero"));
}

#[test]
fn far_positions_keep_their_digits_in_any_spelling() {
    assert!(!parse(format!("{TRIANGLE}v 4095.9 0 0\n")).has_far_positions());
    let spellings = [
        "500122.301 -5000455.307 312.024",
        "500122,301 -5000455,307 312,024",
        "5.00122301e5 -5000455.307000000000 +312.024 1 1 1",
    ];
    for numbers in spellings {
        // The lines around it span several pieces, and give the fast reader its margins.
        let near = TRIANGLE.repeat(20_000);
        let obj = parse(format!("{near}v {numbers}\n{near}vn 0 0 1\nf 1//1 60001//1 120001//1\n"));
        assert_eq!(obj.positions()[60_000], [500_122.3, -5_000_455.5, 312.024]);
        let single = obj.clone().into_single_index();
        for position in [obj.precise_position(60_000), single.precise_position(1)] {
            let errors = position.iter().zip([500_122.301, -5_000_455.307, 312.024]).map(|(a, b)| (a - b).abs());
            assert!(errors.fold(0.0, f64::max) < 1e-7, "{numbers}: {position:?}");
        }
        assert_eq!((obj.has_far_positions(), obj.precise_position(120_000)), (true, [0.0, 1.0, 0.0]));
    }
}

#[test]
fn a_small_concave_polygon_far_out_is_cut_as_it_is_at_the_origin() {
    let dart = |offset: f64| {
        let corners = [[0.0, 0.0], [0.1, 0.05], [0.2, 0.0], [0.1, 0.2]];
        let lines = corners.map(|[x, y]| format!("v {:.2} {:.2} 0\n", x + offset, y + offset));
        parse(lines.concat() + "f 1 2 3 4\n").triangles().positions().to_vec()
    };
    assert_eq!([dart(0.0), dart(5e6)], [[1, 2, 3, 1, 3, 0]; 2]);
}
