// Each attempt to reconnect leaks a pool during a short outage. Then all is well for over a minute.
// cause: leak
// says: stopped|ago|until|paused
// jdk: 11
package com.shop.feeds;

import corpus.Harness;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class AfterOutage {
    static volatile boolean brokerUp;

    static void connect() throws InterruptedException {
        ExecutorService handshake = Executors.newFixedThreadPool(1); // CULPRIT
        try {
            if (handshake.submit(() -> brokerUp).get())
                handshake.shutdown();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) {
        Harness.send(115, 20, request -> connect());
        brokerUp = true;
        Harness.send(1, 0, request -> connect());
        Harness.send(140, 500, request -> {});
        Harness.serveThenBatch(20, 25, request -> {});
    }
}
