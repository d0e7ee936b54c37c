// The application lives in a package that looks like a library's, and leaks a pool for each import.
// cause: leak
// jdk: 21
// layout: jar
package org.apache.commons.ledger;

import corpus.Harness;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

public class NamedLikeALibrary {
    static void importStatement(int request) throws Exception {
        ExecutorService parsers = new ThreadPoolExecutor(2, 2, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>()); // CULPRIT
        CompletableFuture.supplyAsync(() -> "rows", parsers).thenApplyAsync(String::length, parsers).get();
    }

    public static void main(String[] args) {
        Harness.serve(40, 100, request -> importStatement(request));
    }
}
