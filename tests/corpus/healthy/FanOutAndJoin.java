// Each reindexing starts a thread for each of 60 shops and joins them all. One is always under way.
// cause: none
// jdk: 8
// tasks: 130
package com.shop.indexing;

import corpus.Harness;
import java.util.ArrayList;
import java.util.List;

public class FanOutAndJoin {
    static final List<Thread> running = new ArrayList<>();

    static synchronized void reindex(int request) throws InterruptedException {
        for (Thread previous : running)
            previous.join();
        running.clear();
        for (int shop = 0; shop < 60; shop++) {
            Thread indexer = new Thread(() -> Harness.sleep(1200), "indexer-" + shop);
            running.add(indexer);
            indexer.start();
        }
    }

    public static void main(String[] args) {
        Harness.serveThenBatch(170, 30, request -> {
            if (request % 50 == 0)
                reindex(request);
        });
    }
}
