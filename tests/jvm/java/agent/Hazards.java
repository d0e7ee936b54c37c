package agent;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** What a correct program may do, and an agent could turn into a hang or a crash. See libhazards.c. */
public class Hazards {
    static {
        System.loadLibrary("hazards");
    }

    static volatile Object garbage;
    private static int answer = 22222;

    static native void gateThisThread();

    static native void spawn(int number);

    static native boolean loadAndUnload(String path);

    static native int openGateWhileSuspended(Thread thread);

    static native int openGateAtSafepoint(boolean really);

    static native int serveThroughJni(Class<?> server, Runnable work);

    static native void closeDescriptors();

    static void check(boolean holds, String what) {
        if (!holds) {
            throw new AssertionError(what);
        }
    }

    static void runConstructor() {
        check(loadAndUnload(System.getProperty("java.library.path") + "/libconstructs.so"), "the library loads");
    }

    private static Thread startGated(Runnable work) {
        Thread thread = new Thread(() -> {
            gateThisThread();
            work.run();
        });
        thread.start();
        return thread;
    }

    public static void whileSuspended() throws InterruptedException {
        Thread thread = startGated(() -> spawn(1));
        check(openGateWhileSuspended(thread) == 0, "it is suspended and resumed");
        thread.join();
    }

    public static void inConstructorAtSafepoint() throws InterruptedException {
        openGateAtSafepoint(false); // linking it later would need the loader's lock
        Thread thread = startGated(Hazards::runConstructor);
        check(openGateAtSafepoint(true) == 0, "the heap is walked");
        thread.join();
    }

    public static void whileCollecting() throws InterruptedException {
        Thread thread = new Thread(() -> {
            for (int i = 0; i < 3000; i++) {
                spawn(1);
            }
        });
        for (thread.start(); thread.isAlive();) {
            garbage = new byte[10000];
        }
    }

    /** Prints "native-NUMBER" and the frames that Java sees, for the caller's line. */
    private static int announce(int number) {
        if (number != 0) {
            StackTraceElement[] frames = new Throwable().getStackTrace();
            System.out.println("native-" + number + " " + frames[1] + " " + frames[2] + " " + frames[3]);
        }
        return number;
    }

    private static void inner(int number) {
        spawn(announce(number));
    }

    private static void outer(int round, int number) {
        if (round % 2 == 0) {
            inner(number);
        } else {
            inner(number);
        }
    }

    private static void outermost(int round) {
        outer(round, round % 999 == 1 ? round : 0);
    }

    /** The same lines create threads while interpreted, and then compiled and inlined. */
    public static void fromCompiledCode() {
        for (int round = 0; round < 40000; round++) {
            outermost(round);
        }
    }

    static byte[] bytesOf(Class<?> type) throws IOException {
        try (InputStream in = type.getResourceAsStream(type.getSimpleName() + ".class")) {
            byte[] bytes = new byte[in.available()];
            new DataInputStream(in).readFully(bytes);
            return bytes;
        }
    }

    private static void replaceNumber(byte[] bytes, int before, int after) {
        byte[] push = {0x11, (byte) (before >> 8), (byte) before};
        int at = 0;
        while (!Arrays.equals(push, Arrays.copyOfRange(bytes, at, at + push.length))) {
            at++;
        }
        ByteBuffer.wrap(bytes).putShort(at + 1, (short) after);
    }

    /** The first leaves serve() as it was, and the second makes a running call of it obsolete. */
    static void redefineServerTwice() {
        try {
            for (int change = 0; change < 2; change++) {
                byte[] bytes = bytesOf(Server.class);
                answer = (answer + change) % 30000;
                replaceNumber(bytes, 22222, answer);
                replaceNumber(bytes, 11111, 1);
                check(Guest.redefine(Server.class, bytes) == 0, "it is redefined");
            }
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Leaves "old-frame" parked in an obsolete method, from which it has made every kind of stack. */
    public static void parkInOldFrame() throws InterruptedException {
        Semaphore done = new Semaphore(0);
        Thread thread = new Thread(() -> Server.serve(() -> {
            redefineServerTwice();
            Puppet.park("from-old-frame", 1);
            Executors.newCachedThreadPool();
            spawn(1);
            System.out.println("Java says line " + new Throwable().getStackTrace()[1].getLineNumber());
            done.release();
            Puppet.parkForever();
        }), "old-frame");
        thread.setDaemon(true);
        thread.start();
        done.acquire();
    }

    public static void callNewCode() {
        check(serveThroughJni(Server.class, () -> {}) == answer, "JNI calls the new code");
    }

    private static void parkBelow(int frames) {
        if (frames > 0) {
            parkBelow(frames - 1);
        }
        Puppet.parkForever();
    }

    private static void spin() {
        while (garbage == null) {
            continue;
        }
    }

    public static void parkDeep() {
        for (int i = 0; i < 100; i++) {
            int frames = i % 4 == 0 ? 4000 : 200;
            Puppet.startDaemon(new Thread(() -> parkBelow(frames), "below-" + frames));
        }
        Thread spinner = new Thread(Hazards::spin, "spinner");
        spinner.setDaemon(true);
        spinner.start();
    }

    public static void reuseDescriptors() throws IOException {
        RandomAccessFile[] files = new RandomAccessFile[12];
        for (int i = 0; i < files.length; i++) {
            Files.write(new File("data" + i).toPath(), "0123456789".getBytes());
        }
        new RandomAccessFile("data0", "r").close();
        closeDescriptors();
        for (int i = 0; i < files.length; i++) {
            files[i] = new RandomAccessFile("data" + i, "rw");
        }
        spawn(1);
        for (RandomAccessFile file : files) {
            check(file.getFilePointer() == 0 && file.readLine().equals("0123456789"), "the file is untouched");
        }
    }
}
