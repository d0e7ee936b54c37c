#!/bin/bash
# Usage: scripts/fuzz.sh [TARGET...]
#
# Runs libFuzzer targets under AddressSanitizer and UndefinedBehaviorSanitizer, one at a time and
# each for FUZZ_SECONDS (600), by default all:
#   reader     any bytes as a trace's file
#   events     any bytes past the checksum, through the model, the diagnosis and every renderer
#   options    the agent's options, and times
#   proc       the files of /proc and of the cgroups
#   dump_text  thread dumps in text
#   dump_json  thread dumps in JSON
#   hs_err     hs_err files
#   jvm_log    the errors in a log
#   jfr        what the jfr tool prints
#   text_file  encodings, line ends and what collectors wrap lines in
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

# from_samples TARGET
from_samples() {
    cp "$root/tests/samples/$1"/* "$folder/corpus/$1"
    fuzz "$1" -max_len=20000
}

step_dump_text() { from_samples dump_text; }
step_dump_json() { from_samples dump_json; }
step_hs_err() { from_samples hs_err; }
step_jvm_log() { from_samples jvm_log; }
step_jfr() { from_samples jfr; }

step_text_file() {
    local sample copy
    for sample in "$root"/tests/samples/*/*; do
        copy=$folder/corpus/text_file/${sample##*/}
        head -c 3000 "$sample" | sed 's/^/2026-03-01T14:02:11Z /; s/$/\r/' >"$copy.prefixed"
        head -c 3000 "$sample" | iconv -t UTF-16 | gzip >"$copy.gz"
        head -c 2000 "$sample" | sed 's/[\\"]/\\&/g; s/\t/\\t/g; s/.*/{"log":"&\\n"}/' >"$copy.docker"
    done
    fuzz text_file -max_len=8192
}

help_if_asked "$@"
(($#)) || set -- reader events options proc dump_text dump_json hs_err jvm_log jfr text_file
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
