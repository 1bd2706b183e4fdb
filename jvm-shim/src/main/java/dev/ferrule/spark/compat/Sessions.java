package dev.ferrule.spark.compat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.SparkSession;
import scala.collection.Iterable;

/** What Spark knows of a session and does not publish. */
public final class Sessions {
  private static final String CONNECT = "org.apache.spark.sql.connect.service.";

  /** Spark's record of an added file or jar. The scope is a session's UUID, or "default". */
  public record Added(String scope, String uri, Object time) {}

  private Sessions() {}

  public static String uuid(SparkSession session) {
    return (String) Reflect.call(session, "sessionUUID");
  }

  public static Map<String, String> settings(SparkSession session) {
    return SparkInternals.toMap(Reflect.toList(session.conf().getAll()));
  }

  /** Those of a context's files or jars that the application or these sessions have added. */
  public static List<Added> added(
      scala.collection.concurrent.Map<String, scala.collection.concurrent.Map<String, Object>>
          byScope,
      List<String> uuids) {
    List<Added> added = new ArrayList<>();
    for (String scope : Stream.concat(Stream.of("default"), uuids.stream()).toList()) {
      scala.Option<scala.collection.concurrent.Map<String, Object>> files = byScope.get(scope);
      if (files.isDefined()) {
        Reflect.toList(files.get())
            .forEach(file -> added.add(new Added(scope, file._1(), file._2())));
      }
    }
    return added;
  }

  /** In a streaming query, which runs in a clone, the UUIDs of the sessions that it comes from. */
  public static List<String> streamAncestors(SparkSession session) {
    List<String> uuids = new ArrayList<>();
    if (session.sparkContext().getLocalProperty("sql.streaming.queryId") != null) {
      for (Object each = parent(session); each != null; each = parent(each)) {
        uuids.add((String) Reflect.call(each, "sessionUUID"));
      }
    }
    return uuids;
  }

  private static Object parent(Object session) {
    scala.Option<?> state = (scala.Option<?>) Reflect.call(session, "parentSessionState");
    return state.isEmpty() ? null : Reflect.call(Reflect.call(state.get(), "planner"), "session");
  }

  /** The loader that has the jars added to a session. Under Connect on 3.5 it is the thread's. */
  public static ClassLoader classLoader(SparkSession session) {
    return SparkInternals.IS_SPARK_4
        ? (ClassLoader) Reflect.call(Reflect.call(session, "artifactManager"), "classloader")
        : session.sharedState().jarClassLoader();
  }

  /**
   * Reports which UUIDs belong to closed sessions, whenever more of them do. Connect's event has
   * only the client's id, so its list of closed sessions is asked. On 3.5 no client can close one.
   */
  public static void onClose(SparkContext context, Consumer<Predicate<String>> closed) {
    context.addSparkListener(
        new SparkListener() {
          @Override
          public void onApplicationEnd(SparkListenerApplicationEnd end) {
            closed.accept(uuid -> true);
          }

          @Override
          public void onOtherEvent(SparkListenerEvent event) {
            if (SparkInternals.IS_SPARK_4
                && event
                    .getClass()
                    .getName()
                    .equals(CONNECT + "SparkListenerConnectSessionClosed")) {
              closed.accept(closedConnectSessions(event)::contains);
            }
          }
        });
  }

  private static Set<Object> closedConnectSessions(SparkListenerEvent event) {
    Object service = Reflect.singleton(event, CONNECT + "SparkConnectService");
    Object sessions = Reflect.call(Reflect.call(service, "sessionManager"), "listClosedSessions");
    return Reflect.toList((Iterable<?>) sessions).stream()
        .map(session -> Reflect.call(session, "serverSessionId"))
        .collect(Collectors.toSet());
  }
}
