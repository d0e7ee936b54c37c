// Each request builds a settings object whose watcher polls for ever. The leaked pools stay busy.
// cause: leak
// jdk: 25
package com.shop.settings;

import corpus.Harness;
import java.io.File;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

public class WatcherPerRequest {
    static class Settings {
        volatile long modified;

        Settings() {
            ScheduledExecutorService watcher = Executors.newScheduledThreadPool(1); // CULPRIT
            watcher.scheduleAtFixedRate(() -> modified = new File("shop.conf").lastModified(), 0, 1, TimeUnit.SECONDS);
        }

        boolean enabled(String feature) {
            return modified > 0;
        }
    }

    public static void main(String[] args) {
        Harness.serve(90, 50, request -> new Settings().enabled("coupons"));
    }
}
