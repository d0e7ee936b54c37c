package com.shop;

import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** A service that runs with no agent. It obeys a command a line, and answers each with "done". */
public class Unwatched {
    static final AtomicInteger exporters = new AtomicInteger();
    static final AtomicInteger fetchers = new AtomicInteger();
    static final ExecutorService fetching = Executors.newCachedThreadPool(named("fetch-", fetchers));
    static final CountDownLatch never = new CountDownLatch(1);
    static final CountDownLatch carrying = new CountDownLatch(1);
    static final List<Thread> threads = new ArrayList<>();

    static ThreadFactory named(String stem, AtomicInteger counter) {
        return task -> {
            Thread thread = new Thread(task, stem + counter.incrementAndGet());
            threads.add(thread);
            return thread;
        };
    }

    /** One counter names the workers of all its pools, so only their queues tell them apart. */
    static void export() throws Exception {
        Executors.newFixedThreadPool(1, named("export-", exporters)).submit(() -> {}).get();
    }

    static void callBackend() {
        try {
            never.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void obey(String command) throws Exception {
        Runnable call = Unwatched::callBackend;
        if (command.equals("leak")) {
            export();
        } else if (command.equals("hang")) {
            fetching.execute(call);
        } else if (command.equals("virtual")) {
            threads.add((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                    .invoke(null, call));
        } else if (command.equals("carry")) {
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, (Runnable) () -> {
                carrying.countDown();
                while (true) {
                    Thread.interrupted();
                }
            });
            carrying.await();
        } else if (command.equals("odd")) {
            named("a \"quoted\" #7 caf\u00e9\nline ", new AtomicInteger()).newThread(call).start();
        } else if (command.equals("actuator")) {
            Object all = ManagementFactory.getThreadMXBean().dumpAllThreads(true, true);
            Files.write(Paths.get("actuator.json"), ("{\"threads\":" + json(all) + "}").getBytes("UTF-8"));
        } else if (command.equals("fill-heap")) {
            System.out.println(new long[1 << 28].length);
        }
    }

    /** What Jackson makes of a bean, which is how Spring's actuator writes a ThreadInfo. */
    static String json(Object value) throws Exception {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            return String.valueOf(value);
        }
        if (value instanceof String || value instanceof Enum) {
            return '"' + value.toString().replace("\"", "\\\"").replace("\n", "\\n") + '"';
        }
        if (value instanceof Object[]) {
            StringJoiner array = new StringJoiner(",", "[", "]");
            for (Object each : (Object[]) value) {
                array.add(json(each));
            }
            return array.toString();
        }
        StringJoiner object = new StringJoiner(",", "{", "}");
        for (PropertyDescriptor each :
                Introspector.getBeanInfo(value.getClass(), Object.class).getPropertyDescriptors()) {
            object.add('"' + each.getName() + "\":" + json(each.getReadMethod().invoke(value)));
        }
        return object.toString();
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = (line + " 1").split(" ");
            try {
                for (int step = 0; step < Integer.parseInt(words[1]); step++) {
                    obey(words[0]);
                    Thread.sleep(2);
                }
            } catch (OutOfMemoryError e) {
                e.printStackTrace(System.out);
            }
            for (Thread thread : threads) {
                while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
                    Thread.sleep(1);
                }
            }
            System.out.println("done");
        }
        Runtime.getRuntime().halt(0);
    }
}
