// Six connectors run side by side, each in a class loader of its own and with the same pool. All are used.
// cause: none
// jdk: 11
// layout: jar
// tasks: 120
package com.shop.connectors;

import corpus.Harness;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class PluginsSideBySide {
    public static class Connector implements Runnable {
        static final ExecutorService writers = Executors.newFixedThreadPool(8);

        public void run() {
            writers.execute(() -> {});
        }
    }

    public static void main(String[] args) throws Exception {
        URL[] path = {PluginsSideBySide.class.getProtectionDomain().getCodeSource().getLocation()};
        List<Runnable> connectors = new ArrayList<>();
        while (connectors.size() < 6) {
            Class<?> type = new URLClassLoader(path, null).loadClass(Connector.class.getName());
            connectors.add((Runnable) type.getConstructor().newInstance());
        }
        Harness.serveThenBatch(240, 25, request -> connectors.get(request % 6).run());
    }
}
