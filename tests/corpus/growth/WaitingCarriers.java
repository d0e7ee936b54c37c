// Virtual threads wait on a monitor in an old connection pool. JDK 21 adds a carrier for each.
// cause: pool-growth
// says: carrier
// says: virtual thread
// since: 21
// until: 21
package com.shop.stock;

import corpus.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class WaitingCarriers {
    static class Connections {
        int free = 3;

        synchronized void borrow() throws InterruptedException {
            while (free == 0)
                wait(); // CULPRIT
            free--;
        }
    }

    public static void main(String[] args) {
        Connections connections = new Connections();
        ExecutorService lookups = Executors.newVirtualThreadPerTaskExecutor();
        Harness.serve(110, 35, request -> lookups.submit(() -> {
            connections.borrow();
            return request;
        }));
    }
}
