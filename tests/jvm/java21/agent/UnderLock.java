package agent;

import java.nio.channels.spi.AbstractInterruptibleChannel;

/**
 * Starts many threads while it holds a virtual thread's interrupt lock, and that thread waits for the
 * lock halfway through unmounting. JVMTI's way of sampling stacks would wait for it in turn.
 */
public class UnderLock {
    private static volatile boolean reading, closed;

    private static class Channel extends AbstractInterruptibleChannel {
        void read() {
            begin();
            for (reading = true; !closed;) {
                Thread.yield();
            }
        }

        @Override
        protected void implCloseChannel() throws java.io.IOException {
            Puppet.park("under-lock", 100);
            System.out.println("holding");
            System.in.read();
            Puppet.park("after-sample", 1);
            closed = true;
        }
    }

    public static void main(String[] args) throws Exception {
        Thread reader = Thread.startVirtualThread(new Channel()::read);
        while (!reading) {
            Thread.yield();
        }
        reader.interrupt();
        reader.join();
    }
}
