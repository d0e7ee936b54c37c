// Three callers open the same kind of index. The rarest one does not close it.
// cause: leak
// says: closed|shut down
// jdk: 21
// layout: jar
package com.shop.search;

import corpus.Harness;
import java.util.Collections;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class ForgetfulCaller {
    static class Index implements AutoCloseable {
        final ExecutorService readers = Executors.newFixedThreadPool(4); // CULPRIT

        void scan() throws InterruptedException {
            readers.invokeAll(Collections.nCopies(4, () -> "segment"));
        }

        public void close() {
            readers.shutdown();
        }
    }

    static Index open() {
        return new Index();
    }

    static void search() throws InterruptedException {
        try (Index index = open()) {
            index.scan();
        }
    }

    static void suggest() throws InterruptedException {
        Index index = open();
        index.scan();
        index.close();
    }

    static void count() throws InterruptedException {
        Index index = open(); // NAMED
        index.scan();
    }

    public static void main(String[] args) {
        Harness.serve(160, 25, request -> {
            if (request % 8 == 0)
                count();
            else if (request % 2 == 0)
                suggest();
            else
                search();
        });
    }
}
