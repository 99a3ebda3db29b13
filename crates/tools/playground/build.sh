#!/bin/sh
# Usage: build.sh FOLDER
# Builds mcc as WebAssembly, and writes the playground to FOLDER.
set -eu
here=$(dirname "$0")
target=${CARGO_TARGET_DIR:-target}
triple=wasm32-unknown-unknown

has_target() {
    [ -d "$(rustc --print target-libdir --target $triple)" ]
}

# Rust's library for that target comes from rustup. Where it cannot, a whole toolchain comes from conda-forge.
if ! has_target && ! rustup target add $triple; then
    if ! command -v micromamba >/dev/null; then
        echo "This needs Rust's $triple target: install it with your Rust, or install micromamba" >&2
        exit 1
    fi
    mkdir -p "$target"
    toolchain=$(cd "$target" && pwd)/wasm-rust
    [ -d "$toolchain" ] || micromamba create -q -y -p "$toolchain" -c conda-forge 'rust>=1.95' rust-std-$triple
    PATH=$toolchain/bin:$PATH
fi

cargo build --locked --profile playground --target $triple -p mcc-playground
node "$here/bundle.js" "$target/$triple/playground/mcc_playground.wasm" "$1"
