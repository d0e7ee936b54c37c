// A healthy pool of 110 holds most of the threads. One request in ten leaks a single thread.
// cause: leak
// jdk: 25
// layout: jar
package com.shop.coupons;

import corpus.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

public class BehindALargePool {
    static final ExecutorService validators = Executors.newFixedThreadPool(110);

    static void redeem(int request) {
        validators.execute(() -> Harness.sleep(30));
        if (request % 10 == 0) {
            ScheduledExecutorService expiry = Executors.newScheduledThreadPool(1); // CULPRIT
            expiry.schedule(() -> {}, 20, TimeUnit.MILLISECONDS);
        }
    }

    public static void main(String[] args) {
        Harness.serve(280, 20, BehindALargePool::redeem);
    }
}
