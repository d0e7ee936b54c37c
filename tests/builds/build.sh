#!/bin/bash
# Usage: build.sh CACHE maven|gradle ARGUMENT...
#
# Runs Maven or Gradle, offline, in a copy of the project `shop` that it makes in the working
# folder. CACHE is where the scripts have installed JDK 17 and Gradle.
set -eu
cache=$1
[[ -e shop ]] || cp -R "$(dirname "$0")/shop" .
cd shop
[[ ! -d $cache/jdk17/lib/jvm ]] || export JAVA_HOME=$cache/jdk17/lib/jvm
light="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
if [[ $2 == maven ]]; then
    MAVEN_OPTS=$light exec mvn --offline --batch-mode -Dmaven.repo.local=/usr/share/maven-repo "${@:3}"
fi
GRADLE_OPTS=$light GRADLE_USER_HOME=$PWD/../gradle-home exec "$cache/gradle/bin/gradle" --offline "${@:3}"
