// Tasks on a pool with a huge bound all need one lock, whose holder waits for a dead server.
// cause: pool-growth
// jdk: 8
package com.shop.tokens;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class LockConvoy {
    static final ExecutorService calls = new ThreadPoolExecutor(4, 20_000, 60, TimeUnit.SECONDS, new SynchronousQueue<>()); // NAMED
    static final ReentrantReadWriteLock token = new ReentrantReadWriteLock();

    static int refreshToken() throws IOException {
        token.writeLock().lock();
        try {
            return Loopback.connect(Loopback.silentPort()).getInputStream().read();
        } finally {
            token.writeLock().unlock();
        }
    }

    static void callWithToken() {
        token.readLock().lock(); // CULPRIT
        token.readLock().unlock();
    }

    public static void main(String[] args) {
        Harness.serve(130, 30, request -> {
            if (request == 40)
                calls.submit(LockConvoy::refreshToken);
            calls.execute(LockConvoy::callWithToken);
        });
    }
}
