use proptest::prelude::*;
use rigwork_json::{Number, Reader};

/// Checks `text` at the end of the input and with room after it, since those take different paths.
fn assert_agrees_with_std(text: &str) {
    for input in [text.to_owned(), format!("{text},1234567890123456789012345678901234567890")] {
        let mut reader = Reader::new(input.as_bytes());
        let mut single = reader.clone();
        let mut whole = reader.clone();
        assert_eq!(single.f32().unwrap().to_bits(), text.parse::<f32>().unwrap().to_bits(), "{text}");
        assert_eq!(whole.i64().ok(), reader.clone().number().unwrap().as_i64(), "{text}");
        assert_eq!((single.offset(), whole.offset()), (text.len(), text.len()), "{text}");
        assert_eq!(reader.number().unwrap().as_f64().to_bits(), text.parse::<f64>().unwrap().to_bits(), "{text}");
        assert_eq!(reader.offset(), text.len(), "{text}");
    }
}

#[test]
fn hard_cases_agree_with_std() {
    let cases = "0 -0 0.0 -0.0 0e999999999999999999999 1e400 -1e400 1e-400 4.9e-324 2.2250738585072011e-308 \
        9007199254740993 9007199254740993.0 9007199254740992.5 18446744073709551615 18446744073709551616 \
        -9223372036854775808 -9223372036854775809 7.038531e-26 1.00000005960464477539062500001 1e-45 7e-46 \
        1844.6744073709551615 1844.6744073709551616 0.99999999999999999 1.9999999999999999 3.4028235677973366e38 \
        1.00000000000000011102230246251565404236316680908203125 0.000000000000000000000001 9999999.5 99999999.5";
    for case in cases.split_whitespace() {
        assert_agrees_with_std(case);
    }
}

#[test]
fn typed_reads_refuse_malformed_numbers() {
    for text in ["01", "-01.5", "00.5", "1.", "-", "-.5", "1.e5", "1e", "+1", "x", ""] {
        let padded = format!("{text},{:64}", "");
        let reader = Reader::new(padded.as_bytes());
        let mut single = reader.clone();
        let mut whole = reader;
        assert!(single.f32().is_err() || single.offset() < text.len(), "{text}");
        assert!(whole.i64().is_err() || whole.offset() < text.len(), "{text}");
    }
}

#[test]
fn whole_numbers_are_exact_however_written() {
    let read = |text: &str| Reader::new(text.as_bytes()).number().unwrap();
    assert_eq!(read("18446744073709551615").as_u64(), Some(u64::MAX));
    assert_eq!(read("-9223372036854775808").as_i64(), Some(i64::MIN));
    assert_eq!(["16777217.0", "1e2", "-0"].map(|text| read(text).as_u64()), [Some(16_777_217), Some(100), Some(0)]);
    assert_eq!(["1.5", "-1", "1e300"].map(|text| read(text).as_u64()), [None; 3]);
    assert_eq!(read("1.0"), Number::from(1_u64));
    assert_ne!(read("9007199254740993"), read("9007199254740992.0"));
}

proptest! {
    #![proptest_config(crate::seeded(20_000))]

    #[test]
    fn any_digits_agree_with_std(
        (whole, fraction, exponent) in (any::<u64>(), any::<u128>(), -60..40),
        (whole_digits, fraction_digits, form) in (0..12_u32, 0..27_usize, 0..8),
    ) {
        let sign = if form % 2 == 0 { "" } else { "-" };
        let fraction = format!(".{:027}", fraction % 10_u128.pow(27));
        let fraction = if fraction_digits == 0 { "" } else { &fraction[..=fraction_digits] };
        let exponent = if form < 6 { String::new() } else { format!("e{exponent}") };
        assert_agrees_with_std(&format!("{sign}{}{fraction}{exponent}", whole % 10_u64.pow(whole_digits)));
    }

    #[test]
    fn decimals_beside_a_single_rounding_boundary_agree_with_std(
        bits in 1e-7_f32.to_bits()..1e8_f32.to_bits(),
        places in 7..27_usize,
    ) {
        let halfway = f64::from(f32::from_bits(bits)).midpoint(f32::from_bits(bits + 1).into());
        assert_agrees_with_std(&format!("{halfway:.places$}"));
    }

    #[test]
    fn decimals_beside_a_rounding_boundary_agree_with_std(value in 0.001..1000.0_f64, places in 15..20_usize) {
        let scaled = |value: f64| format!("{value:.25}").replace('.', "").parse::<u128>().unwrap();
        let halfway = format!("{:026}", scaled(value).midpoint(scaled(value.next_up())));
        let (whole, fraction) = halfway.split_at(halfway.len() - 25);
        assert_agrees_with_std(&format!("{whole}.{}", &fraction[..places]));
    }
}
