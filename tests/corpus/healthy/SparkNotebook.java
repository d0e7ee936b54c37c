// Spark is driven through Py4J, so one reflective call starts all of its many pools. Nothing leaks.
// cause: none
// uses: spark
// since: 17
// flags: -Xmx600m -Dspark.ui.enabled=false -Dspark.driver.host=127.0.0.1
// env: SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost SPARK_USER=etl
package com.shop.etl;

import corpus.Harness;
import corpus.Py4j;
import java.util.Collections;
import org.apache.spark.api.java.JavaSparkContext;

public class SparkNotebook {
    public long count(JavaSparkContext spark) {
        return spark.parallelize(Collections.nCopies(8, 1), 2).count();
    }

    public static void main(String[] args) throws Exception {
        Py4j python = new Py4j(new SparkNotebook());
        String spark = python.startSpark();
        Harness.serveThenBatch(20, 200, request -> python.call("count", spark));
    }
}
