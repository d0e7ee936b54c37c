// A fixed pool gains a worker for each task until it is full. The early run ends as it gets there.
// cause: none
// jdk: 8
// layout: jar
// tasks: 170
package com.shop.images;

import corpus.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class FillsToItsBound {
    static final ExecutorService resizers = Executors.newFixedThreadPool(110);

    public static void main(String[] args) {
        Harness.serveThenBatch(110, 40, request -> resizers.execute(() -> Harness.sleep(20)));
    }
}
