//! Links the command at a fixed address, where that is known to work.
//!
//! Otherwise the loader relocates 18,000 pointers on each start, which is a twentieth of a small compilation.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-unknown-linux-gnu"))
        && std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| !features.contains("crt-static"))
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
