package agent;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts as many threads as its argument says, from changing stacks, while code is compiled, thrown
 * away and compiled again, and classes are loaded, redefined and unloaded. Some threads are named
 * "line-N" for the line of Victim that starts them. With a second argument, "soak", the stacks are
 * a fixed set, and it prints "started N" now and then.
 */
public class Turmoil {
    private static final int STARTS_PER_CLASS = 250;
    private static final Random random = new Random(1);
    private static final Thread[] next = new Thread[1];

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** The line table of Victim.run is the only one with a single entry. */
    private static byte[] victimAtLine(int line) throws Exception {
        byte[] bytes = Hazards.bytesOf(Victim.class);
        byte[] table = {0, 0, 0, 6, 0, 1, 0, 0};
        int at = 0;
        while (!Arrays.equals(table, Arrays.copyOfRange(bytes, at, at + table.length))) {
            at++;
        }
        ByteBuffer.wrap(bytes).putShort(at + table.length, (short) line);
        return bytes;
    }

    private static void left(int path, Runnable victim) {
        descend(path, victim);
    }

    private static void descend(int path, Runnable victim) {
        if (path <= 1) {
            victim.run();
        } else if ((path & 1) == 0) {
            left(path >> 1, victim);
        } else {
            descend(path >> 1, victim);
        }
    }

    private static void startFrom(Runnable victim, int line, int count) throws Exception {
        for (int i = 0; i < count; i++) {
            next[0] = new Thread(() -> {}, line > 0 && i % 25 == 24 ? "line-" + line : "other");
            descend(random.nextInt(8), victim);
            next[0].join();
        }
    }

    private static Runnable newVictim(int line) throws Exception {
        Class<?> type = new Loader().define(victimAtLine(line));
        return (Runnable) type.getConstructor(Thread[].class).newInstance((Object) next);
    }

    /** One round of the same, for Mayhem. */
    static void startFromNewClass() throws Exception {
        int line = 2 + random.nextInt(300);
        startFrom(newVictim(line), line, 25);
    }

    /** Redefining a class throws away compiled code, under the feet of the thread that runs it. */
    private static Thread keepDeoptimising(AtomicBoolean done, boolean soak) throws Exception {
        byte[] bytes = victimAtLine(1);
        Guest.redefine(Victim.class, bytes);
        Thread thread = new Thread(() -> {
            for (int round = 0; !done.get(); round++) {
                Guest.redefine(Victim.class, bytes);
                if (round % 4 == 0) {
                    System.gc();
                }
                LockSupport.parkNanos(soak ? 2000000000L : 200000000L);
            }
        }, "deoptimiser");
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        boolean soak = args.length > 1;
        AtomicBoolean done = new AtomicBoolean();
        Thread deoptimiser = keepDeoptimising(done, soak);
        int total = Integer.parseInt(args[0]);
        for (int started = 0; started < total; started += STARTS_PER_CLASS) {
            int line = 2 + random.nextInt(soak ? 20 : 300);
            Runnable victim = newVictim(line);
            startFrom(victim, line, STARTS_PER_CLASS - 100);
            for (int again = 0; again < 2 && !soak; again++) {
                if (started % (10 * STARTS_PER_CLASS) == 0 && Guest.redefine(victim.getClass(), victimAtLine(++line)) != 0) {
                    throw new AssertionError("not redefined");
                }
                startFrom(victim, line, 25);
            }
            startFrom(new Victim(next), 0, soak ? 100 : 50);
            if (soak && (started + STARTS_PER_CLASS) % (total / 10) == 0) {
                System.out.println("started " + (started + STARTS_PER_CLASS));
            }
        }
        done.set(true);
        deoptimiser.join();
    }
}
