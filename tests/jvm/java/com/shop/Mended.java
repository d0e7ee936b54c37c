package com.shop;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Usage: Mended METHOD. Each method is an incident, and -Dfixed=true applies the fix that the
 * report offers for it. A request worker calls the method 60 times.
 */
public final class Mended {
    private static final List<Object> kept = new ArrayList<>();
    private static final CompletableFuture<Object> never = new CompletableFuture<>();
    private static final Semaphore backend = new Semaphore(1);
    private static final boolean fixed = Boolean.getBoolean("fixed");

    private static final class Shared {
        static final ExecutorService bounded = Executors.newFixedThreadPool(4);
        static final ExecutorService cached = fixed ? bounded : Executors.newCachedThreadPool();
        static final ScheduledExecutorService clock = Executors.newScheduledThreadPool(fixed ? 2 : 5000);
        static final ForkJoinPool forks = new ForkJoinPool(4);
    }

    private static ExecutorService openClient() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.submit(() -> {}).get();
        kept.add(pool);
        return pool;
    }

    private static void askSlowBackend() {
        backend.acquireUninterruptibly();
        try {
            Thread.sleep(100);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        } finally {
            backend.release();
        }
    }

    public static void pools() throws Exception {
        ExecutorService pool = openClient();
        if (fixed)
            pool.shutdown();
    }

    public static void forgetfulCaller() throws Exception {
        openClient().shutdown();
        pools();
    }

    public static void timers() {
        Timer timer = new Timer();
        kept.add(timer);
        if (fixed)
            timer.cancel();
    }

    public static void redeploys() throws Exception {
        URL[] classes = {Mended.class.getProtectionDomain().getCodeSource().getLocation()};
        new URLClassLoader(classes, null).loadClass(Mended.class.getName()).getMethod("timers").invoke(null);
    }

    private static void awaitOnMonitor() {
        Object monitor = new Object();
        synchronized (monitor) {
            try {
                monitor.wait();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    public static void carriers() throws Exception {
        Runnable task = fixed ? new Semaphore(0)::acquireUninterruptibly : Mended::awaitOnMonitor;
        Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    }

    public static void hungTasks() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.submit(() -> never.get());
        if (fixed)
            pool.shutdownNow();
        else
            pool.shutdown();
    }

    public static void threadPerTask() {
        if (fixed)
            Shared.bounded.execute(Mended::askSlowBackend);
        else
            new Thread(Mended::askSlowBackend).start();
    }

    public static void cachedPool() {
        Shared.cached.submit(() -> never.get());
    }

    public static void scheduler() {
        Shared.clock.schedule(() -> {}, 1, TimeUnit.MILLISECONDS);
    }

    public static void joins() {
        Shared.forks.submit(() -> fixed ? never.thenRun(() -> {}) : never.join());
    }

    public static void main(String[] arguments) throws Exception {
        ExecutorService requests = Executors.newFixedThreadPool(2);
        for (int call = 0; call < 60; call++) {
            requests.submit(() -> Mended.class.getMethod(arguments[0]).invoke(null)).get();
            Thread.sleep(8);
        }
        System.exit(0);
    }
}
