package corpus;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.Socket;

/** Plays the Python side of Py4J's text protocol, so that Spark is called as PySpark calls it. */
public final class Py4j {
    private final BufferedReader replies;
    private final OutputStream commands;

    /** Starts a gateway on loopback. Py4J calls its entry point "t". */
    public Py4j(Object entryPoint) throws Exception {
        Class<?> type = Class.forName("py4j.GatewayServer");
        Object gateway = type.getConstructor(Object.class, int.class).newInstance(entryPoint, 0);
        type.getMethod("start").invoke(gateway);
        Socket socket = Loopback.connect((Integer) type.getMethod("getListeningPort").invoke(gateway));
        replies = new BufferedReader(new InputStreamReader(socket.getInputStream()));
        commands = socket.getOutputStream();
    }

    /** Returns a reference to a new context. */
    public String startSpark() throws IOException {
        return send("i", "org.apache.spark.api.java.JavaSparkContext", "slocal[2]", "sshop", "e");
    }

    public void call(String method, String argument) throws IOException {
        send("c", "t", method, argument, "e");
    }

    private synchronized String send(String... lines) throws IOException {
        commands.write((String.join("\n", lines) + "\n").getBytes());
        String reply = replies.readLine();
        if (reply == null || !reply.startsWith("!y"))
            throw new IOException("Py4J answered " + reply);
        return reply.substring(2);
    }
}
