package org.ferry;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Stands for a web framework: a dependency whose workers call the application's handlers. */
public final class Server {
    public interface Handler {
        void handle(int request) throws Exception;
    }

    private static final int WORKERS = 8;

    private final AtomicInteger named = new AtomicInteger();
    private final ExecutorService workers = Executors.newFixedThreadPool(
            WORKERS, task -> new Thread(task, "http-worker-" + named.incrementAndGet()));
    private final Semaphore free = new Semaphore(WORKERS);
    private final Consumer<Throwable> onError;

    public Server(Consumer<Throwable> onError) {
        this.onError = onError;
    }

    /** Waits for a free worker, so that a busy machine slows the traffic and builds no backlog. */
    public void dispatch(Handler handler, int request) {
        free.acquireUninterruptibly();
        workers.execute(() -> {
            try {
                handler.handle(request);
            } catch (Throwable error) {
                onError.accept(error);
            } finally {
                free.release();
            }
        });
    }

    public void drain() {
        free.acquireUninterruptibly(WORKERS);
        free.release(WORKERS);
    }
}
