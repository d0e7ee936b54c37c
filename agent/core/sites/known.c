#include "core/sites/known.h"

const char jdk_packages[] = "java. javax. jdk. sun. com.sun.";

/* It need not be complete: a frame beside `main` outranks any other. */
const char library_packages[] =
    "akka. cats. ch.qos. clojure. co.elastic. com.amazonaws. com.azure. com.codahale. "
    "com.datadog. com.datastax. com.fasterxml. com.github.benmanes. com.google. com.hazelcast. "
    "com.ibm.ws. com.jcraft. com.lmax. com.mchange. com.microsoft. com.mongodb. com.mysql. "
    "com.netflix. com.newrelic. com.ning. com.rabbitmq. com.squareup. com.twitter. com.typesafe. "
    "com.zaxxer. datadog. feign. groovy. io.dropwizard. io.grpc. io.helidon. io.ktor. io.lettuce. "
    "io.micrometer. io.micronaut. io.netty. io.opentelemetry. io.prometheus. io.quarkus. "
    "io.reactivex. io.smallrye. io.undertow. io.vertx. jakarta. junit. kotlin. kotlinx. net.sf. "
    "okhttp3. okio. oracle. org.apache. org.aspectj. org.asynchttpclient. org.codehaus. "
    "org.eclipse. org.ehcache. org.elasticsearch. org.glassfish. org.gradle. org.h2. "
    "org.hibernate. org.infinispan. org.jboss. org.jgroups. org.jruby. org.junit. org.mariadb. "
    "org.opensearch. org.postgresql. org.quartz. org.redisson. org.slf4j. org.springframework. "
    "org.testng. org.wildfly. org.xnio. play. py4j. reactor. redis.clients. retrofit2. rx. scala. "
    "software.amazon. weblogic. worker.org.gradle. zio.";

/* Their main methods start an application, and are none. */
const char launcher_packages[] =
    "clojure. com.ibm. groovy. io.quarkus. io.vertx. junit. org.apache.catalina. org.apache.felix. "
    "org.apache.flink. org.apache.hadoop. org.apache.karaf. org.apache.maven. org.apache.spark. "
    "org.apache.tomcat. org.apache.tools. org.codehaus. org.eclipse.equinox. org.eclipse.jetty. "
    "org.glassfish. org.gradle. org.jboss. org.jruby. org.junit. org.springframework.boot. "
    "org.testng. play. py4j. scala. weblogic. worker.org.gradle.";

const char generated_marks[] = "$$Lambda CGLIB$$ $Proxy";
const char worker_marks[] = "Pool$ $Worker"; /* in the class of a pool's thread */
const char factory_methods[] = "<init> build connect create new open";

/* In the name of a class or a method that takes a server's connections, or makes a client's. */
const char server_marks[] = "Accept TransportConnector";
const char client_marks[] = "Client .client. .jdbc. okhttp sun.net.www.";

/* Tomcat compiles an application's pages into this package. */
const char page_packages[] = "org.apache.jsp.";

/* Under these, it takes a third name to tell one owner from another. */
const char shared_domains[] =
    "com.github. io.github. com.gitlab. au.com. br.com. cn.com. jp.co. nz.co. uk.co. uk.ac. "
    "uk.gov. za.co.";

const char plumbing_packages[] =
    "java.lang. java.util. java.security. jdk.internal.vm. jdk.internal.misc. "
    "jdk.internal.reflect. sun.misc. sun.reflect.";
const char plumbing_marks[] = ".concurrent. .threads. .thread. Executor ThreadPool ThreadFactory";

const char runtime_libraries[] =
    "libc.so libc- ld-musl- libpthread libstdc++ libc++ libglib- libboost_thread";

#define TEST_FRAMEWORKS                                                                            \
    "org.junit. junit. org.testng. org.spockframework. org.scalatest. io.kotest. io.cucumber. "    \
    "net.jqwik. munit. org.specs2. "

