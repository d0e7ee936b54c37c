// Each job builds an application context with a scheduler in it, and never closes the context.
// cause: leak
// uses: spring
// layout: jar
package com.shop.jobs;

import corpus.Harness;
import org.springframework.context.support.StaticApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

public class SpringContextPerJob {
    static void runJob(int request) throws Exception {
        StaticApplicationContext context = new StaticApplicationContext(); // CULPRIT
        context.registerSingleton("scheduler", ThreadPoolTaskScheduler.class);
        context.refresh(); // CULPRIT
        context.getBean(ThreadPoolTaskScheduler.class).submit(() -> request).get();
    }

    public static void main(String[] args) {
        Harness.serve(70, 50, SpringContextPerJob::runJob);
    }
}
