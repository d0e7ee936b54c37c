// Each receipt is printed on a new thread, and the threads queue for one slow printer.
// cause: leak
// says: bounded
// jdk: 11
package com.shop.receipts;

import corpus.Harness;
import java.util.concurrent.locks.ReentrantLock;

public class ThreadPerReceipt {
    static final ReentrantLock printer = new ReentrantLock(true);

    static void print() {
        printer.lock(); // NAMED
        try {
            Harness.sleep(400);
        } finally {
            printer.unlock();
        }
    }

    public static void main(String[] args) {
        Harness.serve(100, 40, request -> {
            new Thread(ThreadPerReceipt::print).start(); // CULPRIT
        });
    }
}
