// With no executor defined, @Async starts a thread for each call. They queue for a slow mail server.
// cause: leak
// says: bounded
// uses: spring
// jdk: 11
// layout: boot
package com.shop.signup;

import corpus.Harness;
import java.util.concurrent.Semaphore;
import org.springframework.context.support.StaticApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;

public class SpringDefaultAsync {
    public interface Mailer {
        void welcome(int user);
    }

    public static class SmtpMailer implements Mailer {
        final Semaphore connection = new Semaphore(1, true);

        @Async
        public void welcome(int user) {
            connection.acquireUninterruptibly(); // NAMED
            Harness.sleep(500);
            connection.release();
        }
    }

    public static void main(String[] args) {
        StaticApplicationContext context = new StaticApplicationContext();
        context.registerSingleton("async", AsyncAnnotationBeanPostProcessor.class); // What @EnableAsync adds.
        context.registerSingleton("mailer", SmtpMailer.class);
        context.refresh();
        Mailer mailer = context.getBean(Mailer.class);
        Harness.serve(100, 40, user -> {
            mailer.welcome(user); // CULPRIT
        });
    }
}
