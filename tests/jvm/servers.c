/* Debian's Tomcat and ZooKeeper, on loopback and under load. */
#include "support/harness.h"

#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>

#define ZOOKEEPER_JAR "/usr/share/java/zookeeper.jar"

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

/* The socket stays bound, so no other test gets the port, but lets a server bind it too. */
static uint16_t own_port(void)
{
    struct sockaddr_in address = loopback(0);
    socklen_t bytes = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(!setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
              !bind(fd, (struct sockaddr *)&address, bytes) &&
              !getsockname(fd, (struct sockaddr *)&address, &bytes));
    return ntohs(address.sin_port);
}

static bool is_listening(uint16_t port)
{
    struct sockaddr_in address = loopback(port);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool connected = !connect(fd, (struct sockaddr *)&address, sizeof address);
    close(fd);
    return connected;
}

/* Returns the address of its root application. */
static const char *start_tomcat(struct process **tomcat)
{
    require(file_exists("/usr/share/tomcat10"), "Debian's tomcat10");
    uint16_t port = own_port();
    file_write(scratch_path("webapps/ROOT/slow.jsp"), "<% Thread.sleep(20); %>ok");
    file_write(scratch_path("webapps/ROOT/leak.jsp"),
               "<% java.util.concurrent.Executors.newFixedThreadPool(1).submit(() -> {}); "
               "Thread.sleep(20); %>ok");
    *tomcat = java_start((struct java){
        .prefix = ARGS(source_path("tests/support/tomcat.sh"), ".", format("%u", port), "60"),
        .flags = ARGS("-XX:TieredStopAtLevel=1"),
    });
    process_wait_error_line(*tomcat, "Server startup in");
    return format("http://127.0.0.1:%u", port);
}

static void get(const char *address)
{
    assert_contains(run_ok(ARGS(require_program("curl"), "-sf", "--noproxy", "*", address)), "ok");
}

static json_t *site_named(json_t *report, const char *part)
{
    json_t *found = NULL;
    json_t *sites = json_at(report, "sites");
    for (size_t i = 0; i < json_array_size(sites); i++) {
        if (!strstr(json_text_at(json_array_get(sites, i), "name"), part))
            continue;
        cr_assert(!found, "two sites are named %s:\n%s", part,
                  tool_text(ARGS("report", trace_path())));
        found = json_array_get(sites, i);
    }
    cr_assert(found, "no site is named %s:\n%s", part, tool_text(ARGS("report", trace_path())));
    return found;
}

static const char *thread_dump(const struct process *server)
{
    return run_ok(ARGS(require_program("jattach"), format("%d", server->pid), "threaddump"));
}

static long long live_at(const char *name)
{
    return json_int_at(site_named(report_of(trace_path()), name), "live");
}

static void assert_healthy(const struct process *server)
{
    json_t *report = report_of(trace_path());
    const char *text = tool_text(ARGS("report", trace_path()));
    cr_assert_str_eq(json_text_at(report, "verdict.limit"), "none", "%s", text);
    cr_assert_str_eq(json_text_at(report, "verdict.cause"), "none", "%s", text);
    cr_assert_eq(json_int_at(report, "lost_events"), 0);
    assert_lacks(server->err, "threadtrace: ");
}

