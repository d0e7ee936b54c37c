// A vendor's client leaks, and the vendor's classes are in the same fat jar as the application's.
// cause: leak
// layout: fat
package com.shop.backup;

import com.vendor.StorageClient;
import corpus.Harness;

public class ShadedSdk {
    static void restore(int request) throws Exception {
        StorageClient archive = new StorageClient(); // CULPRIT
        archive.get("order-" + request);
    }

    public static void main(String[] args) {
        Harness.serve(40, 100, ShadedSdk::restore);
    }
}
