//! Compiles the C library. The work is in `builder/`.

fn main() -> anyhow::Result<()> {
    mcc_runtime_builder::build()
}
