// The pool is shut down after a good quote, but not when a carrier fails, as one in four does.
// cause: leak
// says: closed|shut down
// jdk: 11
// layout: fat
package com.shop.shipping;

import corpus.Harness;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

public class ErrorPath {
    static int askCarrier(int parcel) throws IOException {
        if (parcel % 4 == 0)
            throw new IOException("no route");
        return 499;
    }

    static int cheapest(int parcel) throws InterruptedException {
        ExecutorService askers = Executors.newFixedThreadPool(2); // CULPRIT
        try {
            Future<Integer> post = askers.submit(() -> 650);
            Future<Integer> courier = askers.submit(() -> askCarrier(parcel));
            int price = Math.min(post.get(), courier.get());
            askers.shutdown();
            return price;
        } catch (ExecutionException e) {
            return 999;
        }
    }

    public static void main(String[] args) {
        Harness.serve(160, 25, ErrorPath::cheapest);
    }
}
