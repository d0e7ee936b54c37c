// The first report starts one scheduler, whose 200 workers all start at once.
// cause: limit-too-low
// uses: quartz
// layout: jar
package com.shop.campaigns;

import corpus.Harness;
import java.util.Properties;
import org.quartz.SchedulerException;
import org.quartz.impl.StdSchedulerFactory;

public class QuartzTooLarge {
    static void startReports() throws SchedulerException {
        Properties settings = new Properties();
        settings.setProperty("org.quartz.threadPool.threadCount", "200");
        new StdSchedulerFactory(settings).getScheduler().start(); // CULPRIT
    }

    public static void main(String[] args) {
        Harness.serve(120, 40, request -> {
            if (request == 30)
                startReports();
        });
    }
}
