// A servlet leaks a pool for each request. The application is deployed only once.
// cause: leak
// uses: tomcat
// since: 11
// jdk: 21
// layout: war
package org.eclipse.storefront;

import corpus.Catalina;
import corpus.Harness;
import corpus.Loopback;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class TomcatServlet {
    @WebServlet("/")
    public static class Dashboard extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {
            ExecutorService widgets = Executors.newFixedThreadPool(2); // CULPRIT
            CompletableFuture.allOf(CompletableFuture.runAsync(() -> {}, widgets),
                                    CompletableFuture.runAsync(() -> {}, widgets)).join();
        }
    }

    public static void main(String[] args) throws Exception {
        String url = Catalina.url();
        Harness.serve(40, 80, request -> Loopback.get(url));
    }
}
