//! What a bone's name says about it.
//!
//! Conventions differ in their prefixes, suffixes and punctuation, but draw on few words. So a name is split into words,
//! and the known ones are looked for wherever they stand.

/// A side is an index into this.
pub(super) const SIDES: [&str; 2] = ["left", "right"];
/// A finger is an index into this.
pub(super) const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];

/// A word's meaning. Some stand for different bones in different conventions, which the hierarchy has to settle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::retarget) enum Word {
    /// A control, a socket or an end marker, named for a bone that it is not.
    Helper,
    Twist,
    Finger(usize),
    /// The collarbone, or the upper arm.
    Shoulder,
    Collar,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    /// The shin under a thigh, or the thigh above a shin.
    Leg,
    LowerLeg,
    /// The foot, or the toes under an ankle.
    Foot,
    Toes,
    /// With a side, the thigh or a stub before it.
    Hips,
    Spine,
    Neck,
    Head,
}

/// The first entry that a name has decides, so `LeftHandThumb1` is a finger and `LeftForeArm` no upper arm.
const VOCABULARY: [(Word, &[&str]); 21] = [
    (
        Word::Helper,
        &[
            "ik", "fk", "pole", "target", "control", "ctrl", "mch", "org", "tweak", "end", "nub", "top", "helper",
            "socket", "slot", "share", "assimp", "palm",
        ],
    ),
    (Word::Twist, &["twist", "roll"]),
    (Word::Finger(0), &["thumb"]),
    (Word::Finger(1), &["index"]),
    (Word::Finger(2), &["middle", "mid"]),
    (Word::Finger(3), &["ring"]),
    (Word::Finger(4), &["little", "pinky", "small"]),
    (Word::LowerArm, &["forearm", "lowerarm", "lowarm", "armlower", "elbow", "radius"]),
    (Word::UpperArm, &["upperarm", "uparm", "arm", "humerus", "bicep"]),
    (Word::Collar, &["clavicle", "collar", "collarbone"]),
    (Word::Shoulder, &["shoulder", "shldr"]),
    (Word::Hand, &["hand", "wrist"]),
    (Word::UpperLeg, &["upleg", "upperleg", "legupper", "thigh", "femur"]),
    (Word::LowerLeg, &["lowerleg", "lowleg", "leglower", "shin", "calf", "knee", "tibia"]),
    (Word::Toes, &["toe", "toes", "toebase", "ball"]),
    (Word::Foot, &["foot", "ankle"]),
    (Word::Leg, &["leg"]),
    (Word::Hips, &["hips", "hip", "pelvis"]),
    (Word::Neck, &["neck", "lowerneck", "upperneck"]),
    (Word::Head, &["head"]),
    (Word::Spine, &["spine", "chest", "torso", "abdomen", "waist", "thorax"]),
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::retarget) struct Meaning {
    pub word: Option<Word>,
    pub(super) side: Option<usize>,
}

impl Meaning {
    pub fn of(name: &str) -> Self {
        // A namespace belongs to the character, not to the bone.
        let mut words = split(name.rsplit([':', '|']).next().unwrap_or(name));

        // Take the side out of the words.
        let mut side = None;
        for word in &mut words {
            if let Some((found, rest)) = strip_side(word) {
                side = Some(found);
                *word = rest.to_owned();
            }
        }
        words.retain(|word| !word.is_empty());

        // Two neighbours count as one word too, so that `upper_arm` is found as `upperarm`.
        let joined: Vec<String> = words.array_windows().map(|[first, second]| format!("{first}{second}")).collect();
        let has = |known: &&str| words.iter().chain(&joined).any(|word| word == known);
        let word = VOCABULARY.iter().find(|(_, spellings)| spellings.iter().any(has)).map(|&(word, _)| word);
        // Of the bones in the palm, only the thumb's moves.
        let is_palm = has(&"metacarpal") && word != Some(Word::Finger(0));
        Self { word: if is_palm { Some(Word::Helper) } else { word }, side }
    }
}

/// `mixamorig1LHipJoint_02` gives `l`, `hip` and `joint`, after an empty word.
fn split(name: &str) -> Vec<String> {
    let letters = name.as_bytes();
    let mut words = vec![String::new()];
    for (index, letter) in letters.iter().enumerate() {
        let follows_small = index > 0 && letters[index - 1].is_ascii_lowercase();
        let precedes_small = letters.get(index + 1).is_some_and(u8::is_ascii_lowercase);
        if !letter.is_ascii_alphabetic() || letter.is_ascii_uppercase() && (follows_small || precedes_small) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_ascii_alphabetic()) {
            word.push(char::from(letter.to_ascii_lowercase()));
        }
    }
    words.iter().map(|word| word.trim_start_matches("mixamorig").to_owned()).collect()
}

/// The side that a word starts with, and the rest of it. One letter counts only alone or before a known word.
fn strip_side(word: &str) -> Option<(usize, &str)> {
    let is_known = |rest: &&str| rest.is_empty() || VOCABULARY.iter().any(|(_, spellings)| spellings.contains(rest));
    SIDES.iter().enumerate().find_map(|(side, name)| {
        let rest = word.strip_prefix(name).or_else(|| word.strip_prefix(&name[..1]).filter(is_known))?;
        Some((side, rest))
    })
}

/// The VRM 1.0 name of one of a finger's three joints.
pub(super) fn finger_role(side: usize, finger: usize, joint: usize) -> String {
    let joints =
        if finger == 0 { ["Metacarpal", "Proximal", "Distal"] } else { ["Proximal", "Intermediate", "Distal"] };
    format!("{}{}{}", SIDES[side], FINGERS[finger], joints[joint])
}
