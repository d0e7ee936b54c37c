#!/bin/bash
# Usage: scripts/musl-jdk.sh
#
# Builds OpenJDK 17 for musl, the C library of Alpine, from Debian's source package, into the
# cache as musl/jdk17. It has no javac and no desktop modules. The build takes some minutes on
# x86-64 Debian, and a second run does nothing.
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"

modules=(java.base java.instrument jdk.jcmd jdk.jfr jdk.management jdk.unsupported)
home=$cache/musl/jdk17
work=$cache/musl/work

# unpack_source PACKAGE: upstream's code, without Debian's patches.
unpack_source() {
    mkdir -p "$work/$1"
    tar --extract --strip-components=1 --directory "$work/$1" --file "$work/$1"_*.orig.tar.*[z2]
}

# Debian has a C compiler for musl and none for C++. HotSpot uses so little of the C++ library that
# glibc's will do, once the three names that it takes from glibc are supplied.
make_compilers() {
    local specs=/usr/lib/x86_64-linux-musl/musl-gcc.specs gcc_version
    gcc_version=$(g++ -dumpversion)
    local common="-specs $specs -idirafter $work/include -L$work/lib"
    mkdir -p "$work"/{bin,include,lib}
    ln -sfn /usr/include/{linux,asm-generic,x86_64-linux-gnu/asm} "$work/include"
    musl-gcc -c -fPIC -fvisibility=hidden -o "$work/lib/glibc-names.o" \
        "$root/scripts/package/glibc-names.c"

    cat >"$work/bin/gcc" <<END
#!/bin/sh
case " \$* " in *" c++-header "*) exec $work/bin/g++ "\$@" ;; esac
exec /usr/bin/gcc $common "\$@"
END
    cat >"$work/bin/g++" <<END
#!/bin/sh
case " \$* " in
*/tools/adlc/*) exec /usr/bin/g++ "\$@" ;; # runs only during the build, and needs iostream
*" -shared "*) set -- "\$@" $work/lib/glibc-names.o ;;
*" -O3 "*) set -- "\$@" -O1 ;; # builds sooner
esac
exec /usr/bin/g++ -isystem /usr/include/c++/$gcc_version \\
    -isystem /usr/include/x86_64-linux-gnu/c++/$gcc_version '-D__GLIBC_PREREQ(major,minor)=0' \\
    $common "\$@"
END
    chmod +x "$work"/bin/*
}

# Debian removes the JDK's own copy.
build_zlib() {
    cd "$work/zlib"
    CC=musl-gcc CFLAGS="-O2 -fPIC" quietly ./configure --static --prefix="$work"
    quietly make install
}

build_jdk() {
    cd "$work/openjdk-17"
    # Only modules that are left out need these libraries.
    sed -i -E 's/(NEEDS_LIB_(X11|FONTCONFIG|CUPS|FREETYPE|ALSA))=true/\1=false/' \
        make/autoconf/libraries.m4
    quietly bash configure --build=x86_64-unknown-linux-musl --host=x86_64-unknown-linux-musl \
        CC="$work/bin/gcc" CXX="$work/bin/g++" --with-boot-jdk=/usr/lib/jvm/java-17-openjdk-amd64 \
        --with-stdc++lib=static --with-zlib=system --with-native-debug-symbols=none \
        --enable-headless-only --disable-warnings-as-errors \
        --with-jvm-features=-dtrace,-epsilongc,-jvmci,-shenandoahgc,-zgc
    quietly make "${modules[@]}"
}

install_musl_jdk() {
    install_packages musl-jdk
    rm -rf "$work" "$home"
    fetch_sources "$work" openjdk-17 zlib
    unpack_source openjdk-17
    unpack_source zlib
    make_compilers
    (build_zlib)
    (build_jdk)
    cp -rL "$work"/openjdk-17/build/*/jdk "$home"
    rm -rf "$work"
}

help_if_asked "$@"
umask 022
once "$home" "${modules[*]}" install_musl_jdk
"$home/bin/java" -Xinternalversion
