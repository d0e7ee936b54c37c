package corpus.tomcat;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/** Runs a service's main method in a second web application, which outlives reloads of the first. */
public final class Driver implements ServletContextListener {
    @Override
    public void contextInitialized(ServletContextEvent event) {
        new Thread(() -> {
            try {
                Class.forName(System.getProperty("corpus.main")).getMethod("main", String[].class)
                        .invoke(null, (Object) new String[0]);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }, "driver").start();
    }
}
