// ActiveMQ has a thread for each connection, and 60 consumers have just connected.
// cause: none
// says: connection
// says: fit|room
// uses: activemq
// since: 11
// flags: -Dactivemq.idgenerator.localport=1
package com.shop.broker;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import java.net.Socket;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;

public class ActiveMqGainsClients {
    static void subscribe(int port, int consumer) throws IOException {
        Socket client = Loopback.connect(port);
        client.getOutputStream().write("CONNECT\n\n\0".getBytes());
        client.getInputStream().read();
        client.getOutputStream().write(("SUBSCRIBE\ndestination:/topic/prices\nid:" + consumer + "\n\n\0").getBytes());
    }

    public static void main(String[] args) throws Exception {
        BrokerService broker = new BrokerService();
        broker.setPersistent(false);
        broker.setUseJmx(false);
        TransportConnector stomp = broker.addConnector("stomp://127.0.0.1:0");
        broker.start();
        int port = stomp.getServer().getSocketAddress().getPort();
        Harness.serve(60, 60, consumer -> subscribe(port, consumer));
    }
}
