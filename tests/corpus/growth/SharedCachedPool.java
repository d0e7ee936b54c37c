// Three kinds of task share a cached pool. The fraud checks queue for two connections that hang.
// cause: pool-growth
// layout: jar
package com.shop.orders;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class SharedCachedPool {
    static final ExecutorService async = Executors.newCachedThreadPool(); // NAMED
    static final BlockingQueue<Socket> connections = new ArrayBlockingQueue<>(2);

    static int checkFraud() throws Exception {
        Socket connection = connections.take(); // CULPRIT
        try {
            return connection.getInputStream().read();
        } finally {
            connections.add(connection);
        }
    }

    static void placeOrder(int request) {
        async.execute(() -> Harness.sleep(15));
        Harness.sleep(5);
        async.submit(SharedCachedPool::checkFraud);
        Harness.sleep(5);
        async.execute(() -> Harness.sleep(8));
    }

    public static void main(String[] args) throws IOException {
        int port = Loopback.silentPort();
        connections.add(Loopback.connect(port));
        connections.add(Loopback.connect(port));
        Harness.serve(100, 40, SharedCachedPool::placeOrder);
    }
}
