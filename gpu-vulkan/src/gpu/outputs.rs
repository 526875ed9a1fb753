//! Takes outputs out of a fragment shader's SPIR-V.
//!
//! Every material's shader can write motion and ids, but most passes have no attachment for them. Vulkan allows that, and
//! yet validation layers warn of it on each draw. A specialization constant cannot remove a declaration, so this does.

// Opcodes and operands, from the SPIR-V specification, section 3.
const HEADER_WORDS: usize = 5;
const NAME: u32 = 5;
const EXT_INST: u32 = 12;
const ENTRY_POINT: u32 = 15;
const FUNCTION_CALL: u32 = 57;
const VARIABLE: u32 = 59;
const LOAD: u32 = 61;
const STORE: u32 = 62;
const IN_BOUNDS_ACCESS_CHAIN: u32 = 66;
const DECORATE: u32 = 71;
const COPY_OBJECT: u32 = 83;
const OUTPUT_CLASS: u32 = 3;
const LOCATION_DECORATION: u32 = 30;

/// The result type, the result, the instruction set and the instruction's number come before its arguments.
const EXT_INST_HEAD: usize = 4;

/// Each one's opcode and operands. It ends early at a length that cannot be.
///
/// An instruction's first word has its length in words in the upper half, and its opcode in the lower.
fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (own, later) = rest.split_at_checked((rest.first()? >> 16) as usize)?;
        rest = later;
        let (first, operands) = own.split_first()?;
        Some((first & 0xffff, operands))
    })
}

/// The output variable at a location, if the shader does no more than store to it whole.
fn removable_output(words: &[u32], location: u32) -> Option<u32> {
    // Find the variable.
    let is_there = |id| instructions(words).any(|found| found == (DECORATE, &[id, LOCATION_DECORATION, location][..]));
    let id = instructions(words).find_map(|instruction| match instruction {
        (VARIABLE, &[_, id, OUTPUT_CLASS, ..]) if is_there(id) => Some(id),
        _ => None,
    })?;

    // Keep it if any instruction that can take a pointer, other than a store, names it.
    let reads_it = |(opcode, operands): (u32, &[u32])| match opcode {
        STORE => false,
        EXT_INST => operands.iter().skip(EXT_INST_HEAD).any(|&word| word == id),
        FUNCTION_CALL | LOAD..=IN_BOUNDS_ACCESS_CHAIN | COPY_OBJECT => operands.contains(&id),
        _ => false,
    };
    (!instructions(words).any(reads_it)).then_some(id)
}

/// The shader without its outputs at these locations, or `None` if it has none that can go.
pub(super) fn without_outputs(words: &[u32], locations: impl Iterator<Item = u32>) -> Option<Vec<u32>> {
    let ids: Vec<_> = locations.filter_map(|location| removable_output(words, location)).collect();
    if ids.is_empty() {
        return None;
    }

    // Copy every instruction but those about these variables. Each one's first word is filled in once its length is known.
    let mut kept = words[..HEADER_WORDS].to_vec();
    for (opcode, operands) in instructions(words) {
        let start = kept.len();
        match (opcode, operands) {
            (NAME | DECORATE | STORE, [id, ..]) | (VARIABLE, [_, id, ..]) if ids.contains(id) => continue,
            (ENTRY_POINT, [_, _, name_and_interface @ ..]) => {
                // After the name, which ends with the first word whose last byte is zero, comes a list of the variables.
                let name_words = name_and_interface.iter().position(|word| word >> 24 == 0)? + 1;
                kept.push(0);
                kept.extend(&operands[..2 + name_words]);
                kept.extend(name_and_interface[name_words..].iter().filter(|id| !ids.contains(id)));
            }
            _ => {
                kept.push(0);
                kept.extend(operands);
            }
        }
        kept[start] = ((kept.len() - start) as u32) << 16 | opcode;
    }
    Some(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// That what is left is valid and draws right is shown by every test that draws under validation.
    #[test]
    fn only_the_named_outputs_go() {
        let spirv = include_bytes!("../../shaders/spirv/mesh.frag.spv");
        let words = ash::util::read_spv(&mut std::io::Cursor::new(spirv)).unwrap();
        let outputs = |words: &[u32]| [0, 1, 2].map(|location| removable_output(words, location).is_some());
        assert_eq!(outputs(&words), [true; 3]);
        assert_eq!(outputs(&without_outputs(&words, [1].into_iter()).unwrap()), [true, false, true]);
        assert_eq!(without_outputs(&words, [3].into_iter()), None);
    }
}
