package gallery;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes threads that are worth a picture: a bounded pool, churn, and names meant to break viewers.
 * With the argument "leak" it then leaks pools until one fails, and with "drip" it leaks slowly. It
 * says "ready", and ends with its input.
 */
public class Gallery {
    public static void main(String[] arguments) throws Exception {
        String mode = arguments.length > 0 ? arguments[0] : "";
        startWorkers();
        startOddlyNamed();
        for (int i = 0; i < 150; i++) {
            serveRequest(i);
        }
        try {
            while (mode.equals("leak")) {
                exportReport();
                Thread.sleep(4);
            }
        } catch (OutOfMemoryError expected) {
            // The limit is what the test came for.
        }
        System.out.println("ready");
        for (int i = 0; mode.equals("drip") && i < 320; i++) {
            exportReport();
            Thread.sleep(20);
        }
        System.in.read();
        System.exit(0);
    }

    static void startWorkers() {
        ExecutorService workers = Executors.newFixedThreadPool(12);
        for (int i = 0; i < 12; i++) {
            workers.execute(() -> {});
        }
    }

    static void startOddlyNamed() {
        new Thread(Gallery::rest, "</script><img src=x onerror=alert(1)><!--<script>").start();
        new Thread(Gallery::rest, "a;b \"c\" \\d\n9 \u202e{{data}} 线程 \uD83E\uDDF5").start();
    }

    static void serveRequest(int number) throws InterruptedException {
        Thread request = new Thread(() -> {}, "request-" + number);
        request.start();
        request.join();
    }

    static void exportReport() {
        Executors.newFixedThreadPool(1).execute(() -> {});
    }

    static void rest() {
        while (true) {
            LockSupport.park();
        }
    }
}
