package agent;

/** Starts platform threads from virtual ones, at two lines, between yields. */
public class FromVirtual {
    private static void start(String name, int depth) throws InterruptedException {
        if (depth > 0) {
            start(name, depth - 1);
            return;
        }
        Thread.yield();
        Thread thread = new Thread(() -> {}, name);
        thread.start();
        thread.join();
    }

    private static Void first() throws InterruptedException {
        start("first", 20);
        return null;
    }

    private static Void second() throws InterruptedException {
        start("second", 20);
        return null;
    }

    public static void main(String[] args) {
        try (var executor = java.util.concurrent.Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 1000; i++) {
                executor.submit(FromVirtual::first);
                executor.submit(FromVirtual::second);
            }
        }
    }
}
