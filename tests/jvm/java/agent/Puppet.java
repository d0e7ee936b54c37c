package agent;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Each line of input calls one of the public methods here, and is answered with "done LINE". */
public class Puppet {
    private static final List<FileInputStream> hoard = new ArrayList<>();

    static void parkForever() {
        while (true) {
            LockSupport.park();
        }
    }

    /** Returns once the thread runs, and so has its identity in the trace. */
    static <T extends Thread> T startDaemon(T thread) {
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() == Thread.State.RUNNABLE) {
            Thread.yield();
        }
        return thread;
    }

    public static void park(String name, int count) {
        for (int i = 0; i < count; i++) {
            startDaemon(new Thread(Puppet::parkForever, name));
        }
    }

    public static void churn(String name, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(() -> {}, name + i);
            thread.start();
            thread.join();
        }
    }

    /** Each thread has a group of its own, and both are named after the thread's class. */
    public static void motley(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            boolean plain = i % 5 < 3;
            String name = plain ? "java.lang.Thread" : "agent.Puppet$Motley";
            ThreadGroup group = new ThreadGroup(name);
            Thread thread = plain ? new Thread(group, name) : new Motley(group, name);
            thread.start();
            thread.join();
            if (i % 1000 == 0) {
                System.gc();
            }
        }
    }

    private static class Motley extends Thread {
        Motley(ThreadGroup group, String name) {
            super(group, name);
        }
    }

    /** Starts threads from two others, for as long as the JVM lives. */
    public static void storm() {
        for (int i = 0; i < 2; i++) {
            Thread creator = new Thread(() -> {
                while (true) {
                    try {
                        churn("storm-", 100);
                    } catch (InterruptedException | OutOfMemoryError e) {
                        Thread.yield();
                    }
                }
            }, "creator");
            creator.setDaemon(true);
            creator.start();
        }
    }

    /** Parks threads until so many starts have failed. */
    public static void exhaust(int failures) {
        while (failures > 0) {
            try {
                park("hog", 1);
            } catch (OutOfMemoryError e) {
                failures--;
            }
        }
    }

    public static void hugeStack() {
        try {
            new Thread(null, () -> {}, "huge", Long.MAX_VALUE).start();
        } catch (OutOfMemoryError e) {
            System.out.println("refused");
        }
    }

    /** Has the JVM add GC threads, which it can do without. */
    public static void collect() {
        System.gc();
    }

    public static void hoardDescriptors() {
        try {
            while (true) {
                hoard.add(new FileInputStream("/dev/null"));
            }
        } catch (IOException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void shell(String command) throws IOException, InterruptedException {
        System.out.println("status " + new ProcessBuilder("sh", "-c", command.replace('~', ' ')).inheritIO().start().waitFor());
    }

    public static void exit(int status) {
        System.exit(status);
    }

    public static void halt(int status) {
        Runtime.getRuntime().halt(status);
    }

    public static void crash() throws ReflectiveOperationException {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field instance = type.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        type.getMethod("putAddress", long.class, long.class).invoke(instance.get(null), 0L, 0L);
    }

    /** Calls a function of tests/jvm/native/libguest.cc. */
    public static void guest(String function, String argument) {
        System.out.println(function + " gave " + Guest.call(function, argument));
    }

    /** A thread names itself for each of its requests. */
    public static void restless(int requests) throws InterruptedException {
        Thread thread = new Thread(() -> {
            for (int i = 1; i <= requests; i++) {
                Thread.currentThread().setName("request-" + i);
            }
        });
        thread.start();
        thread.join();
    }

    /** Joins a thread that the kernel then still has. */
    public static void joinStalled() throws InterruptedException {
        Thread thread = new Thread(() -> Guest.call("stalls", "-"), "stalled");
        thread.start();
        thread.join();
    }

    /** Calls a method of another class here, such as Hazards. */
    public static void call(String type, String method) throws ReflectiveOperationException {
        Class.forName("agent." + type).getMethod(method).invoke(null);
    }

    public static void premain(String options) {
        park("from-premain", 1);
    }

    private static void obey(String[] words) throws Throwable {
        for (Method method : Puppet.class.getDeclaredMethods()) {
            if (!method.getName().equals(words[0])) {
                continue;
            }
            Object[] arguments = new Object[words.length - 1];
            for (int i = 0; i < arguments.length; i++) {
                boolean number = method.getParameterTypes()[i] == int.class;
                arguments[i] = number ? (Object) Integer.valueOf(words[i + 1]) : words[i + 1];
            }
            try {
                method.invoke(null, arguments);
                return;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
        throw new IllegalArgumentException(words[0]);
    }

    public static void main(String[] args) throws Throwable {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        for (String line; (line = in.readLine()) != null; System.out.println("done " + line)) {
            obey(line.split(" "));
        }
    }
}
