// Tomcat's maxThreads is in effect no bound. Two requests deadlock, and all later ones wait for them.
// cause: pool-growth
// uses: embedded-tomcat
// since: 11
// jdk: 21
// layout: fat
package com.shop.transfers;

import corpus.Harness;
import corpus.Loopback;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import org.apache.catalina.startup.Tomcat;

public class TomcatDeadlock {
    static final Object ledger = new Object();
    static final Object journal = new Object();
    static final CountDownLatch bothHeld = new CountDownLatch(2);

    static void lockBoth(Object first, Object second) {
        synchronized (first) {
            bothHeld.countDown();
            while (bothHeld.getCount() > 0)
                Harness.sleep(10);
            synchronized (second) {}
        }
    }

    static class Balance extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {
            if (request.getParameter("post") != null)
                lockBoth(ledger, journal);
            else if (request.getParameter("audit") != null)
                lockBoth(journal, ledger);
            else
                synchronized (ledger) { response.setStatus(200); } // CULPRIT
        }
    }

    static void ask(int port, String query) throws IOException {
        Loopback.connect(port).getOutputStream().write(("GET /?" + query + " HTTP/1.0\r\n\r\n").getBytes());
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", Loopback.HOST);
        tomcat.getConnector().setProperty("maxThreads", "20000");
        Tomcat.addServlet(tomcat.addContext("", null), "balance", new Balance()).addMapping("/");
        tomcat.start();
        int port = tomcat.getConnector().getLocalPort();
        ask(port, "post");
        ask(port, "audit");
        bothHeld.await();
        Harness.serve(100, 40, request -> ask(port, "balance"));
    }
}
