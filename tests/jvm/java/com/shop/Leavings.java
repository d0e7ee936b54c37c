package com.shop;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.AsynchronousSocketChannel;
import java.util.List;
import java.util.Timer;
import java.util.Vector;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.prefs.Preferences;
import java.util.stream.IntStream;

/** Does each thing that its arguments name, and exits at once. */
public class Leavings {
    /** Markup, a terminal's escape, a line end, half a surrogate pair and a non-character. */
    static final String HOSTILE = "]]></failure><x a=\"'&amp;\u001b[2J\n\ud800\uffff\u00e9";

    static final Object HELD_UNTIL_EXIT = new Object();
    /** The thread of an idle timer or cleaner ends when that is collected. */
    static final List<Object> KEPT = new Vector<>();

    static void pool() throws Exception {
        Executors.newFixedThreadPool(1).submit(() -> {}).get();
    }

    static void timer() {
        KEPT.add(new Timer("cache-sweeper", true));
    }

    static void thread(String name) {
        new Thread(() -> await(new CountDownLatch(1)), name).start();
    }

    /** The thread that the program started has ended, but its child has not. */
    static void grandchild() throws Exception {
        Thread child = new Thread(() -> KEPT.add(new Timer("grandchild")));
        child.start();
        child.join();
    }

    static void stuck() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        Thread worker = pool.submit(Thread::currentThread).get();
        CountDownLatch began = new CountDownLatch(1);
        pool.execute(() -> {
            began.countDown();
            await(new CountDownLatch(1));
        });
        began.await();
        while (worker.getState() != Thread.State.WAITING) {
            Thread.yield();
        }
        pool.shutdown();
    }

    /** Cancelling a task interrupts its worker, which is deaf to that, and leaves the pool open. */
    static void cancelled() throws Exception {
        CountDownLatch began = new CountDownLatch(1);
        Future<?> task = Executors.newFixedThreadPool(1).submit(() -> {
            began.countDown();
            synchronized (HELD_UNTIL_EXIT) {
                began.countDown();
            }
        });
        began.await();
        task.cancel(true);
    }

    static void hostile() {
        thread(HOSTILE);
    }

    /** Makes the JDK start threads of its own. */
    static void jdk() throws Exception {
        int version = Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));
        IntStream.range(0, 1000).parallel().sum();
        new ProcessBuilder("true").start().waitFor();
        System.setProperty("java.util.prefs.userRoot", ".");
        Preferences.userRoot();
        AsynchronousSocketChannel.open().close();
        if (version >= 11) {
            KEPT.add(Class.forName("java.lang.ref.Cleaner").getMethod("create").invoke(null));
            Object delayed = CompletableFuture.class
                    .getMethod("delayedExecutor", long.class, TimeUnit.class)
                    .invoke(null, 1, TimeUnit.HOURS);
            ((Executor) delayed).execute(() -> {});
        }
        if (version >= 21) {
            Runnable nap = () -> sleep(1);
            ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, nap)).join();
        }
    }

    /** The pool is shut down with its task half done. */
    static void draining() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.execute(() -> sleep(600_000));
        pool.shutdown();
    }

    /** Each of these threads is told to stop in another way, and none is joined. */
    static void stopped() throws Exception {
        new Timer().cancel();
        ForkJoinPool pool = new ForkJoinPool(2);
        pool.execute(() -> sleep(50));
        pool.shutdown();
        CountDownLatch released = new CountDownLatch(1);
        new Thread(() -> await(released)).start();
        Thread slow = new Thread(() -> {
            await(new CountDownLatch(1));
            sleep(50);
        });
        slow.start();
        AtomicBoolean stop = new AtomicBoolean();
        new Thread(() -> {
            while (!stop.get()) {
                LockSupport.parkNanos(50_000_000);
            }
        }).start();
        stop.set(true);
        released.countDown();
        slow.interrupt();
    }

    /** An interrupt does not wake a thread that is in accept. */
    static void deaf() throws Exception {
        Thread acceptor = new Thread(() -> {
            try {
                new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).accept();
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        });
        acceptor.start();
        acceptor.interrupt();
    }

    static Object startedNettyGroup() throws Exception {
        ExecutorService group = (ExecutorService) Class.forName("io.netty.channel.nio.NioEventLoopGroup")
                .getConstructor(int.class).newInstance(1);
        group.submit(() -> {}).get();
        return group;
    }

    /** One group has ended, which leaves Netty's global executor, and one is in its quiet period. */
    static void nettyClosed() throws Exception {
        Object group = startedNettyGroup();
        TimeUnit unit = TimeUnit.SECONDS;
        Method close =
                group.getClass().getMethod("shutdownGracefully", long.class, long.class, TimeUnit.class);
        ((Future<?>) close.invoke(group, 0, 600, unit)).get();
        close.invoke(startedNettyGroup(), 600, 600, unit);
    }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException stopped) {
            // That is how it is told to end.
        }
    }

    static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException stopped) {
            // Likewise.
        }
    }

    public static void main(String[] arguments) throws Exception {
        synchronized (HELD_UNTIL_EXIT) {
            for (String word : arguments) {
                call(word);
            }
            System.out.println("the program's own output");
            System.exit(Integer.getInteger("status", 0));
        }
    }

    static void call(String word) throws Exception {
        if (word.startsWith("thread=")) {
            thread(word.substring("thread=".length()));
        } else {
            Leavings.class.getDeclaredMethod(word).invoke(null);
        }
    }
}
