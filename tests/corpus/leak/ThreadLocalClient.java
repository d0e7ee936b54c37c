// Each thread keeps a client in a ThreadLocal. That is harmless in a pool, but exports run on new threads.
// cause: leak
// jdk: 11
package com.shop.documents;

import com.vendor.StorageClient;
import corpus.Harness;
import java.util.concurrent.FutureTask;

public class ThreadLocalClient {
    static final ThreadLocal<StorageClient> storage = new ThreadLocal<StorageClient>() {
        protected StorageClient initialValue() {
            return new StorageClient(); // CULPRIT
        }
    };

    static String read() throws Exception {
        return storage.get().get("contract");
    }

    static void handle(int request) throws Exception {
        read();
        if (request % 3 == 0) {
            FutureTask<String> export = new FutureTask<>(ThreadLocalClient::read);
            new Thread(export, "export").start();
            export.get();
        }
    }

    public static void main(String[] args) {
        Harness.serve(110, 35, ThreadLocalClient::handle);
    }
}
