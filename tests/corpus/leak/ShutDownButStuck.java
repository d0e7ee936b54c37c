// Each call has a pool for its time-out, and does shut it down. But a socket's read ignores interrupts.
// cause: leak
// jdk: 21
package com.shop.tax;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

public class ShutDownButStuck {
    static int askOffice(int port) throws IOException {
        try (Socket office = new Socket(Loopback.HOST, port)) {
            return office.getInputStream().read(); // CULPRIT NAMED
        }
    }

    static int rate(int port) throws Exception {
        ExecutorService limiter = Executors.newSingleThreadExecutor(); // CULPRIT
        try {
            return limiter.submit(() -> askOffice(port)).get(100, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            return 20;
        } finally {
            limiter.shutdownNow();
        }
    }

    public static void main(String[] args) throws IOException {
        int port = Loopback.silentPort();
        Harness.serve(80, 50, request -> rate(port));
    }
}
