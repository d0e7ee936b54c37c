// Each call starts an asynchronous client. Its reactor thread starts a dispatcher for each core.
// cause: leak
// uses: httpasyncclient
// since: 11
// jdk: 11
// layout: jar
// tasks: 400
package com.shop.partners;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.nio.client.CloseableHttpAsyncClient;
import org.apache.http.impl.nio.client.HttpAsyncClients;

public class ApacheAsyncClient {
    static void notifyPartner(String url) throws Exception {
        CloseableHttpAsyncClient client = HttpAsyncClients.createMinimal(); // CULPRIT
        client.start(); // CULPRIT
        client.execute(new HttpGet(url), null).get();
    }

    public static void main(String[] args) throws IOException {
        String url = Loopback.backend();
        Harness.serve(36, 90, request -> notifyPartner(url));
    }
}
