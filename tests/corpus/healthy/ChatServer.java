// A server has a thread for each connection. Clients join and talk, and some leave.
// cause: none
// says: connection
// jdk: 11
// tasks: 150
package com.shop.chat;

import corpus.Harness;
import corpus.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

public class ChatServer {
    static final Queue<Socket> clients = new ConcurrentLinkedQueue<>();

    static void converse(Socket connection) {
        try (InputStream messages = connection.getInputStream()) {
            while (messages.read() >= 0) {}
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void accept(ServerSocket listener) {
        try {
            while (true) {
                Socket connection = listener.accept();
                new Thread(() -> converse(connection)).start();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static synchronized void visit(int port, int request) throws IOException {
        clients.add(Loopback.connect(port));
        if (request % 4 == 3)
            clients.remove().close();
        for (Socket client : clients)
            client.getOutputStream().write('.');
    }

    public static void main(String[] args) throws IOException {
        ServerSocket listener = Loopback.listen();
        new Thread(() -> accept(listener), "acceptor").start();
        Harness.serve(100, 50, request -> visit(listener.getLocalPort(), request));
    }
}
