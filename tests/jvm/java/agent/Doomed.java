package agent;

import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts threads named "n1", "n2" and so on, in bursts and pauses, until it is killed. It prints
 * each one's number and the time in milliseconds just after its end, and "refused" after the one
 * start that it makes fail.
 */
public class Doomed {
    public static void main(String[] args) throws InterruptedException {
        Random random = new Random();
        int failAt = 1 + random.nextInt(3000);
        for (int number = 1; ; number++) {
            Thread thread = new Thread(() -> {}, "n" + number);
            thread.start();
            thread.join();
            System.out.println(number + " " + System.currentTimeMillis());
            if (number == failAt) {
                Puppet.hugeStack();
            }
            if (random.nextInt(500) == 0) {
                LockSupport.parkNanos(random.nextInt(120000000));
            }
        }
    }
}
