// A plain thread for each of 72 partitions starts as the partition is assigned. All get messages.
// cause: none
// layout: fat
// tasks: 140
package com.shop.stream;

import corpus.Harness;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

public class PartitionConsumers {
    static final List<BlockingQueue<Integer>> partitions = new CopyOnWriteArrayList<>();

    static void consume(BlockingQueue<Integer> partition) {
        try {
            while (true)
                partition.take();
        } catch (InterruptedException stop) {
            partitions.remove(partition);
        }
    }

    static void assign(int number) {
        BlockingQueue<Integer> partition = new LinkedBlockingQueue<>();
        partitions.add(partition);
        new Thread(() -> consume(partition), "consumer-" + number).start();
    }

    public static void main(String[] args) {
        Harness.send(72, 20, PartitionConsumers::assign);
        Harness.serveThenBatch(200, 30, request -> partitions.forEach(partition -> partition.add(request)));
    }
}
