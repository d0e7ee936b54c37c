<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
  <listener><listener-class>corpus.tomcat.Driver</listener-class></listener>
</web-app>
