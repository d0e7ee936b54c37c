package agent;

import java.util.concurrent.Executors;

/**
 * Starts short threads from so many call paths, each in a group of its own, that the agent's tables
 * would fill. Then a line that has not run before leaks pools until a thread is refused.
 */
public class Wanderer {
    private static class Regular extends Thread {
        Regular(ThreadGroup group, String name) {
            super(group, name);
        }
    }

    /** The frames of the stack spell the number in binary, highest bit innermost. */
    private static void follow(int bits, Thread thread) throws InterruptedException {
        if (bits == 0) {
            thread.start();
            thread.join();
        } else if (bits % 2 == 0) {
            zero(bits / 2, thread);
        } else {
            one(bits / 2, thread);
        }
    }

    private static void zero(int bits, Thread thread) throws InterruptedException {
        follow(bits, thread);
    }

    private static void one(int bits, Thread thread) throws InterruptedException {
        follow(bits, thread);
    }

    private static void leak() throws InterruptedException {
        while (true) {
            Executors.newFixedThreadPool(1).submit(() -> {});
            Thread.sleep(8);
        }
    }

    public static void main(String[] args) throws Exception {
        Puppet.park("early", 1);
        ThreadGroup regulars = new ThreadGroup("regulars");
        int paths = Integer.parseInt(args[0]);
        for (String name : new String[] {"before", "after"}) {
            follow(0, new Regular(regulars, name));
            for (int i = 1; i <= paths && name.equals("before"); i++) {
                follow(i, new Thread(new ThreadGroup("group-" + i), "path-" + i));
            }
        }
        try {
            leak();
        } finally {
            System.exit(0);
        }
    }
}
