// Thousands of virtual threads sleep. They are not OS threads, and the report must say so.
// cause: none
// says: virtual threads
// since: 21
// jdk: 25
// tasks: 160
package com.shop.polling;

import corpus.Harness;

public class ManyVirtualThreads {
    public static void main(String[] args) {
        Harness.serveThenBatch(100, 30, request -> {
            for (int i = 0; i < 20; i++)
                Thread.startVirtualThread(() -> Harness.sleep(60_000));
        });
    }
}
