// Three bounded pools were sized for a larger machine. They are nearly idle, and do not fit.
// cause: limit-too-low
// says: idle|in use|busy
// jdk: 11
// layout: jar
package com.shop.gateway;

import corpus.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

public class OversizedPools {
    static final ExecutorService inbound = Executors.newFixedThreadPool(90); // CULPRIT NAMED
    static final ExecutorService outbound = Executors.newFixedThreadPool(80); // CULPRIT NAMED
    static final ScheduledExecutorService retries = Executors.newScheduledThreadPool(64); // CULPRIT NAMED

    public static void main(String[] args) {
        Harness.serve(35, 100, request -> {
            inbound.execute(() -> outbound.execute(() -> {}));
            retries.schedule(() -> {}, 10, TimeUnit.MILLISECONDS);
        });
    }
}
