// A library in WEB-INF/lib has a static pool, so each redeploy leaves twelve threads.
// cause: leak
// says: class loader
// says: Telemetry\.java:[0-9]+
// uses: tomcat
// since: 11
// jdk: 11
// layout: war
package com.shop.home;

import com.vendor.Telemetry;
import corpus.Catalina;
import corpus.Harness;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

public class TomcatLibraryPool {
    @WebServlet("/")
    public static class Home extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {
            Telemetry.count("visit"); // NAMED
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.serve(75, 40, Catalina.visitsWithReloadEvery(20));
    }
}
