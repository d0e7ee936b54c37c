// A cached pool takes three bursts, each larger than the last. All its tasks finish.
// cause: none
// jdk: 21
// tasks: 150
package com.shop.mail;

import corpus.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class Bursts {
    static final ExecutorService senders = Executors.newCachedThreadPool();

    static void sendNewsletter(int readers) {
        for (int i = 0; i < readers; i++)
            senders.execute(() -> Harness.sleep(600));
    }

    public static void main(String[] args) {
        for (int readers : new int[] {30, 55, 80})
            Harness.send(1, 1500, request -> sendNewsletter(readers));
        Harness.serveThenBatch(60, 40, request -> senders.execute(() -> {}));
    }
}
