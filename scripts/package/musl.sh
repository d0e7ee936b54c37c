# Runs the x86-64 package with a JDK for musl. For test-package.sh.
# shellcheck shell=bash disable=SC2154

not_for_musl=(
    # What only glibc does: clone3, TLS inside the stack, stacks sized by ulimit -s, and malloc
    # arenas, which these tests count on to fill the address space.
    'environment/a_filter_that_refuses_clone3*' 'crashes/a_log_with_eperm*' 'environment/static_tls*'
    'memory_limits/native_stacks_are*' 'memory_limits/a_large_xss*' 'memory_limits/class_space*'
    'memory_limits/address_space_is_told*' 'memory_limits/a_leak_is_the_cause_though*'
    # What this JDK lacks: modules, javac, Shenandoah, and an image of its classes, without which it
    # can dump no archive, needs a descriptor to load a class, and starts all its GC threads early.
    'servers/*' 'builds/*' 'gate/a_netty_group*' 'gate/the_programs_threads*' 'gate/each_level*'
    'identities/are_right_when_objects_move*' 'disk_faults/no_descriptors_left*'
    'failures/onfailure_exit_ignores*' 'dumps/each_form_has*'
    # These install the agent that was built from source.
    'install/*'
    # These test the kernel or a viewer, and take long.
    'guest/*' 'exports/*' 'monitoring/*'
)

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
    THREADTRACE_TEST_MUSL=$PWD/native test_packaged jvm_tests \
        --filter "${filter:-!($(IFS='|' && echo "${not_for_musl[*]}"))}"
}