/* Runners come first where the two lists overlap. */
const char test_runner_packages[] = TEST_FRAMEWORKS
    "org.apache.maven.surefire. org.gradle.api.internal.tasks.testing. "
    "org.apache.tools.ant.taskdefs.optional.junit com.intellij.junit com.intellij.rt.";
const char build_tool_packages[] =
    "org.apache.maven. org.codehaus.plexus. org.eclipse.aether. org.mvndaemon. org.gradle. "
    "worker.org.gradle. org.apache.tools.ant. sbt. xsbt. org.jacoco. sun.instrument.";

/* A frame in one of these shows that tests ran in its JVM, or that the JVM is a build tool's. */
const char test_launchers[] =
    TEST_FRAMEWORKS "org.apache.maven.surefire.booter.ForkedBooter sbt.ForkMain "
                    "org.gradle.api.internal.tasks.testing.worker.TestWorker "
                    "org.apache.tools.ant.taskdefs.optional.junit.JUnitTestRunner";
const char build_launchers[] =
    "org.codehaus.plexus.classworlds.launcher. org.mvndaemon. org.gradle.launcher. "
    "org.gradle.wrapper. org.apache.tools.ant.launch. xsbt.boot. org.jetbrains.kotlin.daemon.";

const char reflection_classes[] = "java.lang.reflect. sun.reflect. jdk.internal.reflect.";

/* The JDK starts these threads on first use, and keeps them for the whole JVM. Each entry begins
 * a frame's "class.method". */
const char jdk_thread_starters[] =
    "java.lang.ApplicationShutdownHooks java.lang.ProcessHandleImpl java.lang.UNIXProcess "
    "java.lang.VirtualThread java.lang.ref. java.util.prefs. jdk.internal.ref. jdk.jfr. java.awt. "
    "javax.swing. sun.awt. sun.java2d. sun.misc.GC sun.net.www. sun.nio.ch.Poller sun.rmi. "
    "sun.nio.ch.LinuxAsynchronousChannelProvider.defaultEventPort sun.security. sun.management. "
    "jdk.internal.agent. com.sun.jndi.ldap.pool.";
/* These start a thread that ends by itself a second after its last task. */
const char passing_thread_starters[] =
    "io.netty.util.concurrent.GlobalEventExecutor io.netty.util.ThreadDeathWatcher";
const char jdk_thread_classes[] = "jdk.internal.misc. sun.misc.InnocuousThread java.lang.ref. "
                                  "java.util.concurrent.ForkJoinWorkerThread$Innocuous";
const char jdk_pool_names[] = "ForkJoinPool.commonPool-";

const char *const default_name_patterns[] = {
    "", "Thread-*", "Timer-*", "pool-*-thread-*", "ForkJoinPool-*-worker-*", NULL};
const char *const numbered_pool_names[] = {"pool-", "Timer-", "ForkJoinPool-", NULL};
const char *const jdk_service_names[] = {"Common-Cleaner", "Finalizer", "Reference Handler",
                                         "Reference Handl", NULL};

