package com.shop;

import java.lang.ref.Cleaner;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Healthy work that leaves threads of the JDK's running, and others just ending. */
public class Chores {
    private static final Cleaner CLEANER = Cleaner.create();

    public static void doAll() throws Exception {
        IntStream.range(0, 1000).parallel().sum();
        new CompletableFuture<>().completeOnTimeout(1, 1, TimeUnit.MILLISECONDS).get();
        new ProcessBuilder("true").start().waitFor();
        CLEANER.register(new Object(), () -> {});
        new Timer().cancel();
        Thread poller = new Thread(Chores::poll, "poller");
        poller.start();
        poller.interrupt();
    }

    private static void poll() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException stopped) {
            // That is how it is told to end.
        }
    }
}
