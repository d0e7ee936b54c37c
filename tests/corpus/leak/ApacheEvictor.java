// Each call builds a client with a thread that evicts idle connections, and closes only the response.
// cause: leak
// uses: httpclient5
// since: 11
// jdk: 21
// layout: boot
package com.shop.partners;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.core5.util.TimeValue;

public class ApacheEvictor {
    static int fetchPrices(String url) throws IOException {
        CloseableHttpClient client = HttpClients.custom().evictIdleConnections(TimeValue.ofSeconds(1)).build(); // CULPRIT
        return client.execute(new HttpGet(url), response -> response.getCode());
    }

    public static void main(String[] args) throws IOException {
        String url = Loopback.backend();
        Harness.serve(80, 50, request -> fetchPrices(url));
    }
}
