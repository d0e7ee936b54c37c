#!/bin/bash
# Usage: scripts/fuzz.sh [TARGET...]
#
# Runs libFuzzer targets under AddressSanitizer and UndefinedBehaviorSanitizer, one at a time and
# each for FUZZ_SECONDS (600), by default all:
#   reader   any bytes as a trace's file
#   events   any bytes past the checksum, through the model, the diagnosis and every renderer
#   options  the agent's options, and times
#   proc     the files of /proc and of the cgroups
# Corpora and findings stay in build/fuzz. To replay a finding, pass it to that folder's
# tests/fuzz/fuzz_TARGET.
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/lib/testing.sh"

folder=$build_folder/fuzz

# fuzz TARGET [LIBFUZZER OPTION...]
fuzz() {
    local log=$folder/$1.log
    mkdir -p "$folder/work"
    # The sanitizers' fixed address ranges clash with the randomization of newer kernels.
    if ! (cd "$folder/work" && setarch --addr-no-randomize "$folder/tests/fuzz/fuzz_$1" \
        -max_total_time="${FUZZ_SECONDS:-600}" -timeout=60 -close_fd_mask=3 \
        -artifact_prefix="$folder/$1-" "${@:2}" "$folder/corpus/$1" 2>"$log"); then
        tail -n 60 "$log" >&2
        die "the target $1 has a finding"
    fi
    grep -E '^(#[0-9]+.DONE|Done)' "$log"
}

step_reader() {
    local trace
    for trace in "$root"/tests/traces/*.ttrace; do
        cp "$trace" "$folder/corpus/reader"
        gzip <"$trace" >"$folder/corpus/reader/${trace##*/}.gz"
    done
    fuzz reader -max_len=32768
}

step_events() {
    local trace
    for trace in "$root"/tests/traces/*.ttrace; do
        zstd -qdc "$trace" >"$folder/corpus/events/${trace##*/}"
    done
    fuzz events -max_len=32768
}

step_options() {
    cp "$root"/tests/fuzz/seeds/options/* "$folder/corpus/options"
    fuzz options -max_len=16384
}

step_proc() {
    cp "$root"/tests/fuzz/seeds/proc/* "$folder/corpus/proc"
    fuzz proc -max_len=20000
}

help_if_asked "$@"
(($#)) || set -- reader events options proc
check_steps "$@"

install_packages build unit fuzz
CC=clang CXX=clang++ configure "$folder" -DTHREADTRACE_TESTS=ON -DTHREADTRACE_AGENT=OFF \
    -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS="-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
for target; do
    mkdir -p "$folder/corpus/$target"
    build "$folder" "fuzz_$target"
    run_step "$target"
done
