#!/bin/sh
# Usage, from the top of the repository: coverage.sh DIRECTORY [OPTIONS OF mcc-fuzz run]...
# Builds an mcc that counts its lines in DIRECTORY, fuzzes it, and reports which lines ran.
set -eu

mkdir -p "$1"
directory=$(realpath "$1")
shift
mcc=$directory/debug/mcc
counts=$directory/counts

# The format of the counts changes with LLVM, so the tools must have the version that rustc uses.
llvm=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
if ! command -v "llvm-cov-$llvm" >/dev/null; then
    echo "This needs llvm-cov-$llvm and llvm-profdata-$llvm, from the Debian package llvm-$llvm." >&2
    exit 2
fi

export LLVM_PROFILE_FILE="$counts/%4m.profraw"
RUSTC_WORKSPACE_WRAPPER=$(realpath crates/tools/fuzz/instrument.sh) \
    "${CARGO:-cargo}" build --locked --workspace --bin mcc --bin mcc-fuzz --target-dir "$directory"
# The build has run the compiler on the C library, which must not count.
rm -rf "$counts"

status=0
"$directory/debug/mcc-fuzz" --mcc "$mcc" run "$@" || status=$?
[ "$status" -le 1 ] || exit "$status"

"llvm-profdata-$llvm" merge -sparse "$counts"/*.profraw -o "$counts/all.profdata"
coverage() {
    "llvm-cov-$llvm" "$1" "$mcc" -instr-profile "$counts/all.profdata" "$2"
}
: >"$directory/lines.txt"
for crate in opt isel emit; do
    coverage show "crates/compiler/$crate/src" >>"$directory/lines.txt"
    coverage report "crates/compiler/$crate/src" | awk -v crate=$crate '$1 == "TOTAL" {
        printf "%s: %d of %d lines (%s), %d of %d regions (%s)\n", crate, $8 - $9, $8, $10, $2 - $3, $2, $4 }'
done
echo "The count for each line is in $directory/lines.txt."
exit "$status"
