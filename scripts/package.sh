#!/bin/bash
# Usage: scripts/package.sh [ARCHITECTURE...]
#
# Writes a tarball and a .deb to dist/ for x86_64 and aarch64, or for those named. The agent
# needs only glibc 2.17 or musl, and the tool needs nothing. It runs on x86-64 Debian and needs micromamba.
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/package/libraries.sh"
. "$root/scripts/package/documents.sh"
. "$root/scripts/package/check.sh"

declare -A debian_name=([x86_64]=amd64 [aarch64]=arm64)

# install_part ARCHITECTURE agent|tool FOLDER CMAKE_OPTION: each is built with its own C library.
install_part() {
    local folder=$build_folder/package/$1-$2
    install_libraries "$1" "$2"
    say "Building the $2 for $1"
    configure "$folder" --toolchain "$root/scripts/package/toolchain.cmake" -DPART="$2" "$4" \
        -DTHREADTRACE_WERROR=ON -DCMAKE_SYSTEM_PROCESSOR="$1" \
        -DCMAKE_C_COMPILER="$(compiler_prefix "$1")gcc" -DLIBRARIES="$(libraries_folder "$1" "$2")"
    build "$folder"
    quietly cmake --install "$folder" --prefix "$3"
}

# install_tree ARCHITECTURE FOLDER: what both kinds of package hold.
install_tree() {
    install_part "$1" agent "$2" -DTHREADTRACE_TOOL=OFF
    install_part "$1" tool "$2" -DTHREADTRACE_AGENT=OFF
    # Function names stay, for the JVM's crash reports.
    "$(compiler_prefix "$1")strip" --strip-debug "$2/lib/libthreadtrace.so" "$2/bin/threadtrace"
    install -D "$(libraries_folder "$1" tool)/bin/jattach" "$2/libexec/threadtrace/jattach"
    # This compiler writes its own folder into whatever it links.
    patchelf --remove-rpath "$2"/{lib/libthreadtrace.so,bin/threadtrace,libexec/threadtrace/jattach}
    # On aarch64 it takes the stack protector's value from glibc's loader. That is always loaded,
    # and musl, which has the value too, would look for a file of that name.
    patchelf --remove-needed ld-linux-aarch64.so.1 "$2/lib/libthreadtrace.so"
    mkdir -p "$2/share/man/man1"
    manual_page | gzip -9n >"$2/share/man/man1/threadtrace.1.gz"
    third_party_notices "$(libraries_folder "$1" agent)" "$(libraries_folder "$1" tool)" \
        >"$2/share/doc/threadtrace/THIRD-PARTY-NOTICES"
}

# make_deb ARCHITECTURE TREE
make_deb() {
    local architecture=${debian_name[$1]} folder=$work/deb-$1
    mkdir -p "$folder/DEBIAN"
    cp -a "$2" "$folder/usr"
    mv "$folder"/usr/share/doc/threadtrace/{THIRD-PARTY-NOTICES,copyright}
    ln -s copyright "$folder/usr/share/doc/threadtrace/THIRD-PARTY-NOTICES"
    sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@KIB@/$(du -sk "$2" | cut -f 1)/" \
        "$root/scripts/package/control" >"$folder/DEBIAN/control"
    quietly dpkg-deb --root-owner-group --build "$folder" \
        "$root/dist/threadtrace_${version}_$architecture.deb"
}

package() {
    local name=threadtrace-$version-linux-$1
    install_compiler "$1"
    install_tree "$1" "$work/$name"
    check_tree "$work/$name" "$(libraries_folder "$1" tool)/lib/libc.a"
    tar --create --gzip --sort=name --owner=0 --group=0 --file "$root/dist/$name.tar.gz" \
        --directory "$work" "$name"
    make_deb "$1" "$work/$name"
}

help_if_asked "$@"
(($#)) || set -- x86_64 aarch64
for architecture; do
    [[ -v debian_name[$architecture] ]] || die "no architecture \"$architecture\"; see --help"
done

install_packages build package
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$root/dist"
for architecture; do
    package "$architecture"
done
cd "$root/dist" && sha256sum threadtrace[-_]"$version"[-_]* | tee SHA256SUMS
