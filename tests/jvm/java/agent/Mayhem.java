package agent;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Does at once, and for ever, all that could trip an agent. A thread named "FILE:N" is started by,
 * or works for a pool built by, that line. Each line of input is answered once everything has moved on.
 */
public class Mayhem {
    private static final List<AtomicLong> progress = new ArrayList<>();

    private interface Work {
        void run() throws Exception;
    }

    private static String here() {
        return "Mayhem.java:" + new Throwable().getStackTrace()[1].getLineNumber();
    }

    private static void keepDoing(int pauseMillis, Work work) {
        AtomicLong rounds = new AtomicLong();
        progress.add(rounds);
        new Thread(() -> {
            try {
                for (;; Thread.sleep(pauseMillis)) {
                    work.run();
                    rounds.incrementAndGet();
                }
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }).start();
    }

    private static void startOne() {
        new Thread(here()).start();
    }

    private static void usePool() {
        ExecutorService pool = Executors.newCachedThreadPool(named(here()));
        pool.execute(() -> {});
        pool.shutdown();
    }

    private static ThreadFactory named(String name) {
        return task -> new Thread(task, name);
    }

    private static void startFromOldFrame() {
        Server.serve(() -> {
            Hazards.redefineServerTwice();
            startOne();
            usePool();
            Hazards.spawn(1);
        });
        Hazards.callNewCode();
    }

    private static void onVirtualThread() {
        Thread.yield();
        startOne();
        usePool();
        Hazards.spawn(1);
    }

    private static void keepVirtualThreadsBusy() {
        for (Method method : Thread.class.getMethods()) {
            if (method.getName().equals("startVirtualThread")) {
                keepDoing(5, () -> ((Thread) method.invoke(null, (Runnable) Mayhem::onVirtualThread)).join());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        keepDoing(20, Turmoil::startFromNewClass);
        keepDoing(5, Mayhem::usePool);
        keepDoing(5, Hazards::runConstructor);
        keepDoing(300, Mayhem::startFromOldFrame);
        keepDoing(1, () -> Hazards.garbage = new byte[100000]);
        keepDoing(500, System::gc);
        keepVirtualThreadsBusy();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        while (in.readLine() != null) {
            for (AtomicLong rounds : progress) {
                for (long before = rounds.get(); rounds.get() == before;) {
                    Thread.sleep(5);
                }
            }
            System.out.println("alive");
        }
        System.exit(0);
    }
}
