// The main method starts Tomcat. A servlet from another team's package leaks a pool for each request.
// cause: leak
// uses: embedded-tomcat
// since: 11
// layout: boot
package com.shop;

import corpus.Harness;
import corpus.Loopback;
import io.billing.InvoiceServlet;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

public class EmbeddedTomcat {
    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", Loopback.HOST);
        Context context = tomcat.addContext("", null);
        context.setParentClassLoader(EmbeddedTomcat.class.getClassLoader());
        Tomcat.addServlet(context, "invoices", new InvoiceServlet()).addMapping("/");
        tomcat.start();
        String url = Loopback.url(tomcat.getConnector().getLocalPort());
        Harness.serve(70, 50, request -> Loopback.get(url));
    }
}
