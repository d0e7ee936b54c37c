// Spark is driven through Py4J, as PySpark drives it. Each partition's task leaks a pool.
// cause: leak
// uses: spark
// since: 17
// flags: -Xmx600m -Dspark.ui.enabled=false -Dspark.driver.host=127.0.0.1
// env: SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost SPARK_USER=etl
// tasks: 300
package com.shop.etl;

import corpus.Harness;
import corpus.Py4j;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.spark.api.java.JavaSparkContext;

public class SparkPartitionPool {
    static void upload(Iterator<Integer> rows) throws Exception {
        ExecutorService uploaders = Executors.newFixedThreadPool(3); // CULPRIT
        while (rows.hasNext())
            uploaders.submit(() -> {}, rows.next()).get();
    }

    public void export(JavaSparkContext spark) {
        spark.parallelize(Collections.nCopies(6, 1), 2).foreachPartition(SparkPartitionPool::upload);
    }

    public static void main(String[] args) throws Exception {
        Py4j python = new Py4j(new SparkPartitionPool());
        String spark = python.startSpark();
        Harness.serve(16, 250, request -> python.call("export", spark));
    }
}
