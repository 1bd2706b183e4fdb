package dev.ferrule.spark.bridge;

import java.nio.ByteBuffer;
import org.apache.spark.sql.types.StructType;

/**
 * A table's build, options and schema. Spark serves and refreshes cached plans by the equality of
 * their tables, which is the equality of these.
 */
public record TableIdentity(ByteBuffer document, StructType schema) {
  public TableIdentity(TableHandle table, StructType schema) {
    this(ByteBuffer.wrap(table.identity()), schema);
  }

  /** Takes the {@link TableHandle#identity} of the table that was written. */
  public boolean maySeeWrite(byte[] written) {
    return Bridge.get().maySeeWrite(document.array(), written);
  }
}
