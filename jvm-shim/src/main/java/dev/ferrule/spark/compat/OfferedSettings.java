package dev.ferrule.spark.compat;

import dev.ferrule.spark.bridge.Utf8;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SQLConf$;

/**
 * Called from Rust, for the settings that a library asks for. A whole key comes with its default,
 * and a prefix with only what is set.
 */
final class OfferedSettings {
  private OfferedSettings() {}

  static byte[][] session(byte[][] keys, byte[][] prefixes) {
    SQLConf conf = SQLConf.get();
    UnaryOperator<String> value =
        key ->
            conf.contains(key) || SQLConf$.MODULE$.containsConfigKey(key)
                ? conf.getConfString(key)
                : null;
    Supplier<Stream<String>> all = () -> Reflect.toList(conf.getAllConfs().keys()).stream();
    return encode(keys, startingWith(prefixes, all), value);
  }

  static byte[][] hadoop(byte[][] keys, byte[][] prefixes) {
    Configuration conf = SparkSession.active().sparkContext().hadoopConfiguration();
    Supplier<Stream<String>> all =
        () -> StreamSupport.stream(conf.spliterator(), false).map(Map.Entry::getKey);
    return encode(keys, startingWith(prefixes, all).filter(key -> isSet(conf, key)), conf::get);
  }

  static int parallelism() {
    return (Integer) Reflect.call(SparkSession.active(), "leafNodeDefaultParallelism");
  }

  private static boolean isSet(Configuration conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return sources == null || !Arrays.stream(sources).allMatch(it -> it.endsWith("-default.xml"));
  }

  private static Stream<String> startingWith(byte[][] prefixes, Supplier<Stream<String>> keys) {
    List<String> starts = Arrays.stream(prefixes).map(Utf8::decode).toList();
    return starts.isEmpty() ? Stream.empty() : keys.get().filter(key -> startsWith(key, starts));
  }

  private static boolean startsWith(String key, List<String> starts) {
    for (String start : starts) {
      if (key.startsWith(start)) {
        return true;
      }
    }
    return false;
  }

  private static byte[][] encode(byte[][] keys, Stream<String> more, UnaryOperator<String> value) {
    Map<String, String> found = new HashMap<>();
    Stream.concat(Arrays.stream(keys).map(Utf8::decode), more)
        .forEach(key -> found.put(key, value.apply(key)));
    return Utf8.encode(found);
  }
}
