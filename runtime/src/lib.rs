//! The headers and the compiled C library that the `mcc` binary carries.
//!
//! The build script compiles `lib/` with mcc's own driver, so a program needs no files but its own.
//! This crate is internal to mcc: its API may change in any release.

/// A file: its path below `include/` or `lib/`, with `/` between the parts, and its contents.
pub type File = (&'static str, &'static [u8]);

/// A list that the build script wrote. Clippy needs none, so it need not wait for the compiler to be built.
macro_rules! listed {
    ($name:literal) => {{
        #[cfg(not(clippy))]
        const FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
        #[cfg(clippy)]
        const FILES: &[File] = &[];
        FILES
    }};
}

/// The headers, sorted by path.
pub static HEADERS: &[File] = listed!("headers");

/// The objects of the library, with compressed instructions or without.
pub fn library(compressed: bool) -> &'static [File] {
    static LIBRARIES: [&[File]; 2] = [listed!("rv64g"), listed!("rv64gc")];
    LIBRARIES[usize::from(compressed)]
}

/// The header at `path`.
pub fn header(path: &str) -> Option<&'static [u8]> {
    HEADERS.binary_search_by_key(&path, |file| file.0).ok().map(|index| HEADERS[index].1)
}