static const struct {
    const char *class_part, *method;
    enum sign sign;
} signs[] = {
    {"ThreadPoolExecutor", "getTask", SIGN_IDLE},
    {"ThreadPoolExecutor", "runWorker", SIGN_TASK},
    {"ForkJoinPool", "awaitWork", SIGN_IDLE},
    {"ForkJoinTask", "doExec", SIGN_TASK},
    {"QueuedThreadPool", "idleJobPoll", SIGN_IDLE},
    {"EventExecutor", "takeTask", SIGN_IDLE},
    {"sun.nio.ch.SelectorImpl", "select", SIGN_IDLE},
    {"netty.channel.epoll.Native", "epollWait", SIGN_IDLE},
    {"Scheduler$Worker", "park", SIGN_IDLE},
    {"ReservedThread", "reservedWait", SIGN_IDLE},
    {"SimpleThreadPool$WorkerThread", "run", SIGN_WORKER},

    {"sun.nio.ch.NioSocketImpl", "read", SIGN_SOCKET_READ},
    {"java.net.SocketInputStream", "read", SIGN_SOCKET_READ},
    {"sun.nio.ch.SocketChannelImpl", "read", SIGN_SOCKET_READ},
    {"sun.nio.ch.SocketChannelImpl", "blockingRead", SIGN_SOCKET_READ},
    {"ServerSocket", "accept", SIGN_ACCEPT},
    {"task.SimpleAsyncTaskExecutor", "doExecute", SIGN_SPRING_ASYNC},
    {"Executors", "newSingleThreadExecutor", SIGN_ENDED_BY_GC},
    {"java.util.Timer", "<init>", SIGN_ENDED_BY_GC},

    {"Scheduler$CachedWorkerPool", "get", SIGN_CACHED_WORKER},
    {"BoundedElasticScheduler$BoundedServices", "pick", SIGN_CAPPED_WORKER},
    {"", "<clinit>", SIGN_STATIC},
    {"Queue", "take", SIGN_QUEUE},
    {"Queue", "poll", SIGN_QUEUE},
    {"Deque", "take", SIGN_QUEUE},
};

enum sign sign_of(const struct model *model, uint32_t id)
{
    const pb_frame *frame = model_frame(model, id);
    const char *method = model_text(model, frame->method);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (*method == *signs[i].method && !strcmp(method, signs[i].method) &&
            strstr(model_text(model, frame->class_name), signs[i].class_part))
            return signs[i].sign;
    return SIGN_NONE;
}

static const struct team_library team_libraries[] = {
    {"libgomp libomp libiomp", "OpenMP", "OMP_NUM_THREADS"},
    {"libopenblas", "OpenBLAS", "OPENBLAS_NUM_THREADS"},
    {"libmkl", "MKL", "MKL_NUM_THREADS"},
    {"libblis", "BLIS", "BLIS_NUM_THREADS"},
};

const struct team_library *team_library_of(const struct model *model, const struct origin *origin)
{
    const char *path = model_text(model, model_frame(model, origin->is.routine)->library);
    for (size_t i = 0; i < COUNT_OF(team_libraries); i++)
        if (contains_any(path, team_libraries[i].files))
            return &team_libraries[i];
    return NULL;
}

enum pool_kind pool_kind_of(const struct model *model, const pb_thread *worker)
{
    const pb_role *role = model_role(model, worker->role);
    const char *pool_class = model_text(model, role->pool_class);
    if (!strcmp(model_text(model, role->class_name), "jdk.internal.misc.CarrierThread"))
        return POOL_CARRIERS;
    if (strstr(pool_class, "ForkJoin"))
        return POOL_FORK_JOIN;
    if (!strcmp(pool_class, "java.util.Timer") ||
        (!*pool_class && starts_with_any(worker->name, "Timer-")))
        return POOL_TIMER;
    return contains_any(pool_class, "Scheduled TaskScheduler") ? POOL_SCHEDULER : POOL_PLAIN;
}

size_t sign_depth(const struct model *model, uint32_t stack, enum sign sign)
{
    const pb_stack *frames = model_stack(model, stack);
    for (size_t i = 0; i < frames->n_frame; i++)
        if (sign_of(model, frames->frame[i]) == sign)
            return i + 1;
    return 0;
}

bool starts_with_any(const char *text, const char *list)
{
    for (size_t bytes; (bytes = strcspn(list, " ")); list += bytes + (list[bytes] == ' '))
        if (*list == *text && !strncmp(text, list, bytes))
            return true;
    return false;
}

bool contains_any(const char *text, const char *list)
{
    for (size_t bytes; (bytes = strcspn(list, " ")); list += bytes + (list[bytes] == ' '))
        if (memmem(text, strlen(text), list, bytes))
            return true;
    return false;
}
