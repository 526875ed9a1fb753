//! Files as they are really saved.

use rigwork_obj::{Attribute, Obj, WarningKind};

use crate::{TRIANGLE, parse, refusal};

const CLEAN: &str =
    "mtllib a b.mtl\nv 0.5 0 0\nv 1 -0.25 0\nv 0 1 0\nvt 0.5 1\nvn 0 0 1\nusemtl red\nf 1/1/1 2/1/1 3/1/1\n";

/// All but line numbers, which the debug form of a name leaves out.
fn content(obj: &Obj) -> String {
    format!("{obj:?}")
}

#[test]
fn every_way_of_saving_gives_the_same_model() {
    let utf_16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let with_mark = format!("\u{FEFF}{CLEAN}");
    let texts = [
        with_mark.clone(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', " \t\n\n  "),
        CLEAN
            .replace("v ", "V\t")
            .replace("vt", "VT")
            .replace("vn", "Vn")
            .replace("usemtl", "UseMtl")
            .replace("f ", "F  "),
        CLEAN.replace("0.", "0,"),
        CLEAN.replace(" 1", " +1").replace("0.5", "5e-1").replace("-0.25", "-.25"),
        CLEAN.replace(" 0", " \\\n0").replace(" 2/", "\\ \r\n 2/"),
        CLEAN.replace("0\n", "0 # note\n#### C:\\models\\\n"),
        CLEAN.replace("vt", "\u{FEFF}vt"),
        CLEAN.trim_end().to_owned(),
        format!("{CLEAN}\u{1A}\0\0"),
    ];
    let wide =
        [utf_16(&with_mark, u16::to_le_bytes), utf_16(&with_mark, u16::to_be_bytes), utf_16(CLEAN, u16::to_le_bytes)];
    for bytes in texts.map(String::into_bytes).into_iter().chain(wide) {
        assert_eq!(content(&parse(&bytes)), content(&parse(CLEAN)), "{}", bytes.escape_ascii());
    }
}

#[test]
fn names_keep_their_spaces_and_their_bytes() {
    let obj = parse(b"o  left  wing \ng gr\xC3\xBCn\nusemtl Material #25\nusemtl gel\xE9 \x80\nv 0 0 0");
    assert_eq!(obj.objects()[0].to_text(), "left  wing");
    assert_eq!(obj.groups()[0].to_text(), "grün");
    assert_eq!(obj.materials()[0].to_text(), "Material #25");
    let legacy = &obj.materials()[1];
    assert_eq!((legacy.as_bytes(), &*legacy.to_text(), legacy.line()), (&b"gel\xE9 \x80"[..], "gelé €", 4));
}

#[test]
fn numbers_that_are_not_finite_are_kept_with_a_warning() {
    for spelling in ["nan", "-nan(ind)", "1.#QNAN", "-1.#IND00", "1.#INF", "inf", "1e99"] {
        let obj = parse(format!("{TRIANGLE}vn 0 {spelling} 1\n"));
        assert!(!obj.normals()[0][1].is_finite() && obj.normals()[0][2] == 1.0, "{spelling}");
        assert_eq!(*obj.warnings()[0].kind(), WarningKind::NotFinite(Attribute::Normal));
    }
}

#[test]
fn what_cannot_be_read_is_quoted_with_its_line() {
    assert_eq!(refusal("v 0 0 0\r\nv 1 2.3.4 5"), r#"line 2: "2.3.4" is not a number"#);
    assert_eq!(refusal("v 1,234.5 0 0"), r#"line 1: "1,234.5" is not a number"#);
    assert_eq!(refusal("v 0 \\\n0 0\nv 1 2"), "line 3: a position needs three numbers");
    assert!(refusal(format!("{TRIANGLE}f 1 2 3x")).starts_with(r#"line 4: "3x" is not a corner"#));
    assert!(!refusal("v 0 0 \u{1B}[2J").contains('\u{1B}'));
}

#[test]
fn a_tie_between_two_floats_is_not_rounded_twice() {
    for word in ["16777217", "16777217.000000001", "1.000000059604644775", "1.000000059604644776", "8388608.5"] {
        assert_eq!(parse(format!("v {word} 0 0")).positions()[0][0], word.parse::<f32>().unwrap(), "{word}");
    }
}

#[test]
fn a_name_may_end_in_a_double_byte_character_that_looks_like_a_backslash() {
    let obj = parse([TRIANGLE.as_bytes(), b"usemtl \x95\x5C\nf 1 2 3\n", "g grü\\\nn".as_bytes()].concat());
    assert_eq!((obj.materials()[0].as_bytes(), obj.triangles().len()), (&b"\x95\x5C"[..], 3));
    assert_eq!(obj.groups()[0].to_text(), "grü n");
}
