// A web application is redeployed again and again, and stops its library's pool each time.
// cause: none
// uses: tomcat
// since: 11
// layout: war
// tasks: 120
package com.shop.home;

import com.vendor.Telemetry;
import corpus.Catalina;
import corpus.Harness;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

public class TomcatCleanReload {
    @WebServlet("/")
    public static class Home extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {
            Telemetry.count("visit");
        }

        public void destroy() {
            Telemetry.shutdown();
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.serveThenBatch(115, 40, Catalina.visitsWithReloadEvery(20));
    }
}
