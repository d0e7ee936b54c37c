// Each message is sent on a new connection. The session is closed, but the connection is not.
// The broker is in the same JVM, so each connection holds a thread there too.
// cause: leak
// uses: activemq
// since: 11
// jdk: 11
// flags: -Dactivemq.idgenerator.localport=1
package com.shop.dispatch;

import corpus.Harness;
import javax.jms.Connection;
import javax.jms.ConnectionFactory;
import javax.jms.JMSException;
import javax.jms.Session;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;

public class ActiveMqProducer {
    static void publish(ConnectionFactory factory) throws JMSException {
        Connection connection = factory.createConnection(); // CULPRIT
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        session.createProducer(session.createTopic("orders")).send(session.createTextMessage("shipped"));
        session.close();
    }

    public static void main(String[] args) throws Exception {
        BrokerService broker = new BrokerService();
        broker.setPersistent(false);
        broker.setUseJmx(false);
        TransportConnector tcp = broker.addConnector("tcp://127.0.0.1:0");
        broker.start();
        ConnectionFactory factory =
                new ActiveMQConnectionFactory("tcp://127.0.0.1:" + tcp.getServer().getSocketAddress().getPort());
        Harness.serve(45, 80, request -> publish(factory));
    }
}
