use proptest::prelude::*;
use rigwork_glb::{AccessorIndex, Buffers, Container, Document, ErrorKind, Options};

use crate::refusal;
use crate::tables::sample;

/// Reads all that a file offers, and returns whether it parsed. What validation lets through must be safe to read.
fn read_everything(file: &[u8]) -> bool {
    let Ok(document) = Document::parse_with(file, &Options::default().max_decoded_bytes(1 << 20)) else { return false };
    let Ok(buffers) = Buffers::embedded(&document) else { return false };
    for (index, accessor) in document.accessors.iter().enumerate() {
        if let Ok(numbers) = buffers.read_floats(AccessorIndex::new(index)) {
            assert_eq!(numbers.len(), accessor.count as usize * accessor.shape.components());
        }
    }
    true
}

#[test]
fn every_cut_is_reported_as_truncated() {
    let file = sample();
    let json = Container::split(&file).unwrap().json().trim_ascii_end();
    let cuts = (0..file.len()).map(|length| &file[..length]).chain((0..json.len()).map(|length| &json[..length]));
    for cut in cuts {
        let error = refusal(cut);
        assert!(
            error.kind() == ErrorKind::Truncated && error.message().contains("truncated"),
            "{}: {error}",
            cut.len()
        );
    }
}

#[test]
fn changing_any_digit_is_safe() {
    let file = sample();
    let mut verdicts = [0, 0];
    for place in (0..file.len()).filter(|&place| file[place].is_ascii_digit()) {
        for digit in *b"01259" {
            let mut changed = file.clone();
            changed[place] = digit;
            verdicts[usize::from(read_everything(&changed))] += 1;
        }
    }
    assert!(verdicts[0] > 100 && verdicts[1] > 100, "{verdicts:?} refused and accepted");
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn damaged_bytes_never_panic(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..3)) {
        let mut file = sample();
        for (place, byte) in damage {
            *place.get_mut(&mut file) = byte;
        }
        read_everything(&file);
    }
}
