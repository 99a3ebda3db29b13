//! Compressed sections, which is how `-gz` stores debugging information. They are expanded as they are
//! read, because their relocations refer to the plain bytes.

use crate::read::{Fault, refuse};
use object::elf;
use ruzstd::decoding::StreamingDecoder;
use std::io::Read;

/// The most that a section may grow to.
const EXPANSION_LIMIT: usize = 1 << 31;

/// The sections that DWARF defines for an object.
const DWARF_SECTIONS: &str = ".debug_abbrev .debug_addr .debug_aranges .debug_frame .debug_gnu_pubnames \
    .debug_gnu_pubtypes .debug_info .debug_line .debug_line_str .debug_loc .debug_loclists .debug_macinfo \
    .debug_macro .debug_names .debug_pubnames .debug_pubtypes .debug_ranges .debug_rnglists .debug_str \
    .debug_str_offsets .debug_types";

pub fn expand(method: elf::CompressionType, compressed: &[u8]) -> Result<Vec<u8>, Fault> {
    let plain = match method {
        elf::ELFCOMPRESS_ZLIB => {
            miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(compressed, EXPANSION_LIMIT).ok()
        }
        elf::ELFCOMPRESS_ZSTD => expand_zstd(compressed),
        _ => return refuse("a section is compressed in an unknown way; compile it without `-gz`"),
    };
    plain.map_or(refuse("a compressed section is damaged"), Ok)
}

fn expand_zstd(mut compressed: &[u8]) -> Option<Vec<u8>> {
    let mut plain = Vec::new();
    // There may be several frames, one after another.
    while !compressed.is_empty() {
        let room = EXPANSION_LIMIT - plain.len();
        StreamingDecoder::new(&mut compressed).ok()?.take(room as u64).read_to_end(&mut plain).ok()?;
        if plain.len() == EXPANSION_LIMIT {
            return None;
        }
    }
    Some(plain)
}

/// Before ELF had a flag for compression, GNU's tools renamed `.debug_info` to `.zdebug_info`, and started
/// it with `ZLIB` and eight bytes of size. Gives the plain name and the compressed bytes of such a section.
pub fn in_gnu_style<'b>(name: &[u8], bytes: &'b [u8]) -> Option<(&'static [u8], &'b [u8])> {
    let ending = name.strip_prefix(b".z")?;
    let plain_name = DWARF_SECTIONS.split(' ').map(str::as_bytes).find(|known| known[1..] == *ending)?;
    Some((plain_name, bytes.strip_prefix(b"ZLIB")?.get(8..)?))
}
