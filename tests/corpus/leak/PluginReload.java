// Each reload of the pricing rules uses a new class loader, and leaves the old rules' threads.
// cause: leak
// says: class loader
// jdk: 8
// tasks: 90
package com.shop.pricing;

import corpus.Harness;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

public class PluginReload {
    public static class Rules implements Runnable {
        final ScheduledThreadPoolExecutor refreshers = new ScheduledThreadPoolExecutor(4); // CULPRIT

        public void run() {
            for (int table = 0; table < 4; table++)
                refreshers.scheduleAtFixedRate(() -> {}, 0, 500, TimeUnit.MILLISECONDS);
        }
    }

    static void reload() throws Exception {
        URL[] path = {PluginReload.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ((Runnable) loader.loadClass(Rules.class.getName()).getConstructor().newInstance()).run();
        }
    }

    public static void main(String[] args) {
        Harness.serve(80, 40, request -> {
            if (request % 20 == 0)
                reload();
        });
    }
}
