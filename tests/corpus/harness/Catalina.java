package corpus;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.ferry.Server.Handler;

/** Manages the application "shop" in the Tomcat that this code runs in. */
public final class Catalina {
    private static final MBeanServer beans = ManagementFactory.getPlatformMBeanServer();

    /** Waits until Tomcat has started, and returns the application's URL. */
    public static String url() throws JMException {
        while (!beans.getAttribute(find("type=Server"), "stateName").equals("STARTED"))
            Harness.sleep(100);
        return Loopback.url((Integer) beans.getAttribute(find("type=Connector"), "localPort")) + "shop/";
    }

    /** Each request visits the application, and some first reload it. */
    public static Handler visitsWithReloadEvery(int requests) throws JMException {
        String url = url();
        return request -> {
            synchronized (beans) {
                if ((request + 1) % requests == 0)
                    beans.invoke(find("j2eeType=WebModule,name=//localhost/shop"), "reload", null, null);
                Loopback.get(url);
            }
        };
    }

    private static ObjectName find(String keys) throws JMException {
        return beans.queryNames(new ObjectName("Catalina:" + keys + ",*"), null).iterator().next();
    }
}
