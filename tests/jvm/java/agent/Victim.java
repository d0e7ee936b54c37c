package agent;

/** Turmoil loads and redefines this again and again, each time with another line number. */
public class Victim implements Runnable {
    private final Thread[] next;

    public Victim(Thread[] next) {
        this.next = next;
    }

    @Override
    public void run() { next[0].start(); }
}
