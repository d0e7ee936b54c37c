# Gets Debian's packages: installed with root, or else unpacked in the cache. Needs common.sh.
# shellcheck shell=bash disable=SC2154

# private_apt FOLDER ARGUMENT...: apt-get with its lists and downloads in FOLDER, so that it needs
# no root and changes nothing on the machine. FOLDER/apt.conf may hold more settings.
private_apt() {
    local folder=$1
    shift
    mkdir -p "$folder/lists/partial" "$folder/archives/partial"
    touch "$folder/apt.conf"
    # The machine's hooks would act on the machine's own cache.
    printf '#clear %s;\n' APT::Update::{Pre-Invoke,Post-Invoke,Post-Invoke-Success} \
        >"$folder/no-hooks.conf"
    quietly apt-get -c "$folder/no-hooks.conf" -c "$folder/apt.conf" --yes --no-install-recommends \
        -o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder" -o Debug::NoLocking=true "$@"
}

# unpack_packages APT_FOLDER TARGET PACKAGE...: these and what they need. No script of theirs runs.
unpack_packages() {
    local folder=$1 target=$2 archive
    shift 2
    private_apt "$folder" update
    private_apt "$folder" install --download-only "$@"
    mkdir -p "$target"
    for archive in "$folder"/archives/*.deb; do
        dpkg-deb --extract "$archive" "$target"
        rm "$archive"
    done
}

# fetch_sources FOLDER PACKAGE...: source packages, from the archives that the machine already uses.
fetch_sources() {
    local apt=$1/apt
    mkdir -p "$apt"
    # shellcheck disable=SC2016 # these are apt's variables
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' \
        'Origin: Debian' 'Component: main' | sort -u >"$apt/sources.list"
    printf 'Dir::Etc::SourceList "%s";\nDir::Etc::SourceParts "-";\n' "$apt/sources.list" \
        >"$apt/apt.conf"
    private_apt "$apt" update
    (cd "$1" && private_apt "$apt" source --only-source --download-only "${@:2}")
}

missing_packages() {
    comm -23 <(printf '%s\n' "$@" | sort -u) \
        <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u)
}

# Servers such as Tomcat are for the tests to start, on loopback. So none starts now, and none that
# this brought in is left to start at boot.
install_as_root() (
    set -e
    policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
        trap 'rm -f $policy' EXIT
        printf '#!/bin/sh\nexit 101\n' >$policy
        chmod +x $policy
    fi
    export DEBIAN_FRONTEND=noninteractive
    apt-get update || true # one unreachable source need not stop the others
    apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
    for package; do
        [[ ! -e /etc/init.d/$package ]] || update-rc.d "$package" disable
        rm -f "/etc/systemd/system/multi-user.target.wants/$package.service"
    done
)

# Links and linker scripts name absolute paths; point those that were unpacked at their copies.
relocate() {
    local link target
    while IFS= read -r -d '' link; do
        target=$1$(readlink "$link")
        [[ ! -e $target ]] || ln -sfn "$target" "$link"
    done < <(find "$1" -type l -lname '/*' -print0)
    for target in "$1"/usr/lib/*/lib{c.so,m.so,m.a}; do
        [[ ! -f $target ]] || sed -i -E "s# (/usr/lib/[^ ]*\.a)# $1\1#g" "$target"
    done
}

use_unpacked() {
    local triplet
    triplet=$(uname -m)-linux-gnu
    local libraries=$1/usr/lib/$triplet:$1/lib/$triplet:$1/usr/lib
    export PATH=$PATH:$1/usr/bin:$1/usr/lib/jvm/default-java/bin
    export CMAKE_PREFIX_PATH=$1/usr LIBRARY_PATH=$libraries
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$libraries
    export C_INCLUDE_PATH=$1/usr/include:$1/usr/include/$triplet
}

unpack_for_user() {
    say "Without root, unpacking $*"
    unpack_packages "$cache/apt" "$cache/debian" "$@"
    relocate "$cache/debian"
}

# install_packages GROUP...: those that are missing. Building alone can do without root.
install_packages() {
    local wanted missing install
    mapfile -t wanted < <(packages_of "$@")
    if ! have dpkg-query; then
        say "This is not Debian, so nothing is installed. Needed: ${wanted[*]}"
        return
    fi
    mapfile -t missing < <(missing_packages "${wanted[@]}")
    ((${#missing[@]})) || return 0
    install=(bash -c "$(declare -f install_as_root); install_as_root \"\$@\"" - "${missing[@]}")
    if ((EUID == 0)); then
        say "Installing ${missing[*]}"
        quietly "${install[@]}"
    elif [[ $* == build ]] && ! sudo -n true 2>/dev/null; then
        once "$cache/debian" "${missing[*]}" unpack_for_user "${missing[@]}"
        use_unpacked "$cache/debian"
    elif have sudo; then
        say "Installing with sudo: ${missing[*]}"
        quietly sudo "${install[@]}"
    else
        die "as root, run: apt-get install --no-install-recommends ${missing[*]}"
    fi
}
