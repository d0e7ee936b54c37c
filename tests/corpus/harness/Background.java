package corpus;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The healthy pools and the churn that every service has, as part of its own code. */
final class Background {
    private final ExecutorService audit = Executors.newFixedThreadPool(4);
    private final ExecutorService notices = Executors.newCachedThreadPool();
    private final ExecutorService batch = Executors.newFixedThreadPool(160);
    private final ScheduledExecutorService clock = Executors.newScheduledThreadPool(2);

    Background() {
        every(150, () -> new Thread(() -> Harness.sleep(30), "heartbeat").start());
        every(400, Background::checkHealth);
    }

    void onRequest() {
        audit.execute(() -> {});
        notices.execute(() -> Harness.sleep(5));
    }

    void submitBatchTask() {
        batch.execute(() -> Harness.sleep(10));
    }

    private static void checkHealth() {
        ExecutorService probes = Executors.newFixedThreadPool(2);
        try {
            probes.execute(() -> Harness.sleep(20));
            probes.execute(() -> Harness.sleep(40));
        } finally {
            probes.shutdown();
        }
    }

    private void every(int millis, Runnable task) {
        clock.scheduleWithFixedDelay(() -> {
            try {
                task.run();
            } catch (Throwable error) {
                Harness.failed(error);
            }
        }, millis, millis, TimeUnit.MILLISECONDS);
    }
}
