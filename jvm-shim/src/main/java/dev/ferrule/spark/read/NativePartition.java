package dev.ferrule.spark.read;

import org.apache.spark.sql.connector.read.InputPartition;

/** A library's partition and its place in the plan. Not a record, because Kryo fails on those. */
final class NativePartition implements InputPartition {
  private static final long serialVersionUID = 1L;

  final int index;
  final byte[] bytes;

  NativePartition(int index, byte[] bytes) {
    this.index = index;
    this.bytes = bytes;
  }
}
