#!/bin/bash
# Usage: scripts/run.sh [COMMAND...]
#
# Installs what is missing and builds. Then traces COMMAND and reports on its JVMs, or, given none,
# drives a program that leaks threads into a real limit and prints the diagnosis.
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/demo.sh"

help_if_asked "$@"
[[ ${1:-} != -- ]] || shift

install_packages build
say "Building in $build_folder"
configure "$build_folder"
build "$build_folder" agent threadtrace

(($# == 0)) || exec "$build_folder/threadtrace" run -- "$@"

trace=$(run_demo "$build_folder/libthreadtrace.so")
say "$build_folder/threadtrace report $trace"
"$build_folder/threadtrace" report "$trace"
