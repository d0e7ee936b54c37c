package com.shop;

/** A small service with the commonest thread leak. It serves until a thread is refused. */
public class Shop {
    public static void main(String[] arguments) throws Exception {
        try {
            for (int order = 0; order < 20000; order++) {
                ReportService.export(order);
                Heartbeat.send();
                Thread.sleep(10);
            }
        } catch (OutOfMemoryError refused) {
            refused.printStackTrace();
        }
        // The leaked workers would keep the JVM alive.
        System.exit(0);
    }
}
