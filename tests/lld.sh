#!/usr/bin/env bash
# Prints the path of the newest lld, and fails if there is none that can link glibc for RISC-V.
set -u

# Older ones cannot relax, which the R_RISCV_ALIGN relocations in glibc's objects require.
oldest=15

# Debian installs each version under its own name, and its plain `ld.lld` can be the oldest.
for name in $(compgen -c ld.lld | sort -u); do
    version=$("$name" --version | sed -nE 's/.*LLD ([0-9]+).*/\1/p')
    [ "${version:-0}" -lt $oldest ] || echo "$version $(command -v "$name")"
done | sort -n | tail -n 1 | cut -d ' ' -f 2- | grep . || {
    echo "There is no ld.lld of version $oldest or later." >&2
    exit 1
}
