package agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Builds pools on one line and starts their threads on another. It prints "NAME FRAME" for each. */
public class Builders {
    private static final List<ExecutorService> pools = new ArrayList<>();
    private static Instrumentation instrumentation;

    private static String announce(String name, int caller) {
        System.out.println("built " + name + " " + new Throwable().getStackTrace()[caller]);
        return name;
    }

    private static ThreadFactory named(String name) {
        announce(name, 2);
        return task -> {
            Thread thread = new Thread(() -> task.run(), name);
            thread.setDaemon(true);
            return thread;
        };
    }

    private static ForkJoinPool.ForkJoinWorkerThreadFactory forking(String name) {
        announce(name, 2);
        return pool -> {
            ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
            thread.setName(name);
            return thread;
        };
    }

    public static void build() {
        pools.add(Executors.newFixedThreadPool(2, named("fixed")));
        pools.add(Executors.newSingleThreadExecutor(named("single")));
        pools.add(Executors.newScheduledThreadPool(1, named("scheduled")));
        pools.add(new ForkJoinPool(1, forking("forked"), null, false));
    }

    /** Not get(), with which the caller might run the task itself. */
    public static void use() throws InterruptedException {
        Semaphore done = new Semaphore(0);
        for (ExecutorService pool : pools) {
            pool.execute(done::release);
        }
        done.acquire(pools.size());
    }

    public static void shutDownWhileBusy() {
        pools.get(1).execute(Puppet::parkForever);
        pools.get(1).shutdown();
    }

    public static void buildThrowaways() {
        for (int i = 0; i < 1000000; i++) {
            Medley.garbage = Executors.newCachedThreadPool();
        }
    }

    public static void premain(String options, Instrumentation given) throws InterruptedException {
        instrumentation = given;
        ExecutorService early = Executors.newFixedThreadPool(1, named("from-premain"));
        early.execute(() -> {});
        early.shutdown();
        early.awaitTermination(1, TimeUnit.DAYS);
    }

    /** As a monitoring agent does, which claims a change to the class each time. */
    public static void retransform() throws Exception {
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain,
                                    byte[] bytes) {
                return type == AbstractExecutorService.class ? bytes.clone() : null;
            }
        }, true);
        instrumentation.retransformClasses(AbstractExecutorService.class);
    }
}
