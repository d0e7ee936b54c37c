// One client serves all calls. Its dispatcher's pool has no bound, but it runs at most 64 calls.
// cause: none
// uses: okhttp
// jdk: 11
// layout: jar
// tasks: 140
package com.shop.geo;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

public class OkHttpShared {
    static class Store implements Callback {
        public void onResponse(Call call, Response response) {
            Harness.sleep(1500);
            response.close();
        }

        public void onFailure(Call call, IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static void main(String[] args) throws IOException {
        OkHttpClient client = new OkHttpClient();
        client.dispatcher().setMaxRequestsPerHost(64);
        Request address = new Request.Builder().url(Loopback.backend()).build();
        Harness.serveThenBatch(240, 25, request -> client.newCall(address).enqueue(new Store()));
    }
}
