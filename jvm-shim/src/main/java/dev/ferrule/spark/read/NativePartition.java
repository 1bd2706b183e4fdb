package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Utf8;
import java.util.Arrays;
import org.apache.spark.sql.connector.read.InputPartition;

/** A library's partition and its place in the plan. Not a record, because Kryo fails on those. */
final class NativePartition implements InputPartition {
  private static final long serialVersionUID = 1L;

  final int index;
  final byte[] bytes;

  /** The read and the library's state, each if the reader factory does not have the right one. */
  private final byte[] read;

  private final byte[] state;

  /** Separated by commas. Only the driver's scheduler asks. */
  private final transient String hosts;

  private NativePartition(int index, byte[] bytes, byte[] read, byte[] state, String hosts) {
    this.index = index;
    this.bytes = bytes;
    this.read = read;
    this.state = state;
    this.hosts = hosts;
  }

  /** From {@code start} on, a plan has the hosts, the library's state, and each partition. */
  static InputPartition[] listFrom(byte[][] plan, int start, byte[] read, byte[] state) {
    int first = start + 2;
    InputPartition[] partitions = new InputPartition[plan.length - first];
    String[] hosts = Arrays.copyOf(Utf8.decode(plan[start]).split("\n"), partitions.length);
    Arrays.setAll(
        partitions,
        index -> new NativePartition(index, plan[first + index], read, state, hosts[index]));
    return partitions;
  }

  byte[] read(byte[] ofFactory) {
    return read != null ? read : ofFactory;
  }

  byte[] state(byte[] ofFactory) {
    return state != null ? state : ofFactory;
  }

  @Override
  public String[] preferredLocations() {
    return hosts == null || hosts.isEmpty() ? new String[0] : hosts.split(",");
  }
}
