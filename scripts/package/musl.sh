# Runs the x86-64 package with a JDK for musl. For test-package.sh.
# shellcheck shell=bash disable=SC2154

install_musl() {
    install_packages musl-jdk
    quietly "$root/scripts/musl-jdk.sh"
}

# Like Alpine, the root folder has no glibc.
step_musl() {
    install_musl
    mkdir -p system/lib
    cp /lib/ld-musl-x86_64.so.1 system/lib
    diagnose_in_root "$cache/musl/jdk17"
}

# Builds tests/jvm/native into the folder `native`, but for what needs libseccomp, which Debian has
# only for glibc.
build_native_for_musl() {
    local source name include flags
    include=$(jni_include)
    mkdir native
    for source in "$root"/tests/jvm/native/*.c{,c}; do
        ! grep -q '<seccomp.h>' "$source" || continue
        name=${source##*/} name=${name%.*} flags=()
        [[ $name != lib* ]] || name+=.so flags=(-shared)
        [[ $source != *.cc ]] || flags+=(-fno-exceptions -fno-threadsafe-statics)
        musl-gcc -O2 -fPIC -D_GNU_SOURCE -I "$include" -I "$include/linux" "${flags[@]}" \
            -o "native/$name" "$source"
    done
}

step_musl-jvm() {
    install_musl
    prepare_tests
    build_native_for_musl
    ln -s "$cache/musl/jdk17" jdk17
    THREADTRACE_TEST_MUSL=$PWD test_packaged jvm_tests --filter "${filter:-*}"
}
