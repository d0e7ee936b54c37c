// All pools come from one helper. Two are made once, and one for each refund.
// cause: leak
// jdk: 21
package com.shop.refunds;

import corpus.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

public class SharedFactory {
    static ExecutorService pool(String name, int size) {
        AtomicInteger count = new AtomicInteger();
        return Executors.newFixedThreadPool(size, task -> new Thread(task, name + "-" + count.incrementAndGet())); // CULPRIT
    }

    static final ExecutorService mail = pool("mail", 16);
    static final ExecutorService ledger = pool("ledger", 12);

    static void refund(int request) {
        mail.execute(() -> {});
        ledger.execute(() -> {});
        ExecutorService bank = pool("bank", 2); // CULPRIT NAMED
        bank.execute(() -> Harness.sleep(5));
    }

    public static void main(String[] args) {
        Harness.serve(70, 50, SharedFactory::refund);
    }
}
