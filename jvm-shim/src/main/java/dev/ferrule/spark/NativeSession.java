package dev.ferrule.spark;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.NativeHandle;
import dev.ferrule.spark.bridge.Utf8;
import java.lang.ref.Reference;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.sql.SparkSession;

/** A Spark session and its counterpart in the registry, which ends with it. */
final class NativeSession {
  private static final String PATHS = "spark.sql.dataSource.native.paths";

  private static final Map<SparkSession, NativeHandle> HANDLES =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final SparkSession session;
  private final long handle;

  private NativeSession(SparkSession session) {
    this.session = session;
    handle =
        HANDLES
            .computeIfAbsent(session, owner -> new NativeHandle(owner, Bridge.get().openSession()))
            .value();
  }

  static NativeSession active() {
    return new NativeSession(SparkSession.active());
  }

  byte[] shortNames() {
    try {
      return Bridge.get().shortNames(handle, paths());
    } finally {
      Reference.reachabilityFence(session);
    }
  }

  byte[] findTable(int entry, Map<String, String> properties) {
    try {
      return Bridge.get().findTable(handle, paths(), entry, Utf8.encode(properties));
    } finally {
      Reference.reachabilityFence(session);
    }
  }

  private byte[] paths() {
    return Utf8.encode(session.conf().get(PATHS, ""));
  }
}
