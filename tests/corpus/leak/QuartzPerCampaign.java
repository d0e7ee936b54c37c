// Each campaign gets a scheduler with a name of its own, and so its own workers.
// cause: leak
// uses: quartz
// jdk: 11
package com.shop.campaigns;

import corpus.Harness;
import java.util.Properties;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.impl.StdSchedulerFactory;

public class QuartzPerCampaign {
    static void launch(int campaign) throws SchedulerException {
        Properties settings = new Properties();
        settings.setProperty("org.quartz.scheduler.instanceName", "campaign" + campaign);
        settings.setProperty("org.quartz.threadPool.threadCount", "5");
        Scheduler scheduler = new StdSchedulerFactory(settings).getScheduler(); // CULPRIT
        scheduler.start();
    }

    public static void main(String[] args) {
        Harness.serve(14, 250, QuartzPerCampaign::launch);
    }
}
