// Each call builds a client. Each client's connection pool holds a worker of one static executor.
// cause: leak
// uses: okhttp
// layout: fat
package com.shop.geo;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import okhttp3.OkHttpClient;
import okhttp3.Request;

public class OkHttpPerCall {
    static void geocode(Request address) throws IOException {
        new OkHttpClient().newCall(address).execute().close(); // CULPRIT
    }

    public static void main(String[] args) throws IOException {
        Request address = new Request.Builder().url(Loopback.backend()).build();
        Harness.serve(80, 50, request -> geocode(address));
    }
}
