// A readiness probe opens a ZooKeeper session, and returns without closing it while ZooKeeper is down.
// cause: leak
// uses: zookeeper
// jdk: 11
// layout: jar
// flags: -Dzookeeper.sasl.client=false
package com.shop.cluster;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.ZooKeeper;

public class ZooKeeperProbe {
    static boolean ready(String ensemble) throws Exception {
        CountDownLatch connected = new CountDownLatch(1);
        ZooKeeper session = new ZooKeeper(ensemble, 30_000, event -> connected.countDown()); // CULPRIT
        if (!connected.await(50, TimeUnit.MILLISECONDS))
            return false;
        session.close();
        return true;
    }

    public static void main(String[] args) throws IOException {
        String ensemble = Loopback.HOST + ":" + Loopback.silentPort();
        Harness.serve(40, 100, request -> ready(ensemble));
    }
}
