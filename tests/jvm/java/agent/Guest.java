package agent;

/** The Java side of tests/jvm/native/libguest.cc. */
class Guest {
    static {
        System.loadLibrary("guest");
    }

    static native int call(String function, String argument);

    static native int redefine(Class<?> type, byte[] bytes);

    static void callBack() {
        Puppet.park("from-callback", 1);
    }
}
