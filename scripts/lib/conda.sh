# Gets the JDKs and the cross compilers from conda-forge, into the cache. Needs common.sh.
# shellcheck shell=bash disable=SC2154

no_micromamba="micromamba is not on PATH, and Debian has no package of it. It is one file: follow
the \"Micromamba Installation\" page of the Mamba manual, then run this again."

conda_create() {
    have micromamba || die "$no_micromamba"
    rm -rf "$1"
    quietly micromamba create --yes --root-prefix "$cache/conda" --override-channels \
        --channel conda-forge --prefix "$@"
}

# conda_install FOLDER PACKAGE...: does nothing if FOLDER already holds them.
conda_install() {
    once "$1" "${*:2}" conda_create "$@"
}

# Without micromamba a user goes on with the JDKs at hand, and tests of the others skip.
install_jdks() {
    local version java home
    for version in 8 11 17 21 25; do
        [[ ! -x $cache/jdk$version/bin/javac ]] || continue
        if have micromamba || [[ ${CI:-} == true ]]; then
            conda_install "$cache/jdk$version" "openjdk=$version"
            continue
        fi
        for java in /usr/lib/jvm/*-"$version"-*/bin/javac; do
            home=${java%/bin/javac}
            [[ ! -x $java ]] || { mkdir -p "$cache" && ln -sfn "$home" "$cache/jdk$version"; }
        done
        [[ -e $cache/jdk$version ]] || missing_jdks+=" $version"
    done
    [[ -z ${missing_jdks:-} ]] || say "Tests on JDK$missing_jdks will skip: $no_micromamba"
}

conda_platform() {
    echo "linux-${1/x86_64/64}"
}

# What comes before "gcc" or "strip" in the paths of the tools for an architecture.
compiler_prefix() {
    echo "$cache/compiler-$1/bin/$1-conda-linux-gnu-"
}

# install_compiler ARCHITECTURE: GCC for glibc 2.17.
install_compiler() {
    local platform
    platform=$(conda_platform "$1")
    conda_install "$cache/compiler-$1" "gcc_impl_$platform=14" "libstdcxx-devel_$platform=14" \
        "sysroot_$platform=2.17"
}
