// Each checkout leaks a scheduler. Then the node is taken out of service, and only probes reach it.
// cause: leak
// says: stopped|ago|until|paused
// jdk: 25
// layout: jar
package com.shop.checkout;

import corpus.Harness;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

public class DrainedNode {
    static void reserveStock(int request) {
        ScheduledExecutorService expiry = Executors.newScheduledThreadPool(1); // CULPRIT
        expiry.schedule(() -> "release " + request, 100, TimeUnit.MILLISECONDS);
    }

    public static void main(String[] args) {
        Harness.send(110, 20, DrainedNode::reserveStock);
        Harness.sleep(12_000);
        Harness.serveThenBatch(10, 25, probe -> {});
    }
}
