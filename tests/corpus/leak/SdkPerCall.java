// A vendor's client is built for each call, and its threads start later, at another line.
// cause: leak
// layout: boot
package com.shop.media;

import com.vendor.StorageClient;
import corpus.Harness;

public class SdkPerCall {
    static StorageClient storage() {
        return new StorageClient(); // CULPRIT
    }

    static void thumbnail(int request) throws Exception {
        StorageClient storage = storage();
        storage.get("image-" + request);
    }

    public static void main(String[] args) {
        Harness.serve(40, 100, SdkPerCall::thumbnail);
    }
}
