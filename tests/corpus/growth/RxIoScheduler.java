// RxJava's io scheduler is one cached pool, though each worker is an executor. Its tasks hang.
// cause: pool-growth
// uses: rxjava
// layout: jar
package com.shop.reviews;

import corpus.Harness;
import corpus.Loopback;
import io.reactivex.rxjava3.core.Single;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.io.IOException;

public class RxIoScheduler {
    static int translate(int port) throws IOException {
        return Loopback.connect(port).getInputStream().read(); // CULPRIT
    }

    public static void main(String[] args) throws IOException {
        int port = Loopback.silentPort();
        Harness.serve(90, 45, request -> Single.fromCallable(() -> translate(port)).subscribeOn(Schedulers.io()).subscribe());
    }
}
