// Slow requests make Jetty's pool grow toward its bound of 100.
// cause: none
// uses: jetty
// jdk: 21
// layout: jar
// tasks: 170
package com.shop.web;

import corpus.Harness;
import corpus.Loopback;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

public class JettyUnderLoad {
    public static void main(String[] args) throws Exception {
        Server jetty = new Server(new QueuedThreadPool(100));
        ServerConnector connector = new ServerConnector(jetty, 1, 1);
        connector.setHost(Loopback.HOST);
        jetty.addConnector(connector);
        jetty.setHandler(new AbstractHandler() {
            public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response) {
                Harness.sleep(2000);
                base.setHandled(true);
            }
        });
        jetty.start();
        Harness.serveThenBatch(200, 25, request -> {
            Loopback.connect(connector.getLocalPort()).getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes());
        });
    }
}
