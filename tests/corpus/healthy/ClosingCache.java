// A cache holds 40 clients, and closes each one that it evicts.
// cause: none
// layout: boot
// tasks: 150
package com.shop.tenants;

import com.vendor.StorageClient;
import corpus.Harness;
import java.util.LinkedHashMap;
import java.util.Map;

public class ClosingCache {
    static final Map<Integer, StorageClient> clients = new LinkedHashMap<Integer, StorageClient>() {
        protected boolean removeEldestEntry(Map.Entry<Integer, StorageClient> eldest) {
            if (size() <= 40)
                return false;
            eldest.getValue().close();
            return true;
        }
    };

    static synchronized void load(int tenant) throws Exception {
        clients.computeIfAbsent(tenant, key -> new StorageClient()).get("profile");
    }

    public static void main(String[] args) {
        Harness.serveThenBatch(200, 30, request -> load(request / 2));
    }
}
