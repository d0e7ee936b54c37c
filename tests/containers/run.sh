#!/bin/bash
# Runs inside the virtual machine, where machine-wide settings may be changed. A step is a file in
# steps/. Its `prepare` runs first, and then each of its functions check_NAME, in the order written.
[[ $(</proc/cmdline) == *threadtrace.guest* ]] || { echo "only for the tests' guest" >&2 && exit 1; }
. "$(dirname "$0")/lib.sh"
mkdir -p /share/checks
failures=0

# attempt STEP FUNCTION
attempt() {
    local name=$1-${2#check_} began=$SECONDS folder
    folder=$(mktemp -d)
    (
        exec {BASH_XTRACEFD}>&2
        set -eEx -o pipefail
        shopt -s inherit_errexit
        cd "$folder"
        chmod 777 .
        # shellcheck disable=SC1090
        . "/source/tests/containers/steps/$1.sh"
        "$2"
    ) </dev/null &>"/share/checks/$name.log"
    local status=$?
    tail -v -n 100 "$folder"/{log,*.txt} >>"/share/checks/$name.log" 2>/dev/null
    ((status == 0)) && echo -n "ok  " || echo -n FAIL
    echo " $name ($((SECONDS - began)) s)"
    ((failures += status != 0))
}

install_package() {
    cd /share || return
    run_doc "$(block install.md 'From the tarball' sh)"
    cp -r app.jar jre /
}

install_package || exit
read -ra steps </share/steps
for step in "${steps[@]}"; do
    attempt "$step" prepare
    while read -r check; do
        attempt "$step" "$check"
    done < <(grep -o '^check_\w*' "/source/tests/containers/steps/$step.sh")
done
((failures)) || touch /share/passed
