#!/usr/bin/env bash
# Usage: install.sh ARCHIVE
# Installs mcc from the archive of `make dist`, and with `cargo install --git` from the last commit.
# Each must run a program from another folder, with the checkout gone.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/unpacked" "$scratch/elsewhere"
tar -xzf "$1" -C "$scratch/unpacked" --strip-components 1
for file in share/man/man1/mcc.1 share/bash-completion/completions/mcc share/mcc/toolchain.cmake LICENSE; do
    test -s "$scratch/unpacked/$file"
done

# Cargo keeps a copy under this name, which goes too.
name=mcc-install-test
git clone --quiet "$(dirname "$0")/.." "$scratch/$name"
# A shared target directory would let Cargo reuse what the checkout built.
env -u CARGO_TARGET_DIR "${CARGO:-cargo}" install --quiet --locked --git "file://$scratch/$name" --root "$scratch/installed" mcc
rm -rf "${scratch:?}/$name" "${CARGO_HOME:-$HOME/.cargo}"/git/{checkouts,db}/"$name"-*

cd "$scratch/elsewhere"
printf '#include <math.h>\n#include <stdio.h>\nint main(void) { printf("%%.3f", exp(1)); }\n' >e.mc
for root in unpacked installed; do
    test "$(env -i "$scratch/$root/bin/mcc" run e.mc)" = 2.718
    echo "The $root mcc works"
done
