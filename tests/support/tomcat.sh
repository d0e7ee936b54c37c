#!/bin/bash
# Usage: tomcat.sh BASE PORT MAX_THREADS JAVA [FLAG...]
#
# Becomes Debian's Tomcat, on loopback, serving the applications in BASE/webapps. It writes
# BASE/conf. Tomcat logs "Server startup in" to stderr once it listens.
set -eu
home=/usr/share/tomcat10
mkdir -p "$1/conf"
base=$(realpath "$1")

cp "$home/etc/web.xml" "$base/conf"
cat >"$base/conf/catalina.properties" <<END
common.loader=$home/lib/*.jar
tomcat.util.scan.StandardJarScanFilter.jarsToSkip=*.jar
END
cat >"$base/conf/server.xml" <<END
<Server port="-1">
  <Service name="Catalina">
    <Connector address="127.0.0.1" port="$2" maxThreads="$3"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps"/>
    </Engine>
  </Service>
</Server>
END

exec "${@:4}" -cp "$home/bin/bootstrap.jar:$home/bin/tomcat-juli.jar" -Dcatalina.home="$home" \
    -Dcatalina.base="$base" -Djava.net.preferIPv4Stack=true org.apache.catalina.startup.Bootstrap start
