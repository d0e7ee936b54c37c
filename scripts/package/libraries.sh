# Builds what the packaged binaries link or bundle, from Debian's source packages, as
# position-independent static code. Needs lib/common.sh, debian.sh and conda.sh.
# shellcheck shell=bash disable=SC2154

# Each has a function build_NAME that runs in its source folder and installs into $prefix.
# The agent shares the JVM's C library, so it is built for the oldest glibc and uses only what musl
# has too. The tool carries its own, musl, and so runs on any system.
declare -A source_packages=(
    [agent]="libunwind protobuf-c libzstd"
    [tool]="musl protobuf-c libzstd jansson yajl zlib jattach"
)

# Makes $prefix a root folder for the compiler, with the kernel's headers from its own.
build_musl() {
    CFLAGS="-O2 -fPIC" LDFLAGS='' ./configure --target="$host" --prefix="$prefix" --disable-shared \
        --disable-wrapper
    make install
    cp -r "$("$CC" -print-sysroot)"/usr/include/{linux,asm,asm-generic} "$prefix/include"
    ln -sfn . "$prefix/usr"
}

# Code built with branch protection signs its return addresses, and says so with an operation at
# which libunwind 1.6 gives up. This skips that operation and strips every return address. The
# instruction, xpaclri, does nothing on a processor that cannot sign.
teach_libunwind_signed_returns() {
    local parser=src/dwarf/Gparser.c
    sed -i -e 's/^ *case DW_CFA_GNU_window_save:$/& break; \/* patched *\//' \
        -e 's/^ *c->ip = ip;$/{ register unw_word_t lr __asm__("x30") = ip; \/* patched *\/ __asm__("hint 7" : "+r"(lr)); c->ip = lr; }/' \
        "$parser"
    (($(grep -c '/\* patched \*/' "$parser") == 2))
}

build_libunwind() {
    [[ $host != aarch64-* ]] || teach_libunwind_signed_returns
    autoreconf --install --force
    # Its aarch64 code mixes two context types of one layout, which GCC 14 would refuse.
    local -x CFLAGS="$CFLAGS -Wno-error=incompatible-pointer-types"
    # With its exception interface it would displace libgcc's in a JNI library's C++.
    ./configure --host="$host" --prefix="$prefix" --disable-shared --with-pic \
        --disable-cxx-exceptions --disable-{coredump,ptrace,setjmp,tests,documentation} \
        --disable-{minidebuginfo,zlibdebuginfo}
    make install
}

build_protobuf-c() {
    autoreconf --install --force
    ./configure --host="$host" --prefix="$prefix" --disable-shared --disable-protoc
    make install
}

build_libzstd() {
    make -C lib install-static install-includes PREFIX="$prefix" ZSTD_LEGACY_SUPPORT=0 \
        ZSTD_LIB_DICTBUILDER=0
}

build_jansson() {
    autoreconf --install --force
    ./configure --host="$host" --prefix="$prefix" --disable-shared
    make install
}

# Only its parser.
build_yajl() {
    install -D -m 644 -t "$prefix/include/yajl" src/api/yajl_{common,parse}.h
    # shellcheck disable=SC2086 # the flags are several words
    $CC $CFLAGS -DNDEBUG -I "$prefix/include" -c src/yajl{,_alloc,_buf,_encode,_lex,_parser}.c
    mkdir -p "$prefix/lib"
    "$AR" rcs "$prefix/lib/libyajl_s.a" yajl*.o
}

build_jattach() {
    mkdir -p "$prefix/bin"
    "$CC" --sysroot="$prefix" -static-pie -O2 -s \
        -DJATTACH_VERSION="\"$(dpkg-parsechangelog -S Version)\"" \
        -o "$prefix/bin/jattach" src/posix/*.c
}

build_zlib() {
    ./configure --static --prefix="$prefix"
    make install
}

# Runs in a shell of its own, so that `set -e` holds although its caller tests the status.
build_source_package() {
    local name=$1 work=$2
    dpkg-source --extract "$work/${name}_"*.dsc "$work/$name"
    cd "$work/$name" || exit
    "build_$name"
    install -D -m 644 debian/copyright "$prefix/notices/$name $(dpkg-parsechangelog -S Version)"
}

# libraries_folder ARCHITECTURE agent|tool
libraries_folder() {
    echo "$cache/libraries-$1-$2"
}

# install_libraries ARCHITECTURE agent|tool: those that are missing, or whose function has changed.
install_libraries() (
    local tools name missing=()
    tools=$(compiler_prefix "$1") prefix=$(libraries_folder "$@") MAKEFLAGS=-j$(nproc)
    for name in ${source_packages[$2]}; do
        declare -f "build_$name" | cmp -s - "$prefix/recipes/$name" || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    export host=$1-conda-linux-gnu prefix CC=${tools}gcc AR=${tools}ar RANLIB=${tools}ranlib MAKEFLAGS
    export CFLAGS="-O2 -fPIC -ffunction-sections -fdata-sections"
    if [[ $2 == tool ]]; then
        CFLAGS+=" --sysroot=$prefix"
        export LDFLAGS=-static-pie
    fi
    rm -rf "$prefix/work"
    mkdir -p "$prefix"/{work,include,recipes}
    fetch_sources "$prefix/work" "${missing[@]}"
    for name in "${missing[@]}"; do
        say "Building $name for the $2 on $1"
        quietly bash -ec ". '${BASH_SOURCE[0]}'; build_source_package $name '$prefix/work'"
        declare -f "build_$name" >"$prefix/recipes/$name"
    done
    cp /usr/include/{ut{hash,list,array},xxhash}.h "$prefix/include"
    rm -rf "$prefix/work"
)
