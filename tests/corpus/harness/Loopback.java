package corpus;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The other ends of a service's connections. None of them adds a thread for a connection. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    /** Keeps sockets from being closed by the garbage collector. */
    private static final List<Object> open = new CopyOnWriteArrayList<>();

    /** Starts an HTTP server that answers at once, and returns its URL. */
    public static String backend() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(HOST, 0), 100);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        return url(server.getAddress().getPort());
    }

    /** Returns a port that takes connections and never answers. */
    public static int silentPort() throws IOException {
        return listen().getLocalPort();
    }

    public static ServerSocket listen() throws IOException {
        ServerSocket socket = new ServerSocket(0, 1000, InetAddress.getByName(HOST));
        open.add(socket);
        return socket;
    }

    public static Socket connect(int port) throws IOException {
        Socket socket = new Socket(HOST, port);
        open.add(socket);
        return socket;
    }

    public static String url(int port) {
        return "http://" + HOST + ":" + port + "/";
    }

    public static void get(String url) throws IOException {
        try (InputStream body = new URL(url).openConnection(Proxy.NO_PROXY).getInputStream()) {
            while (body.read() >= 0) {}
        }
    }
}
