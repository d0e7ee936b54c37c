package com.shop;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The code under test: a client with a pool of its own. */
public class Mailer {
    private final ExecutorService senders = Executors.newFixedThreadPool(2);

    public void send() throws Exception {
        senders.submit(() -> {}).get();
    }

    /** It does not wait, so the workers may still be ending when the JVM does. */
    public void close() {
        senders.shutdown();
    }

    /** The variable SHOP_FORGETS names the tests that forget to close their mailer. */
    public void closeUnlessForgottenBy(String test) {
        if (!(" " + System.getenv("SHOP_FORGETS") + " ").contains(" " + test + " ")) {
            close();
        }
    }
}
