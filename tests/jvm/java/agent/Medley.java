package agent;

import java.io.PrintStream;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;

/**
 * Two threads each start as many others as its argument says, no two alike, while the collector
 * keeps moving them. It prints a line of JSON for each, with what Java says of it.
 */
public class Medley {
    private static final String[] STEMS = {"", "plain-", "café-", "线程😀-", new String(new char[70]).replace('\0', 'x'),
                                           new String(new char[300]).replace('\0', '长')};
    private static final ThreadGroup[] GROUPS = {new ThreadGroup("red"), new ThreadGroup("绿")};
    private static PrintStream out;
    static volatile Object garbage;

    private static class Special extends Thread {
        Special(ThreadGroup group, Runnable task, String name) {
            super(group, task, name);
        }
    }

    private final Random random;
    private Thread thread;
    private ThreadGroup group;

    private Medley(int seed) {
        random = new Random(seed);
    }

    private String anyName() {
        return STEMS[random.nextInt(STEMS.length)] + random.nextInt(1000);
    }

    private Thread make(Runnable task) {
        Runnable wrapped = random.nextBoolean() ? task : () -> task.run();
        group = GROUPS[random.nextInt(GROUPS.length)];
        thread = random.nextBoolean() ? new Thread(group, wrapped, anyName()) : new Special(group, wrapped, anyName());
        thread.setDaemon(random.nextBoolean());
        thread.setPriority(1 + random.nextInt(10));
        return thread;
    }

    private void runOne() throws Exception {
        CountDownLatch running = new CountDownLatch(1);
        CountDownLatch mayEnd = new CountDownLatch(1);
        Runnable task = () -> {
            running.countDown();
            while (mayEnd.getCount() > 0) {
                Thread.yield();
            }
        };
        int bound = random.nextBoolean() ? 0 : 1 + random.nextInt(4);
        ThreadPoolExecutor pool = bound == 0 ? null : (ThreadPoolExecutor) Executors.newFixedThreadPool(bound, this::make);
        if (pool == null) {
            make(task).start();
        } else {
            pool.execute(task);
            pool.shutdown();
        }
        if (random.nextBoolean()) {
            running.await();
        }
        if (random.nextInt(4) == 0) {
            thread.setName(anyName());
        }
        mayEnd.countDown();
        thread.join();
        out.println("{\"java_id\": " + thread.getId() + ", \"name\": \"" + thread.getName() + "\", \"class\": \""
                    + thread.getClass().getName() + "\", \"group\": \"" + group.getName() + "\", \"daemon\": "
                    + thread.isDaemon() + ", \"priority\": " + thread.getPriority() + ", \"alive\": false, \"pool\": "
                    + (pool == null ? null : System.identityHashCode(pool) + ", \"pool_max\": " + bound) + "}");
    }

    private static void makeGarbage() {
        for (int round = 1;; round++) {
            for (int i = 0; i < 100; i++) {
                garbage = new byte[2000];
            }
            if (round % 100 == 0) {
                System.gc();
            }
            LockSupport.parkNanos(200_000);
        }
    }

    public static void main(String[] args) throws Exception {
        out = new PrintStream(System.out, true, "UTF-8");
        Thread litterer = new Thread(Medley::makeGarbage);
        litterer.setDaemon(true);
        litterer.start();
        for (int seed = 0; seed < 2; seed++) {
            Medley medley = new Medley(seed);
            new Thread(() -> {
                try {
                    for (int i = 0; i < Integer.parseInt(args[0]); i++) {
                        medley.runOne();
                    }
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }).start();
        }
    }
}
