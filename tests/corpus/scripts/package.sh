# Installs what services use, compiles them, and lays each out as it would be deployed.
# shellcheck shell=bash disable=SC2154

compiled=$build_folder/corpus-classes
tomcat_home=/usr/share/tomcat10

# The libraries that these services use, each once.
libraries_of() {
    local service
    for service; do
        header "$service" uses
    done | xargs -rn 1 | sort -u
}

# jars_of LIBRARY...
jars_of() {
    local library
    for library; do
        [[ $library != spark ]] || printf '%s\n' "$cache"/spark/pyspark/jars/*.jar
        awk -v name="$library" '$1 == name { for (i = 2; i <= NF; i++) print "/usr/share/java/" $i ".jar" }' \
            "$corpus/libraries.txt"
    done | awk '!seen[$0]++'
}

# install_libraries LIBRARY...
install_libraries() {
    install_packages corpus "${@/#/corpus-}"
    # Only Spark's jars are used, so Python is left out.
    [[ " $* " != *" spark "* ]] || conda_install "$cache/spark" --no-deps pyspark=4.1
}

joined() {
    local IFS=:
    echo "$*"
}

# run_compiler LANGUAGE FOLDER CLASS_PATH SOURCE...
run_compiler() {
    local quick=(-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
    rm -rf "$2"
    mkdir -p "$2"
    case $1 in
    java*) quietly "$cache/jdk21/bin/javac" "${quick[@]}" -proc:none --release "${1#java}" -d "$2" -cp "${@:3}" ;;
    scala) JAVA_HOME=$cache/jdk8 quietly scalac "${quick[@]}" -nobootcp -d "$2" -cp "${@:3}" ;;
    kt) JAVA_HOME=$cache/jdk11 quietly kotlinc "${quick[@]}" -jvm-target 1.8 -d "$2" -cp "${@:3}" ;;
    esac
}

# compile NAME LANGUAGE CLASS_PATH SOURCE...: into $compiled/NAME, unless the sources are unchanged.
compile() {
    once "$compiled/$1" "$(cat "${@:4}" | cksum)" run_compiler "$2" "$compiled/$1" "${@:3}"
}

# Services of one language and release are compiled together.
group_of() {
    local source
    source=$(main_source "$1")
    if [[ $source != *.java ]]; then
        echo "${source##*.}"
    else
        echo "java$(header "$1" since 8)"
    fi
}

# compile_services SERVICE...
compile_services() {
    local -A members=()
    local service group sources jars
    compile shared java8 /usr/share/java/tomcat10-servlet-api.jar \
        "$corpus"/{harness,launchers,libraries/*}/*.java
    for service; do
        members[$(group_of "$service")]+=" $service"
    done
    # shellcheck disable=SC2046,SC2086 # names of services and libraries have no spaces
    for group in "${!members[@]}"; do
        mapfile -t sources < <(for service in ${members[$group]}; do sources_of "$service"; done | grep -v "[.]c$")
        mapfile -t jars < <(jars_of $(libraries_of ${members[$group]}))
        compile "$group" "$group" "$(joined "$compiled/shared" "${jars[@]}")" "${sources[@]}"
    done
}

# archive FILE FOLDER [PATH...]: a jar of the folder, or of these paths in it.
archive() {
    local file=$PWD/$1 paths=("${@:3}")
    (cd "$2" && zip -qr -1 "$file" "${paths[@]:-.}")
}

# write_manifest FOLDER MAIN_CLASS [JAR...]
write_manifest() {
    mkdir -p "$1/META-INF"
    {
        printf 'Main-Class: %s\nClass-Path: \n' "$2"
        (($# == 2)) || printf '  %s\n' "${@:3}"
    } >"$1/META-INF/MANIFEST.MF"
}

# Each layout_NAME starts from the folders "classes" and "lib" and the class $main, and prints the
# arguments of java that run the result.

layout_folder() {
    printf '%s\n' -cp 'classes:lib/*' "$main"
}

layout_jar() {
    write_manifest classes "$main" lib/*
    archive shop.jar classes
    printf '%s\n' -jar shop.jar
}

layout_fat() {
    local jar
    for jar in lib/*; do
        unzip -qn "$jar" -d classes
    done
    write_manifest classes "$main"
    archive shop.jar classes
    printf '%s\n' -jar shop.jar
}

layout_boot() {
    mkdir -p boot/BOOT-INF
    mv classes lib boot/BOOT-INF
    write_manifest boot org.springframework.boot.loader.JarLauncher
    archive shop.jar boot
    archive shop.jar "$compiled/shared" org/springframework
    printf '%s\n' -Dcorpus.main="$main" -jar shop.jar
}

layout_war() {
    cp -r "$corpus/launchers/tomcat/." .
    mkdir -p war/WEB-INF
    rm lib/tomcat10-servlet-api.jar
    mv classes lib war/WEB-INF
    cp -r war/WEB-INF webapps/driver
    archive webapps/shop.war war
    printf '%s\n' -Dcorpus.main="$main" -Dcatalina.home=$tomcat_home -Dcatalina.base=. \
        -cp $tomcat_home/bin/bootstrap.jar:$tomcat_home/bin/tomcat-juli.jar \
        org.apache.catalina.startup.Bootstrap start
}

# lay_out SERVICE: fills the current folder, and prints the arguments of java that run the service.
lay_out() {
    local main source class jars here=$PWD
    main=$(class_of "$(main_source "$1")")
    mkdir classes lib
    cp -r "$compiled/shared/corpus" classes
    while read -r source; do
        if [[ $source == *.c ]]; then
            class=${source##*/}
            cc -O1 -shared -fPIC -fopenmp "$source" -o "lib${class%.c}.so"
        else
            class=$(class_of "$source")
            (cd "$compiled/$(group_of "$1")" && cp --parents "${class//.//}"*.class "$here/classes")
        fi
    done < <(sources_of "$1")
    archive lib/ferry-2.1.jar "$compiled/shared" org/ferry
    archive lib/vendor-sdk-1.4.jar "$compiled/shared" com/vendor
    # shellcheck disable=SC2046
    mapfile -t jars < <(jars_of $(libraries_of "$1"))
    ((${#jars[@]} == 0)) || ln -s "${jars[@]}" lib
    "layout_$(header "$1" layout folder)"
}