Test(servers, tomcat_under_load_is_healthy_until_a_page_leaks)
{
    struct process *tomcat;
    const char *root = start_tomcat(&tomcat);
    get(format("%s/slow.jsp", root));
    run_ok(ARGS(require_program("wrk"), "-t1", "-c100", "-d2s", format("%s/slow.jsp", root)));
    const char *dump = thread_dump(tomcat);
    long long workers = (long long)count_of(dump, "-exec-");
    cr_assert_gt(workers, 10, "the load did not grow the pool");
    wait_until(live_at("-exec-") == workers);
    assert_healthy(tomcat);

    json_t *report = report_of(trace_path());
    json_t *pool = site_named(report, "-exec-");
    cr_assert(json_int_at(pool, "pools") == 1 && json_int_at(pool, "pool_max") == 60);
    assert_contains(json_text_at(pool, "label"), "AbstractEndpoint.createExecutor");
    cr_assert_eq(live_at("Catalina-utility-"), (long long)count_of(dump, "\"Catalina-utility-"));
    assert_contains(json_text_at(site_named(report, "Poller"), "label"),
                    "NioEndpoint.startInternal");
    assert_contains(json_text_at(site_named(report, "Acceptor"), "label"), "startAcceptorThread");

    get(format("%s/leak.jsp?[1-110]", root));
    wait_until(live_at("pool-") == 110);
    report = report_of(trace_path());
    cr_assert_str_eq(json_text_at(report, "verdict.cause"), "leak");
    assert_contains(json_text_at(report, "verdict.culprit"), "leak_jsp._jspService");

    process_kill(tomcat, SIGTERM);
    assert_lacks(tomcat->err, "threadtrace: ");
}

static struct process *start_zookeeper(uint16_t port)
{
    require(file_exists(ZOOKEEPER_JAR), "Debian's zookeeper");
    file_write(scratch_path("zoo.cfg"),
               format("dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%u\nmaxClientCnxns=0\n"
                      "admin.enableServer=false\nforceSync=no\n",
                      scratch_path("data"), port));
    struct process *server = java_start((struct java){
        .main = ARGS("org.apache.zookeeper.server.ZooKeeperServerMain", "zoo.cfg"),
        .flags = ARGS("-cp", ZOOKEEPER_JAR, "-Djava.net.preferIPv4Stack=true",
                      "-XX:TieredStopAtLevel=1"),
    });
    wait_until(!process_is_running(server) || is_listening(port));
    cr_assert(process_is_running(server), "%s", process_describe(server));
    return server;
}

/* Each session creates, reads and deletes nodes. It is run from source, as only it needs the jar.
 */
static const char load_java[] =
    "import org.apache.zookeeper.*;\n"
    "class Load { public static void main(String[] a) throws Exception {\n"
    "  var pool = java.util.concurrent.Executors.newFixedThreadPool(20);\n"
    "  java.util.concurrent.Callable<Void> session = () -> {\n"
    "    try (var zk = new ZooKeeper(a[0], 40000, e -> {})) {\n"
    "      for (int i = 0; i < 30; i++) {\n"
    "        var path = zk.create(\"/n\", new byte[64], ZooDefs.Ids.OPEN_ACL_UNSAFE,\n"
    "                             CreateMode.EPHEMERAL_SEQUENTIAL);\n"
    "        zk.getData(path, false, null);\n"
    "        zk.delete(path, -1);\n"
    "    } }\n"
    "    return null; };\n"
    "  for (var done : pool.invokeAll(java.util.Collections.nCopies(60, session))) done.get();\n"
    "  pool.shutdown(); } }\n";

Test(servers, zookeeper_under_load_is_healthy)
{
    uint16_t port = own_port();
    struct process *server = start_zookeeper(port);
    file_write(scratch_path("Load.java"), load_java);
    run_ok(ARGS(jdk_program(DEFAULT_JDK, "java"), "-XX:TieredStopAtLevel=1", "-cp", ZOOKEEPER_JAR,
                "Load.java", format("127.0.0.1:%u", port)));
    long long workers = (long long)count_of(thread_dump(server), "\"NIOWorkerThread-");
    cr_assert_gt(workers, 0);
    wait_until(live_at("NIOWorkerThread-") == workers);
    cr_assert_eq(json_int_at(site_named(report_of(trace_path()), "NIOWorkerThread-"), "pools"), 1);
    cr_assert_eq(live_at("SyncThread"), 1);
    assert_healthy(server);
    process_kill(server, SIGTERM);
    assert_healthy(server);
}
