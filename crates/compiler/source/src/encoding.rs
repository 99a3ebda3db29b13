//! Files as people save them, brought to one form.
//!
//! A byte-order mark is dropped, UTF-16 becomes UTF-8, and every line ends in
//! `\n`. All other bytes stay as they are, valid UTF-8 or not, so that a
//! Latin-1 or GBK string literal reaches the program unchanged.

use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;

/// Marks the end of a file saved by some DOS editors.
const CONTROL_Z: u8 = 0x1a;

/// What the decoder writes for bytes that are no character.
const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();

/// `bytes` without a byte-order mark, and in UTF-8 if that said UTF-16.
pub fn decode(bytes: &[u8]) -> Vec<u8> {
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut text = Vec::with_capacity(bytes.len());
    decoder.read_to_end(&mut text).expect("memory can be read");
    // A line end that `echo` appends to UTF-16 is half a character.
    if bytes.len() % 2 == 1 && text.ends_with(REPLACEMENT) && !bytes.ends_with(REPLACEMENT) {
        text.truncate(text.len() - REPLACEMENT.len());
    }
    text
}

/// The text of a file, in the form described above.
pub fn normalise(bytes: Vec<u8>) -> Vec<u8> {
    let mut text = decode(&bytes);
    if text.last() == Some(&CONTROL_Z) {
        text.pop();
    }
    if text.contains(&b'\r') {
        unify_line_ends(&mut text);
    }
    text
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
