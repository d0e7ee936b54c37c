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
    "org.testng. org.wildfly. org.xnio. play. reactor. redis.clients. retrofit2. rx. scala. "
    "software.amazon. weblogic. worker.org.gradle. zio.";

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
    "libc.so libc- libpthread libstdc++ libc++ libglib- libboost_thread";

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
    {"Queue", "take", SIGN_QUEUE},
    {"Queue", "poll", SIGN_QUEUE},
    {"Deque", "take", SIGN_QUEUE},
};

enum sign sign_of(const struct model *model, uint32_t id)
{
    const pb_frame *frame = model_frame(model, id);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (!strcmp(model_text(model, frame->method), signs[i].method) &&
            strstr(model_text(model, frame->class_name), signs[i].class_part))
            return signs[i].sign;
    return SIGN_NONE;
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
