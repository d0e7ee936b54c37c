// Each webhook starts a Jetty client and never stops it. Jetty's pool is not one of the JDK's.
// cause: leak
// uses: jetty
// layout: fat
// tasks: 400
package com.shop.webhooks;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import org.eclipse.jetty.client.HttpClient;

public class JettyClientPerCall {
    static void deliver(String url) throws Exception {
        HttpClient client = new HttpClient(); // CULPRIT
        client.start(); // CULPRIT
        client.GET(url);
    }

    public static void main(String[] args) throws IOException {
        String url = Loopback.backend();
        Harness.serve(16, 200, request -> deliver(url));
    }
}
