// Each job has a pool that is shut down when the job ends, a second and a half later.
// cause: none
// jdk: 25
// tasks: 150
package com.shop.imports;

import corpus.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

public class ClosedAfterUse {
    static final ScheduledExecutorService supervisor = Executors.newScheduledThreadPool(1);

    static void startJob(int request) {
        ExecutorService job = Executors.newFixedThreadPool(2);
        job.execute(() -> Harness.sleep(100));
        job.execute(() -> Harness.sleep(300));
        supervisor.schedule(job::shutdown, 1500, TimeUnit.MILLISECONDS);
    }

    public static void main(String[] args) {
        Harness.serveThenBatch(140, 40, ClosedAfterUse::startJob);
    }
}
