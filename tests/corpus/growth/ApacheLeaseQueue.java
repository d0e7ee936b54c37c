// A client has five connections for a host, and they hang. A cached pool's workers wait to lease one.
// cause: pool-growth
// uses: httpclient5
// since: 11
// jdk: 25
package com.shop.tracking;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;

public class ApacheLeaseQueue {
    static final ExecutorService trackers = Executors.newCachedThreadPool(); // NAMED
    static final CloseableHttpClient client = HttpClients.createDefault();

    static int track(String url) throws IOException {
        return client.execute(new HttpGet(url), response -> response.getCode()); // CULPRIT
    }

    public static void main(String[] args) throws IOException {
        String url = Loopback.url(Loopback.silentPort());
        Harness.serve(100, 40, request -> trackers.submit(() -> track(url)));
    }
}
