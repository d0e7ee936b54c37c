// Each of 96 shards gets an executor when it is first used, and all stay in use.
// cause: none
// jdk: 11
// tasks: 160
package com.shop.events;

import corpus.Harness;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class ShardsInUse {
    static final Map<Integer, ExecutorService> shards = new ConcurrentHashMap<>();

    static void publish(int key) {
        shards.computeIfAbsent(key % 96, shard -> Executors.newSingleThreadExecutor()).execute(() -> {});
    }

    public static void main(String[] args) {
        Harness.serveThenBatch(700, 12, request -> publish(request * 7));
    }
}
