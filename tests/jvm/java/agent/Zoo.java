package agent;

import java.util.Arrays;
import java.util.Timer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadFactory;

/** Makes threads of many sorts, prints "ready", and waits for the end of its input. */
public class Zoo {
    static class Keeper extends Thread {
        Keeper(ThreadGroup group) {
            super(group, Puppet::parkForever, "keeper");
            setPriority(3);
        }
    }

    private static ThreadFactory wrapping(String name) {
        return task -> {
            Thread thread = new Thread(() -> task.run(), name);
            thread.setDaemon(true);
            return thread;
        };
    }

    private static void makePools() throws Exception {
        for (int i = 0; i < 3; i++) {
            Executors.newSingleThreadExecutor(wrapping("single")).submit(() -> {}).get();
        }
        ExecutorService fixed = Executors.newFixedThreadPool(5, wrapping("fixed"));
        CountDownLatch running = new CountDownLatch(3);
        for (int i = 0; i < 3; i++) {
            fixed.submit(() -> {
                running.countDown();
                Puppet.parkForever();
            });
        }
        running.await();
        Executors.newScheduledThreadPool(4, wrapping("scheduled")).submit(() -> {}).get();
        CountDownLatch forked = new CountDownLatch(1);
        new ForkJoinPool(7).execute(() -> {
            Thread.currentThread().setName("forked");
            forked.countDown();
            Puppet.parkForever();
        });
        forked.await();
        timer = new Timer("timer", true);
    }

    private static Timer timer;

    private static void rename() throws InterruptedException {
        Puppet.startDaemon(new Thread(() -> {
            Thread.currentThread().setName("renamed-itself");
            Puppet.parkForever();
        }, "before"));
        Puppet.startDaemon(new Thread(Puppet::parkForever, "before")).setName("renamed-by-main");
        Thread restless = new Thread(() -> {
            for (int i = 0; i <= 1000; i++) {
                Thread.currentThread().setName("request-" + i);
            }
        });
        restless.start();
        restless.join();
    }

    private static void 创建𠀀() {
        Thread thread = new Thread(Puppet::parkForever, "线程 😀 \"quoted\"\nsecond line \033[31m");
        Puppet.startDaemon(thread); System.out.println("line " + new Throwable().getStackTrace()[0].getLineNumber());
    }

    public static void main(String[] args) throws Exception {
        // Before any thread ends, or glibc would hand out its stack again, whatever the size.
        Puppet.startDaemon(new Thread(null, Puppet::parkForever, "small", 320 << 10));
        Puppet.startDaemon(new Thread(null, Puppet::parkForever, "large", 9 << 20));
        Thread keeper = Puppet.startDaemon(new Keeper(new ThreadGroup("cages")));
        try {
            keeper.start();
        } catch (IllegalThreadStateException e) {
            System.out.println("second start threw");
        }
        创建𠀀();
        char[] longName = new char[5000];
        Arrays.fill(longName, '长');
        Puppet.startDaemon(new Thread(Puppet::parkForever, new String(longName)));
        makePools();
        rename();
        System.out.println("ready");
        while (System.in.read() >= 0) {
            continue;
        }
    }
}
