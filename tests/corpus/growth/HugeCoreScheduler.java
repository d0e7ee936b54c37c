// A scheduler's core size was meant as a bound. It starts a worker for each task until it has that many.
// cause: pool-growth
// says: core ?(pool ?)?size
// jdk: 11
// layout: boot
package com.shop.carts;

import corpus.Harness;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

public class HugeCoreScheduler {
    static final ScheduledExecutorService reminders = Executors.newScheduledThreadPool(5000); // CULPRIT

    public static void main(String[] args) {
        Harness.serve(100, 40, request -> {
            reminders.schedule(() -> "remind " + request, 100, TimeUnit.MILLISECONDS);
        });
    }
}
