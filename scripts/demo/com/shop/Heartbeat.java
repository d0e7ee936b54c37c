package com.shop;

/** The bystander: its threads end at once, but it is the one that finds none left. */
class Heartbeat {
    static void send() throws InterruptedException {
        Thread beat = new Thread(() -> { }, "heartbeat");
        beat.start();
        beat.join();
    }
}
