//! Files as people save them, brought to one form.
//!
//! A byte-order mark is dropped, UTF-16 becomes UTF-8, and every line ends in
//! `\n`. All other bytes stay as they are, valid UTF-8 or not, so that a
//! Latin-1 or GBK string literal reaches the program unchanged.

/// Marks the end of a file saved by some DOS editors.
const CONTROL_Z: u8 = 0x1a;

/// The text of a file in the form described above.
pub(crate) fn normalise(bytes: Vec<u8>) -> Vec<u8> {
    let mut text = match bytes.as_slice() {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.to_vec(),
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        _ => bytes,
    };
    if text.last() == Some(&CONTROL_Z) {
        text.pop();
    }
    if text.contains(&b'\r') {
        unify_line_ends(&mut text);
    }
    text
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let units = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
    let text: String = char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
    text.into_bytes()
}

fn unify_line_ends(text: &mut Vec<u8>) {
    let mut after_return = false;
    text.retain_mut(|byte| {
        let second_half = after_return && *byte == b'\n';
        after_return = *byte == b'\r';
        if after_return {
            *byte = b'\n';
        }
        !second_half
    });
}
