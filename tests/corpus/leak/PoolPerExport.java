// Each export renders its pages on a pool of its own, and nothing shuts that down.
// cause: leak
// says: closed|shut down
package com.shop.reports;

import corpus.Harness;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

public class PoolPerExport {
    static void export(int request) throws Exception {
        ExecutorService renderers = Executors.newFixedThreadPool(3); // CULPRIT
        List<Future<String>> pages = new ArrayList<>();
        for (int page = 0; page < 5; page++)
            pages.add(renderers.submit(() -> "page of " + request));
        for (Future<String> page : pages)
            page.get();
    }

    public static void main(String[] args) {
        Harness.serve(25, 150, PoolPerExport::export);
    }
}
