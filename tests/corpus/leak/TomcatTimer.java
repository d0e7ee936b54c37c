// A web application starts a timer when it is deployed, and does not cancel it when it is stopped.
// cause: leak
// says: class loader
// uses: tomcat
// since: 11
// layout: war
// tasks: 70
package com.shop.rates;

import corpus.Catalina;
import corpus.Harness;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Timer;
import java.util.TimerTask;

public class TomcatTimer {
    @WebListener
    public static class Startup implements ServletContextListener {
        public void contextInitialized(ServletContextEvent event) {
            Timer refresher = new Timer("exchange-rates", true); // CULPRIT
            refresher.schedule(new TimerTask() {
                public void run() {}
            }, 0, 1000);
        }
    }

    @WebServlet("/")
    public static class Rates extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {}
    }

    public static void main(String[] args) throws Exception {
        Harness.serve(55, 50, Catalina.visitsWithReloadEvery(10));
    }
}
