package io.billing;

import corpus.Harness;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class InvoiceServlet extends HttpServlet {
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        ExecutorService archiver = Executors.newFixedThreadPool(1); // CULPRIT
        archiver.execute(() -> Harness.sleep(5));
    }
}
