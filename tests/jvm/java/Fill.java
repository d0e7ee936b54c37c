import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Uses up threads, mappings or memory. Each argument is a step, such as "stack=65536" or "leak". */
public class Fill {
    private static final List<Object> kept = new ArrayList<>();
    private static final BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    private static long stackBytes;
    private static int frames;
    private static int pauseMillis;
    private static int started;

    public static void main(String[] steps) throws Exception {
        for (String step : steps) {
            String[] parts = step.split("=", 2);
            try {
                take(parts[0], parts.length > 1 ? parts[1] : "1000000");
            } catch (OutOfMemoryError refusal) {
                System.out.println("refused");
            }
        }
    }

    private static void take(String step, String value) throws Exception {
        switch (step) {
            case "stack": stackBytes = Long.parseLong(value); break;
            case "frames": frames = Integer.parseInt(value); break;
            case "pause": pauseMillis = Integer.parseInt(value); break;
            case "leak": repeat(value, () -> start(() -> descend(frames))); break;
            case "pools": repeat(value, Fill::leakPool); break;
            case "churn": repeat(value, () -> start(() -> LockSupport.parkNanos(40_000_000))); break;
            case "one-by-one": repeat(value, Fill::startAndAwait); break;
            case "native": repeat(value, Fill::startNative); break;
            case "heap": repeat(value, () -> kept.add(new byte[1000_000])); break;
            case "sleep": Thread.sleep(1000 * Long.parseLong(value)); break;
            case "until": while (!Files.exists(Paths.get(value))) Thread.sleep(100); break;
            case "retry": retry(); break;
            case "map": mapUntilSpare(Integer.parseInt(value)); break;
            case "cache": writeMebibytes(Integer.parseInt(value)); break;
            case "shell": new ProcessBuilder("sh", "-c", value).start().waitFor(); break;
            case "wait": System.out.println("waiting"); input.readLine(); break;
            default: throw new IllegalArgumentException(step);
        }
    }

    private static void repeat(String times, Runnable action) throws InterruptedException {
        for (int left = Integer.parseInt(times); left > 0; left--) {
            action.run();
            Thread.sleep(pauseMillis);
        }
    }

    private static void start(Runnable task) {
        Thread thread = new Thread(null, task, "filler-" + started++, stackBytes);
        thread.setDaemon(true);
        thread.start();
    }

    private static void startNative() {
        if (!com.vendor.Codec.open()) {
            throw new OutOfMemoryError();
        }
    }

    private static void startAndAwait() {
        Semaphore running = new Semaphore(0);
        start(() -> descend(frames, running::release));
        running.acquireUninterruptibly();
    }

    private static void descend(int depth) {
        descend(depth, null);
    }

    private static void descend(int depth, Runnable atBottom) {
        if (depth > 0) {
            descend(depth - 1, atBottom);
        }
        if (atBottom != null) {
            atBottom.run();
        }
        while (true) {
            LockSupport.park();
        }
    }

    private static void leakPool() {
        kept.add(Executors.newFixedThreadPool(1).submit(() -> descend(0)));
    }

    /** Keeps asking for a thread until the process is killed. */
    private static void retry() throws InterruptedException {
        while (true) {
            try {
                start(() -> descend(0));
            } catch (OutOfMemoryError refusal) {
                Thread.sleep(20);
            }
        }
    }

    private static void mapUntilSpare(int spare) throws Exception {
        int max = Integer.parseInt(lines("/proc/sys/vm/max_map_count").get(0));
        Path file = Files.write(Paths.get("segment.index"), new byte[1]);
        try (FileChannel channel = FileChannel.open(file)) {
            for (int left = max - spare - lines("/proc/self/maps").size(); left > 0; left--) {
                kept.add(channel.map(FileChannel.MapMode.READ_ONLY, 0, 1));
            }
        }
    }

    private static List<String> lines(String path) throws Exception {
        try (BufferedReader reader = new BufferedReader(new java.io.FileReader(path))) {
            return reader.lines().collect(java.util.stream.Collectors.toList());
        }
    }

    private static void writeMebibytes(int count) throws Exception {
        byte[] mebibyte = new byte[1 << 20];
        try (OutputStream out = Files.newOutputStream(Paths.get("cached"))) {
            for (int i = 0; i < count; i++) {
                out.write(mebibyte);
            }
        }
    }
}
