// OpenMP keeps a team for each thread that calls it. The variable stands for a host of 16 cores.
// cause: any
// says: libgomp|OpenMP
// says: OMP_NUM_THREADS
// uses: openmp
// env: OMP_NUM_THREADS=16 OMP_WAIT_POLICY=passive
package com.shop.ranking;

import corpus.Harness;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class OpenMpTeams {
    static final ExecutorService scorers = Executors.newFixedThreadPool(16);

    static native double similarity(int features);

    static double rank() {
        return similarity(1000); // NAMED
    }

    public static void main(String[] args) {
        System.loadLibrary("ranking");
        Harness.serve(8, 500, request -> scorers.submit(OpenMpTeams::rank).get());
    }
}
