// Each session keeps an HttpClient of its own, and sessions never expire. Each selector still wakes.
// cause: leak
// since: 11
// layout: boot
package com.shop.accounts;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

public class JdkClientPerSession {
    static final Map<Integer, HttpClient> sessions = new ConcurrentHashMap<>();

    public static void main(String[] args) throws IOException {
        HttpRequest profile = HttpRequest.newBuilder(URI.create(Loopback.backend())).build();
        Harness.serve(30, 150, session -> {
            HttpClient client = HttpClient.newHttpClient(); // CULPRIT
            sessions.put(session, client);
            client.send(profile, HttpResponse.BodyHandlers.discarding());
        });
    }
}
