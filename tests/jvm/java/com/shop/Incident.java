package com.shop;

import com.vendor.Client;
import com.vendor.Codec;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;

/**
 * Usage: Incident METHOD CALLS PAUSE_MS. Calls one of the methods below that often, or until it
 * gets no thread, and exits. The tests find a line by the comment at its end.
 */
public final class Incident {
    /** So that no finalizer or cleaner ends what leaks. */
    private static final List<Object> kept = new ArrayList<>();

    private static final ExecutorService cached = Executors.newCachedThreadPool(); // cached
    private static final ExecutorService bounded = Executors.newFixedThreadPool(100);

    public static void executorPerCall() throws Exception {
        ExecutorService executor = Executors.newFixedThreadPool(1); // executorPerCall
        kept.add(executor);
        executor.submit(() -> {}).get(); // submits
    }

    public static void timerPerCall() {
        kept.add(new Timer()); // timerPerCall
    }

    public static void clientPerCall() {
        kept.add(new Client()); // clientPerCall
    }

    public static void channelPerCall() throws InterruptedException {
        Client.openChannel(); // channelPerCall
    }

    public static void slowBackend() {
        cached.execute(Incident::askBackend);
    }

    /** Nothing is ever sent to this socket. */
    private static void askBackend() {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            socket.receive(new DatagramPacket(new byte[1], 1)); // askBackend
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs for much longer than it takes to start, however busy the machine is. */
    public static void redeploy() throws InterruptedException {
        long began = System.nanoTime();
        ThreadPoolExecutor workers = (ThreadPoolExecutor) Executors.newFixedThreadPool(16); // redeploy
        kept.add(workers);
        workers.prestartAllCoreThreads();
        Thread.sleep((System.nanoTime() - began) / 1_000_000 * 10);
    }

    public static void poolByCores() {
        int cores = Runtime.getRuntime().availableProcessors();
        ThreadPoolExecutor workers = (ThreadPoolExecutor) Executors.newFixedThreadPool(cores); // poolByCores
        kept.add(workers);
        workers.prestartAllCoreThreads();
    }

    public static void nativeThreads() {
        require(Codec.open()); // nativeThreads
    }

    public static void neverJoined() {
        require(Codec.convert()); // neverJoined
    }

    public static void attachPerCallback() {
        require(Codec.stream(500)); // attachPerCallback
    }

    public static void threadPerTask() throws InterruptedException {
        Thread task = new Thread(() -> {});
        task.start(); // threadPerTask
        task.join();
    }

    public static void warmUp() {
        bounded.execute(() -> {}); // warmUp
    }

    /** The leak swallows its own error, so only the heartbeat's is seen. */
    public static void bystander() {
        try {
            while (true)
                new Thread(Incident::stay).start(); // bystander
        } catch (OutOfMemoryError swallowed) {
            new Thread(() -> {}).start(); // heartbeat
        }
    }

    private static void stay() {
        while (true)
            LockSupport.park();
    }

    private static void require(boolean gotThread) {
        if (!gotThread)
            throw new OutOfMemoryError("the codec got no thread");
    }

    public static void main(String[] arguments) throws Exception {
        Method incident = Incident.class.getMethod(arguments[0]);
        try {
            for (int call = 0; call < Integer.parseInt(arguments[1]); call++) {
                Thread.sleep(Integer.parseInt(arguments[2]));
                incident.invoke(null);
            }
            System.out.println("done");
        } catch (InvocationTargetException e) {
            System.out.println(e.getCause());
        }
        System.in.read();
        System.exit(0);
    }
}
