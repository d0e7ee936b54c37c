// A cache only schedules on the executor that it is given. The caller makes a new one each time.
// cause: leak
// jdk: 8
// layout: fat
package com.shop.catalog;

import corpus.Harness;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

public class CacheThatSchedules {
    static class ExpiringCache {
        final Map<String, String> entries = new ConcurrentHashMap<>();
        final ScheduledExecutorService sweeper;

        ExpiringCache(ScheduledExecutorService sweeper) {
            this.sweeper = sweeper;
        }

        void put(String key, String value) {
            entries.put(key, value);
            sweeper.schedule(() -> entries.remove(key), 200, TimeUnit.MILLISECONDS);
        }
    }

    static final ExpiringCache shared = new ExpiringCache(Executors.newScheduledThreadPool(1));

    static void browse(int request) {
        shared.put("menu", "shoes");
        ExpiringCache prices = new ExpiringCache(Executors.newScheduledThreadPool(1)); // CULPRIT
        prices.put("item-" + request, "9.99");
    }

    public static void main(String[] args) {
        Harness.serve(80, 50, CacheThatSchedules::browse);
    }
}
