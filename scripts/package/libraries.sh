# Builds what the packaged binaries link or bundle, from Debian's source packages, as
# position-independent static code for glibc 2.17. Needs lib/common.sh, debian.sh and conda.sh.
# shellcheck shell=bash disable=SC2154

# Each has a function build_NAME that runs in its source folder and installs into $prefix.
source_packages=(libunwind protobuf-c libzstd jansson jattach)

build_libunwind() {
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

build_jattach() {
    mkdir -p "$prefix/bin"
    "$CC" -O2 -s -DJATTACH_VERSION="\"$(dpkg-parsechangelog -S Version)\"" \
        -o "$prefix/bin/jattach" src/posix/*.c
}

# conda-forge's build of zlib is already static and for glibc 2.17.
copy_zlib() {
    local zlib=$prefix/work/zlib
    conda_install "$zlib" --platform "$(conda_platform "$1")" --no-deps zlib
    cp "$zlib"/lib/libz.a "$prefix/lib"
    cp "$zlib"/include/{zlib,zconf}.h "$prefix/include"
    sed '/\*\//q' "$zlib/include/zlib.h" >"$prefix/notices/zlib"
}

# Runs in a shell of its own, so that `set -e` holds although its caller tests the status.
build_source_package() {
    local name=$1 work=$2
    dpkg-source --extract "$work/${name}_"*.dsc "$work/$name"
    cd "$work/$name" || exit
    "build_$name"
    install -D -m 644 debian/copyright "$prefix/notices/$name $(dpkg-parsechangelog -S Version)"
}

# install_libraries ARCHITECTURE: into $cache/libraries-ARCHITECTURE, again when this file changes.
install_libraries() (
    export host=$1-conda-linux-gnu prefix=$cache/libraries-$1
    ! cmp -s "${BASH_SOURCE[0]}" "$prefix/recipe" || return 0
    local tools=$cache/compiler-$1/bin/$host name
    MAKEFLAGS=-j$(nproc)
    export CC=$tools-gcc AR=$tools-ar RANLIB=$tools-ranlib MAKEFLAGS
    export CFLAGS="-O2 -fPIC -ffunction-sections -fdata-sections"
    rm -rf "$prefix"
    mkdir -p "$prefix"/{work,include}
    fetch_sources "$prefix/work" "${source_packages[@]}"
    for name in "${source_packages[@]}"; do
        say "Building $name for $1"
        quietly bash -ec ". '${BASH_SOURCE[0]}'; build_source_package $name '$prefix/work'"
    done
    copy_zlib "$1"
    cp /usr/include/{ut{hash,list,array},xxhash}.h "$prefix/include"
    rm -rf "$prefix/work"
    cp "${BASH_SOURCE[0]}" "$prefix/recipe"
)
