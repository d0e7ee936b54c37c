package agent;

/** Hazards redefines this with other numbers. */
public class Server {
    static int other() {
        return 11111;
    }

    public static int serve(Runnable work) {
        work.run();
        return 22222;
    }
}
