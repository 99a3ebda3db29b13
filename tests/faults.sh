#!/usr/bin/env bash
# Usage: [MCC=path/to/mcc] tests/faults.sh
# Runs the faulty programs in tests/faults under the host's checkers, and under `mcc run --check` if MCC is
# set. Prints a Markdown table of how many each reported; standard error gets a line for each program.
# Needs gcc, clang with its sanitizers (libclang-rt-dev) and valgrind.
set -eu

clang=${CLANG:-$(command -v clang-22 || echo clang)}
sanitize=-fsanitize=address,undefined,float-cast-overflow
export ASAN_OPTIONS=detect_stack_use_after_return=1
ulimit -c 0 # Valgrind would leave core files behind.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A missing tool must not look like one that finds nothing.
for tool in gcc "$clang" valgrind ${MCC:+"$MCC"}; do
    command -v "$tool" >/dev/null || { echo "There is no $tool." >&2; exit 1; }
done

# A report is the tool's own diagnosis, even of a signal. A bare crash or a nonzero status is none.
sanitizer_report='runtime error:|(ERROR|WARNING): [A-Za-z]+Sanitizer:'
# Valgrind can die of a corrupted heap after reporting the write and before its summary.
valgrind_report='ERROR SUMMARY: [1-9]|Invalid write|Bad permissions|Integer divide by zero|Stack overflow in'

build() {
    "$@" -O0 -g -w -x c "$file" -o "$work/program"
}

# Keeps the command's standard error in the log. The outer redirection hides the shell's notice of a crash.
run() {
    { timeout 10 "$@" </dev/null >/dev/null 2>"$work/log" || true; } 2>/dev/null
}

# Usage: credit COLUMN GREP-ARGUMENT...; adds the column to those that found the fault if the log matches.
credit() {
    if grep -aq "${@:2}" "$work/log"; then found+=("$1"); fi
}

declare -A count
for file in "$(dirname "$0")"/faults/*.mc; do
    kind=$(sed -n 's|.*// fault: ||p' "$file")
    line=$(sed -n '\|// fault: |=' "$file")
    found=()

    build gcc "$sanitize"
    run "$work/program"
    credit gcc -E "$sanitizer_report"

    build "$clang" "$sanitize"
    run "$work/program"
    credit clang -E "$sanitizer_report"

    build "$clang" -fsanitize=memory
    run "$work/program"
    credit msan -E "$sanitizer_report"

    build gcc
    run valgrind --leak-check=full "$work/program"
    credit valgrind -E "$valgrind_report"

    [ ${#found[@]} -eq 0 ] || found+=(any)

    # Only mcc has to name the marked line.
    if [ -n "${MCC:-}" ]; then
        run "$MCC" run --check -w "$file"
        credit mcc -F "$file:$line:"
    fi

    echo "${file##*/} ($kind): ${found[*]:-none}" >&2
    for column in programs "${found[@]}"; do
        for row in "$kind" total; do
            count[$row,$column]=$((${count[$row,$column]:-0} + 1))
        done
    done
done

echo '| Kind | Programs | gcc ASan+UBSan | clang ASan+UBSan | clang MSan | Valgrind | any of these | mcc |'
echo '|---|--:|--:|--:|--:|--:|--:|--:|'
for row in $(sed -n 's|.*// fault: ||p' "$(dirname "$0")"/faults/*.mc | sort -u) total; do
    printf '| %s |' "$row"
    for column in programs gcc clang msan valgrind any; do
        printf ' %s |' "${count[$row,$column]:-0}"
    done
    if [ -n "${MCC:-}" ]; then echo " ${count[$row,mcc]:-0} |"; else echo ' - |'; fi
done
