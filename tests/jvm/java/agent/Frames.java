package agent;

import com.vendor.Codec;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Starts threads below each kind of frame in turn: interpreted, compiled by C1, compiled by C2, and
 * deoptimised while on the stack. Below each it starts STARTS threads named for the kind, one thread
 * through a native library, and the worker of a pool that it has built there. It needs -Xbatch, and
 * {@code leaf} must not be inlined.
 */
public class Frames {
    private static final int STARTS = 100;

    static class Step {
        int size() {
            return 1;
        }
    }

    /** Compiled code assumes that Step has no subclass, so loading this throws it away. */
    static class LongStep extends Step {
        @Override
        int size() {
            return 2;
        }
    }

    private static int outer(Step step, String kind) throws Exception {
        return inner(step, kind, 3) + step.size();
    }

    private static int inner(Step step, String kind, int depth) throws Exception {
        return (depth == 0 ? leaf(kind) : inner(step, kind, depth - 1)) + step.size();
    }

    private static ExecutorService buildPool(String kind) {
        return Executors.newFixedThreadPool(1, task -> new Thread(task, "pool-" + kind));
    }

    private static int leaf(String kind) throws Exception {
        if (kind == null) {
            return 0;
        }
        if (kind.equals("deoptimised")) {
            Class.forName("agent.Frames$LongStep");
        }
        for (int i = 0; i < STARTS; i++) {
            Thread thread = new Thread(kind);
            thread.start();
            thread.join();
        }
        Codec.open();
        ExecutorService pool = buildPool(kind);
        pool.submit(() -> {}).get();
        pool.shutdown();
        return 1;
    }

    private static void startAfterCalls(int calls, String kind) throws Exception {
        Step step = new Step();
        for (int i = 0; i < calls; i++) {
            outer(step, null);
        }
        System.out.println("starting " + kind);
        outer(step, kind);
    }

    public static void main(String[] args) throws Exception {
        startAfterCalls(0, "interpreted");
        startAfterCalls(400, "c1");
        startAfterCalls(20000, "c2");
        startAfterCalls(0, "deoptimised");
    }
}
