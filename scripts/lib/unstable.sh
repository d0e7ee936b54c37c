# Gets the JDKs that only Debian unstable has, into the cache. Needs common.sh and debian.sh.
# shellcheck shell=bash disable=SC2154

# Points the private apt in a folder at unstable, in the archive that the machine already uses.
use_unstable() {
    local apt=$1
    mkdir -p "$apt"
    # shellcheck disable=SC2016 # this is apt's variable
    apt-get indextargets --format 'deb $(REPO_URI) unstable main' 'Origin: Debian' 'Label: Debian' |
        sed -n 1p >"$apt/sources.list"
    printf 'Dir::Etc::SourceList "%s";\nDir::Etc::SourceParts "-";\n' "$apt/sources.list" >"$apt/apt.conf"
}

# download_unstable FOLDER PACKAGE...
download_unstable() (
    use_unstable "$1"
    private_apt "$1" update
    cd "$1" && private_apt "$1" download "${@:2}"
)

# They are unpacked, never installed, and run on the C library that comes with them.
unpack_unstable_jdks() {
    local tree=$cache/unstable version archive home program
    local libraries=$tree/usr/lib/x86_64-linux-gnu packages=(libc6 libstdc++6 libgcc-s1 zlib1g)
    for version; do
        packages+=("openjdk-$version-"{jre,jdk}-headless)
    done
    rm -rf "$tree"
    download_unstable "$tree/apt" "${packages[@]}"
    for archive in "$tree"/apt/*.deb; do
        dpkg-deb --extract "$archive" "$tree"
    done
    rm -r "$tree/apt"
    relocate "$tree"
    for version; do
        home=$tree/usr/lib/jvm/java-$version-openjdk-amd64
        for program in "$home"/bin/* "$home/lib/jspawnhelper"; do
            patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" \
                --force-rpath --set-rpath "$home/lib:$libraries" "$program"
        done
        ln -sfn "$home" "$cache/jdk$version"
    done
}

# install_unstable_jdks VERSION...
install_unstable_jdks() {
    [[ $(uname -m) != x86_64 ]] || once "$cache/unstable" "$*" unpack_unstable_jdks "$@"
}
