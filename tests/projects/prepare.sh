#!/usr/bin/env bash
# Usage: prepare.sh FOLDER [PROJECT...]
# Makes a program for `mcc test` and `mcc compare` of each project: its unedited sources, which Cargo
# fetches, beside the workload from this directory.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=$1
shift
[ $# -gt 0 ] || set -- lua zlib bzip2 sqlite

manifests=$("${CARGO:-cargo}" metadata --locked --format-version 1 --manifest-path "$here/Cargo.toml" |
    grep -o '"manifest_path":"[^"]*"' | cut -d '"' -f 4)

crate() {
    dirname "$(grep "/$1-[0-9][^/]*/Cargo.toml$" <<<"$manifests")"
}

for project; do
    case $project in
        lua) sources=("$(crate lua-src)"/lua-5.4.*/*.[ch]) ;;
        zlib) sources=("$(crate libz-sys)"/src/zlib/*.[ch]) ;;
        bzip2)
            root=$(echo "$(crate bzip2-sys)"/bzip2-1.*)
            sources=("$root"/{blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c "$root"/*.h)
            ;;
        sqlite) sources=("$(crate libsqlite3-sys)"/sqlite3/sqlite3.[ch]) ;;
        *)
            echo "there is no project called $project" >&2
            exit 2
            ;;
    esac
    mkdir -p "$out/$project"
    cp "${sources[@]}" "$here/$project"/* "$here/sample.h" "$out/$project"
done
