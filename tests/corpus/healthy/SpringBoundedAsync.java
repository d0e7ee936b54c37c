// @Async runs on a bounded executor, which grows from its core size to its bound as its queue fills.
// cause: none
// uses: spring
// layout: boot
// tasks: 130
package com.shop.signup;

import corpus.Harness;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.beans.MutablePropertyValues;
import org.springframework.context.support.StaticApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

public class SpringBoundedAsync {
    public interface Mailer {
        void welcome(int user);
    }

    public static class SmtpMailer implements Mailer {
        @Async
        public void welcome(int user) {
            Harness.sleep(2000);
        }
    }

    public static void main(String[] args) {
        StaticApplicationContext context = new StaticApplicationContext();
        context.registerSingleton("async", AsyncAnnotationBeanPostProcessor.class); // What @EnableAsync adds.
        context.registerSingleton("taskExecutor", ThreadPoolTaskExecutor.class,
                new MutablePropertyValues().add("corePoolSize", 8).add("maxPoolSize", 64).add("queueCapacity", 10)
                        .add("rejectedExecutionHandler", new ThreadPoolExecutor.CallerRunsPolicy()));
        context.registerSingleton("mailer", SmtpMailer.class);
        context.refresh();
        Harness.serveThenBatch(150, 30, context.getBean(Mailer.class)::welcome);
    }
}
