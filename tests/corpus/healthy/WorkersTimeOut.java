// Each request builds a pool and never shuts it down, but its workers end after two idle seconds.
// cause: none
// layout: fat
// tasks: 140
package com.shop.previews;

import corpus.Harness;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

public class WorkersTimeOut {
    static void preview(int request) throws Exception {
        ThreadPoolExecutor renderer = new ThreadPoolExecutor(1, 1, 2, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        renderer.allowCoreThreadTimeOut(true);
        renderer.submit(() -> request).get();
    }

    public static void main(String[] args) {
        Harness.serveThenBatch(200, 30, WorkersTimeOut::preview);
    }
}
