use proptest::prelude::*;
use rigwork_json::{Raw, Reader, Style, Value, write_object, write_value};

fn any_text() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<char>(), 0..24).prop_map(String::from_iter)
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        any::<u64>().prop_map(|value| Value::Number(value.into())),
        any::<i64>().prop_map(|value| Value::Number(value.into())),
        any::<f64>().prop_map(|value| Value::Number(value.into())),
        any_text().prop_map(Value::String),
    ];
    leaf.prop_recursive(4, 32, 6, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::Array),
            prop::collection::vec((any_text(), inner), 0..6).prop_map(Value::Object),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn values_survive_writing_and_reading(value in any_value()) {
        for style in [Style::Compact, Style::Pretty] {
            prop_assert_eq!(&write_value(style, &value).parse::<Value>().unwrap(), &value);
        }
    }

    #[test]
    fn single_floats_keep_their_bits(value in any::<f32>()) {
        let text = write_value(Style::Compact, value);
        prop_assert_eq!(Reader::new(text.as_bytes()).f32().unwrap().to_bits(), value.to_bits());
    }
}

#[test]
fn output_is_always_json() {
    assert_eq!(write_value(Style::Compact, [f32::NAN, f32::INFINITY, 1e-30, 0.1]), "[null,null,1e-30,0.1]");
    let raw = [Raw(" {\"a\": 1.0} "), Raw("[NaN]"), Raw("1,\"x\":2"), Raw("")];
    assert_eq!(write_value(Style::Compact, raw), "[{\"a\": 1.0},[null],null,null]");
    assert_eq!(write_value(Style::Compact, "\x1b[2J\u{9b}\"\n"), r#""\u001b[2J\u009b\"\n""#);
}

#[test]
fn pretty_output_keeps_vectors_on_one_line() {
    let text = write_object(Style::Pretty, |root| {
        root.member("min", [0, 1]).values("none", [0; 0]).objects("nodes", ["a"], |node, name| {
            node.member("name", name);
        });
    });
    assert_eq!(
        text,
        "{\n  \"min\": [0, 1],\n  \"none\": [],\n  \"nodes\": [\n    {\n      \"name\": \"a\"\n    }\n  ]\n}"
    );
}
