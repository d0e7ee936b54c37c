import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** A server to attach to. It obeys a command a line, and answers "done" with a number. */
public class Tenant {
    private static final AtomicLong stormed = new AtomicLong();

    /** Leaves a pool of one idle thread behind, and returns the line that did so. */
    private static int leak() throws Exception {
        return Executors.newFixedThreadPool(1).submit(() -> 0).get() + line();
    }

    private static int line() {
        return new Throwable().getStackTrace()[1].getLineNumber();
    }

    /** It does not join, which would leave the JVM a monitor a thread to clean up some time. */
    private static void storm() {
        Semaphore ran = new Semaphore(0);
        try {
            for (; ; ) {
                new Thread(ran::release, "brief").start();
                ran.acquire();
                if (stormed.incrementAndGet() % 8 == 0) {
                    Thread.sleep(1); // leaves some of a core to the tool
                }
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static long fill() throws Exception {
        long count = 0;
        try {
            for (; ; count++) {
                leak();
            }
        } catch (OutOfMemoryError full) {
            return count;
        }
    }

    private static long obey(String[] words) throws Exception {
        long answer = 0;
        switch (words[0]) {
            case "leak":
                for (int i = Integer.parseInt(words[1]); i > 0; i--) {
                    answer = leak();
                }
                return answer;
            case "storm":
                new Thread(Tenant::storm, "storm").start();
                return 0;
            case "fill":
                return fill();
            default:
                return stormed.get();
        }
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println("done " + obey(line.split(" ")));
        }
        System.exit(0);
    }
}
