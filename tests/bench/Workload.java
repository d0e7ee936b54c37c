import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/**
 * Arguments: SCENARIO WARM_UP. Does that many items, and then as many as each line of input asks
 * for, answering "=" each time. An item is one thread's life unless the scenario says otherwise.
 */
public class Workload {
    interface Scenario {
        void run(int items) throws Exception;
    }

    private static final int CREATORS = 4;
    private static final int CROWD = 10000;
    private static final int PAGE_AND_LINE = 4096 + 64;
    private static Runnable task = () -> {};
    private static int nextSite;
    static volatile ExecutorService built;

    private static void startAndJoin(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(task);
            thread.start();
            thread.join();
        }
    }

    /** In a crowd HotSpot visits each thread's memory for this long, at each start and each end. */
    private static void visitPages(byte[] pages) {
        for (long end = System.nanoTime() + 300_000; System.nanoTime() < end;) {
            for (int i = 0; i < CROWD; i++) {
                pages[i * PAGE_AND_LINE]++;
            }
        }
    }

    /** Each thread waits half a millisecond, as for an answer, and four are alive at once. */
    private static void startWaiters(int count) throws InterruptedException {
        Thread[] threads = new Thread[CREATORS];
        for (int done = 0; done < count; done += threads.length) {
            for (int i = 0; i < threads.length; i++) {
                threads[i] = new Thread(() -> LockSupport.parkNanos(500_000));
                threads[i].start();
            }
            for (Thread thread : threads) {
                thread.join();
            }
        }
    }

    private static void below(int frames, Scenario scenario, int items) throws Exception {
        if (frames == 0) {
            scenario.run(items);
        } else {
            below(frames - 1, scenario, items);
        }
    }

    /** Each bit of the site picks one of two lines, so nine bits give 512 stacks. */
    private static void atSite(int site, int bits) throws InterruptedException {
        if (bits == 0) {
            startAndJoin(1);
        } else if ((site & 1) == 0) {
            atSite(site >> 1, bits - 1);
        } else {
            atSite(site >>> 1, bits - 1);
        }
    }

    private static void throughExecutors(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            ExecutorService pool = Executors.newFixedThreadPool(1);
            Thread worker = pool.submit(Thread::currentThread).get();
            pool.shutdown();
            worker.join();
        }
    }

    /** 32 stacks of 18 to 80 frames, every other one through a new executor. */
    private static void mixed(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            int site = nextSite++ % 32;
            below(2 * site + 9, site % 2 == 0 ? Workload::startAndJoin : Workload::throughExecutors, 1);
        }
    }

    private static void buildExecutors(int count) {
        for (int i = 0; i < count; i++) {
            built = Executors.newFixedThreadPool(1);
        }
    }

    private static Scenario sharedAmong(ExecutorService workers, int shares, Scenario share) {
        return items -> {
            List<Future<?>> results = new ArrayList<>();
            for (int i = 0; i < shares; i++) {
                results.add(workers.submit(() -> {
                    share.run(items / shares);
                    return null;
                }));
            }
            for (Future<?> result : results) {
                result.get();
            }
        };
    }

    private static void parkThreads(int count) {
        for (int i = 0; i < count; i++) {
            new Thread(() -> {
                while (true) {
                    LockSupport.park();
                }
            }).start();
        }
    }

    private static ExecutorService virtualThreads() throws ReflectiveOperationException {
        return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    }

    private static Scenario scenario(String name) throws Exception {
        Scenario plain = items -> below(27, Workload::startAndJoin, items);
        switch (name) {
        case "plain": // 35 frames
            return plain;
        case "deep": // 100 frames
            return items -> below(92, Workload::startAndJoin, items);
        case "sites":
            return items -> below(16, count -> {
                for (int i = 0; i < count; i++) {
                    atSite(nextSite++, 9);
                }
            }, items);
        case "waiters":
            return items -> below(27, Workload::startWaiters, items);
        case "executors":
            return items -> below(25, Workload::throughExecutors, items);
        case "mixed":
            return Workload::mixed;
        case "building": // an item is an executor that starts no thread
            return items -> below(27, Workload::buildExecutors, items);
        case "creators":
            return sharedAmong(Executors.newFixedThreadPool(CREATORS), CREATORS, plain);
        case "crowd":
            parkThreads(CROWD);
            return plain;
        case "paced":
            byte[] pages = new byte[CROWD * PAGE_AND_LINE];
            task = () -> visitPages(pages);
            return items -> {
                for (int i = 0; i < items; i++) {
                    visitPages(pages);
                    plain.run(1);
                }
            };
        case "virtual-lives":
            ExecutorService virtual = virtualThreads();
            return items -> sharedAmong(virtual, items, none -> {}).run(items);
        case "virtual-yields":
            return sharedAmong(virtualThreads(), CREATORS, items -> {
                for (int i = 0; i < items; i++) {
                    Thread.yield();
                }
            });
        default:
            throw new IllegalArgumentException(name);
        }
    }

    public static void main(String[] args) throws Exception {
        int warmUp = Integer.parseInt(args[1]);
        if (args[0].equals("nothing")) {
            return;
        }
        Scenario scenario = scenario(args[0]);
        for (int done = 0; done < warmUp; done += CREATORS) {
            scenario.run(CREATORS);
        }
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("=");
        for (String line; (line = in.readLine()) != null; System.out.println("=")) {
            scenario.run(Integer.parseInt(line));
        }
        System.exit(0);
    }
}
