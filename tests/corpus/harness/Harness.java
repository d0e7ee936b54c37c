package corpus;

import java.io.File;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.ferry.Server;
import org.ferry.Server.Handler;

/**
 * Sends a service its traffic and ends the JVM. The property corpus.run says how: "early" stops
 * after the given requests, "limit" goes on until a thread is refused, and "dumps" is like "early"
 * but stays alive to be examined. The script reads the lines that start with "corpus:".
 */
public final class Harness {
    private static final String RUN = System.getProperty("corpus.run", "early");
    private static final AtomicBoolean refused = new AtomicBoolean();
    private static final AtomicInteger sent = new AtomicInteger();
    private static final Server server = new Server(Harness::failed);
    private static final Background background = new Background();

    static {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> failed(error));
    }

    /** Sends some requests and returns. Requests are numbered from 0 across all calls. */
    public static void send(int requests, int pauseMs, Handler handler) {
        for (int i = 0; i < requests; i++)
            sendOne(pauseMs, handler);
        server.drain();
    }

    /** Sends the last traffic of a service that reaches the limit by itself. */
    public static void serve(int requests, int pauseMs, Handler handler) {
        sendLast(requests, pauseMs, handler);
        while (true)
            sendOne(pauseMs, handler);
    }

    /** The same for a service that has stopped growing: a healthy batch job takes what is left. */
    public static void serveThenBatch(int requests, int pauseMs, Handler handler) {
        sendLast(requests, pauseMs, handler);
        while (true) {
            background.submitBatchTask();
            sendOne(pauseMs, handler);
        }
    }

    public static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void sendOne(int pauseMs, Handler handler) {
        server.dispatch(handler, sent.getAndIncrement());
        background.onRequest();
        sleep(pauseMs);
    }

    /** Returns only in a run to the limit. */
    private static void sendLast(int requests, int pauseMs, Handler handler) {
        send(requests / 2, pauseMs, handler);
        System.out.println("corpus: halfway");
        send(requests - requests / 2, pauseMs, handler);
        if (RUN.equals("limit"))
            return;
        announce("stopped");
        if (RUN.equals("dumps"))
            sleep(Long.MAX_VALUE);
        Runtime.getRuntime().halt(0);
    }

    private static void announce(String end) {
        System.out.println("corpus: " + end + " with " + new File("/proc/self/task").list().length + " threads");
    }

    static void failed(Throwable error) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (!String.valueOf(cause.getMessage()).contains("native thread"))
                continue;
            if (refused.compareAndSet(false, true)) {
                announce("refused");
                error.printStackTrace();
                sleep(500);
                Runtime.getRuntime().halt(0);
            }
            return;
        }
        // A library may hide a refusal behind another error. Then the next thread is refused too.
        error.printStackTrace();
        sleep(5000);
        if (!refused.get())
            Runtime.getRuntime().halt(1);
    }
}
