package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Bridge;
import dev.ferrule.spark.bridge.Utf8;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Statistics;

/** What one reader of a library has planned. It names the parts of {@link Bridge#planScan}. */
final class ScanPlan implements Statistics {
  private static final int READ = 0;
  private static final int PUSHED = 1;
  private static final int ESTIMATE = 2;
  private static final int FILTER_COLUMNS = 3;
  private static final int HOSTS = 4;
  private static final int STATE = 5;

  private static final Pattern NAME = Pattern.compile("([^\\x00]*)\\x00");

  private final byte[][] parts;

  ScanPlan(byte[] scan, byte[] filters) {
    parts = Bridge.get().planScan(scan, filters);
  }

  byte[] read() {
    return parts[READ];
  }

  byte[] state() {
    return parts[STATE];
  }

  String pushed() {
    return Utf8.decode(parts[PUSHED]);
  }

  @Override
  public OptionalLong numRows() {
    return estimate(0);
  }

  @Override
  public OptionalLong sizeInBytes() {
    return estimate(1);
  }

  private OptionalLong estimate(int index) {
    long number = ByteBuffer.wrap(parts[ESTIMATE]).getLong(index * Long.BYTES);
    return number < 0 ? OptionalLong.empty() : OptionalLong.of(number);
  }

  NamedReference[] filterColumns() {
    return NAME.matcher(Utf8.decode(parts[FILTER_COLUMNS]))
        .results()
        .map(name -> Expressions.column("`" + name.group(1).replace("`", "``") + "`"))
        .toArray(NamedReference[]::new);
  }

  /** For the reader factory of {@code first}. They carry whatever differs from that plan. */
  InputPartition[] partitionsFor(ScanPlan first) {
    return NativePartition.listFrom(
        parts,
        HOSTS,
        Arrays.equals(read(), first.read()) ? null : read(),
        Arrays.equals(state(), first.state()) ? null : state());
  }
}
