package dev.ferrule.spark.read;

import java.util.Arrays;
import org.apache.spark.sql.connector.read.InputPartition;

/** A library's partition and its place in the plan. Not a record, because Kryo fails on those. */
final class NativePartition implements InputPartition {
  private static final long serialVersionUID = 1L;

  final int index;
  final byte[] bytes;

  /** The library's state, if the reader factory does not have it. */
  final byte[] state;

  private NativePartition(int index, byte[] bytes, byte[] state) {
    this.index = index;
    this.bytes = bytes;
    this.state = state;
  }

  /** One for each part of a plan from {@code first} on. */
  static InputPartition[] listFrom(byte[][] plan, int first, byte[] state) {
    InputPartition[] partitions = new InputPartition[plan.length - first];
    Arrays.setAll(partitions, index -> new NativePartition(index, plan[first + index], state));
    return partitions;
  }
}
