// A cache of clients drops the oldest without closing it. Three lines use the clients.
// cause: leak
// flags: -XX:-UseSerialGC -XX:+UseG1GC
// tasks: 240
package com.shop.tenants;

import com.vendor.StorageClient;
import corpus.Harness;
import java.util.LinkedHashMap;
import java.util.Map;

public class EvictingCache {
    static final Map<Integer, StorageClient> clients = new LinkedHashMap<Integer, StorageClient>(16, 0.75f, true) {
        protected boolean removeEldestEntry(Map.Entry<Integer, StorageClient> eldest) {
            return size() > 10;
        }
    };

    static synchronized StorageClient clientOf(int tenant) {
        return clients.computeIfAbsent(tenant, key -> new StorageClient()); // CULPRIT
    }

    static void handle(int request) throws Exception {
        StorageClient client = clientOf(request / 4 % 31);
        if (request % 3 == 0)
            client.get("profile");
        else if (request % 3 == 1)
            client.get("orders");
        else
            client.get("invoices");
    }

    public static void main(String[] args) {
        Harness.serve(180, 20, EvictingCache::handle);
    }
}
