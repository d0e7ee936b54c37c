// Tasks in a fork-join pool of four join replies that are late, so the pool adds a worker for each.
// cause: pool-growth
// since: 11
package com.shop.quotes;

import corpus.Harness;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;

public class BlockingJoins {
    static final ForkJoinPool pricing = new ForkJoinPool(4); // NAMED
    static final Map<Integer, CompletableFuture<Integer>> awaitedRates = new ConcurrentHashMap<>();

    static int price(int request) {
        CompletableFuture<Integer> rate = new CompletableFuture<>();
        awaitedRates.put(request, rate);
        return 100 * rate.join(); // CULPRIT
    }

    public static void main(String[] args) {
        Harness.serve(100, 40, request -> CompletableFuture.supplyAsync(() -> price(request), pricing));
    }
}
