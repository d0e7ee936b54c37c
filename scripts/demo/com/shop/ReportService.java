package com.shop;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The culprit: it makes a pool for each report and never shuts one down. */
class ReportService {
    private static final List<ExecutorService> pools = new ArrayList<>();

    static String export(int order) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pools.add(pool);
        return pool.submit(() -> "report " + order).get();
    }
}
