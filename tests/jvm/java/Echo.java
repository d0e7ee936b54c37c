import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Says "ready" with its Java version, then repeats each line of its input until that ends. */
public class Echo {
    public static void main(String[] arguments) throws Exception {
        System.out.println("ready " + System.getProperty("java.specification.version"));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(line);
        }
    }
}
