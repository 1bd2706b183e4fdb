package dev.ferrule.spark.lookup;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeHandle;
import dev.ferrule.spark.bridge.TableHandle;
import dev.ferrule.spark.bridge.Utf8;
import dev.ferrule.spark.compat.PythonSources;
import dev.ferrule.spark.compat.Sessions;
import dev.ferrule.spark.compat.SparkInternals;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/** A Spark session and its counterpart in the registry, which ends when it closes or is dropped. */
public final class NativeSession {
  /** The entry of {@code format("ferrule")}, which is outside the pool. */
  public static final int GENERAL = -1;

  private static final String PATHS = "spark.sql.dataSource.native.paths";

  private record Registered(String uuid, NativeHandle handle) {}

  // Both are guarded by the class.
  private static final Map<SparkSession, Registered> SESSIONS = new WeakHashMap<>();
  private static final Set<SparkContext> WATCHED = Collections.newSetFromMap(new WeakHashMap<>());

  private final SparkSession session;
  private final Registered registered;

  public NativeSession(SparkSession session) {
    this.session = session;
    this.registered = register(session);
  }

  private static synchronized Registered register(SparkSession session) {
    if (WATCHED.add(session.sparkContext())) {
      Sessions.onClose(session.sparkContext(), NativeSession::close);
    }
    return SESSIONS.computeIfAbsent(
        session,
        owner ->
            new Registered(
                Sessions.uuid(owner), new NativeHandle(owner, Bridge.get().openSession())));
  }

  private static synchronized void close(Predicate<String> isClosed) {
    SESSIONS.values().stream()
        .filter(it -> isClosed.test(it.uuid()))
        .forEach(it -> it.handle().close());
    SESSIONS.values().removeIf(it -> it.handle().isClosed());
  }

  /** The name of each entry of the provider pool, or an empty one. */
  String[] shortNames() {
    byte[][] paths = Utf8.encode(new String[] {PATHS, session.conf().get(PATHS, "")});
    return Utf8.decode(call(handle -> Bridge.get().shortNames(handle, paths, facts()))).split("\0");
  }

  /** The kind of source, by lower-case name, that Spark would find for any of these names. */
  Map<String, String> rivals(String[] names) {
    ClassLoader loader = SparkInternals.lookupClassLoader();
    ClassPath classPath = ClassPath.of(loader);
    Set<Object> python = PythonSources.knownNames(session);
    Map<String, String> rivals = new HashMap<>();
    for (String name : names) {
      String lower = name.toLowerCase(Locale.ROOT);
      if (!name.isEmpty() && classPath.hasJavaSource(loader, name)) {
        rivals.put(lower, "Java");
      } else if (python.contains(lower)) {
        rivals.put(lower, "Python");
      }
    }
    return rivals;
  }

  /** The cells of {@link SourceListing}, row by row. */
  byte[][] listSources() {
    byte[][] rivals = Utf8.encode(rivals(shortNames()));
    return call(handle -> Bridge.get().listSources(handle, settings(), facts(), rivals));
  }

  /** The table that an entry of the pool, or {@link #GENERAL}, stands for. */
  public TableHandle findTable(int entry, Map<String, String> properties) {
    byte[][] encoded = Utf8.encode(properties);
    return call(
        handle ->
            new TableHandle(Bridge.get().findTable(handle, settings(), facts(), entry, encoded)));
  }

  private byte[][] settings() {
    return Utf8.encode(Sessions.settings(session));
  }

  /** In the form that the bridge's {@code facts} module reads. */
  private byte[][] facts() {
    List<String> fields = new ArrayList<>(List.of(registered.uuid()));
    List<String> ancestors = Sessions.streamAncestors(session);
    ancestors.forEach(uuid -> Collections.addAll(fields, "ancestor", uuid));
    List<String> scopes = new ArrayList<>(ancestors);
    scopes.add(registered.uuid());
    addAll(fields, "file", Sessions.added(session.sparkContext().addedFiles(), scopes));

    Set<String> manifests = manifests(Sessions.classLoader(session));
    manifests.addAll(manifests(SparkInternals.lookupClassLoader()));
    if (!manifests.isEmpty()) {
      manifests.forEach(url -> Collections.addAll(fields, "manifest", url));
      ClassLoader sharedLoader = session.sharedState().jarClassLoader();
      Set<String> shared = manifests(sharedLoader);
      shared.removeAll(manifests(sharedLoader.getParent()));
      shared.forEach(url -> Collections.addAll(fields, "shared manifest", url));
      addAll(fields, "jar", Sessions.added(session.sparkContext().addedJars(), scopes));
    }
    return Utf8.encode(fields.toArray(String[]::new));
  }

  private static Set<String> manifests(ClassLoader loader) {
    return new LinkedHashSet<>(ClassPath.of(loader).manifests());
  }

  private static void addAll(List<String> fields, String kind, List<Sessions.Added> files) {
    for (Sessions.Added file : files) {
      Collections.addAll(fields, kind, file.scope(), file.uri(), file.time().toString());
    }
  }

  private <T> T call(LongFunction<T> method) {
    try {
      return method.apply(registered.handle().value());
    } finally {
      Reference.reachabilityFence(session);
    }
  }
}
