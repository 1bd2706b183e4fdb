package dev.ferrule.spark.bridge;

import dev.ferrule.spark.compat.QuerySettings;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * One build of a data source with a table's options, on the driver. Executors can fetch its package
 * for as long as this object is reachable.
 */
public final class TableHandle extends NativeObject {
  public static final int NO_LIMIT = -1;

  private final String name;

  public TableHandle(long table) {
    super(table);
    name = Utf8.decode(call(Bridge.get()::tableName));
  }

  /** The name of the data source. */
  public String name() {
    return name;
  }

  /** Returns null if the source does not infer a schema. */
  public StructType inferSchema() {
    return toSchema(call(Bridge.get()::inferSchema), null);
  }

  /** The schema of a batch read for which the user gave one. */
  public StructType completeSchema(StructType given) {
    byte[] zone = Utf8.encode(QuerySettings.timeZone());
    byte[] json = Utf8.encode(given.json());
    return toSchema(call(table -> Bridge.get().completeSchema(table, json, zone)), given);
  }

  private static StructType toSchema(byte[] json, StructType otherwise) {
    return json == null ? otherwise : (StructType) DataType.fromJson(Utf8.decode(json));
  }

  public void checkPartitioning(Transform[] partitioning) {
    String[] shown = Arrays.stream(partitioning).map(Transform::describe).toArray(String[]::new);
    run(table -> Bridge.get().checkPartitioning(table, Utf8.encode(shown)));
  }

  public void refuseV1Sink() {
    run(Bridge.get()::refuseV1Sink);
  }

  /** Equal bytes stand for the same build and options. */
  public byte[] identity() {
    return call(Bridge.get()::tableIdentity);
  }

  /**
   * A scan that is not yet planned.
   *
   * @param advises whether its plan has anything to tell the optimizer
   */
  public record ScanDescription(byte[] scan, StructType readSchema, boolean advises) {}

  /**
   * {@code columns} are whole and in the table's order, and {@code required} is as Spark gave it.
   */
  public ScanDescription describeScan(
      Map<String, String> options,
      StructType schema,
      StructType columns,
      StructType required,
      int limit) {
    byte[][] parts =
        call(
            table ->
                Bridge.get()
                    .describeScan(
                        table,
                        Utf8.encode(options),
                        Utf8.encode(schema.json()),
                        Utf8.encode(columns.fieldNames()),
                        Utf8.encode(required.json()),
                        limit,
                        Utf8.encode(QuerySettings.timeZone()),
                        QuerySettings.pushesDomains()));
    StructType readSchema = toSchema(parts[1].length > 0 ? parts[1] : null, columns);
    return new ScanDescription(parts[0], readSchema, parts[2][0] != 0);
  }

  /** Throws if the source has no batch writes, and otherwise returns whether one may overwrite. */
  public boolean checkBatchWrite() {
    return call(Bridge.get()::checkBatchWrite);
  }

  public NativeObject startWrite(LogicalWriteInfo info, boolean overwrite, boolean isStreaming) {
    return new NativeObject(
        call(
            table ->
                Bridge.get()
                    .startWrite(
                        table,
                        Utf8.encode(info.options()),
                        Utf8.encode(info.schema().json()),
                        Utf8.encode(QuerySettings.timeZone()),
                        QuerySettings.maxBatchRows(),
                        QuerySettings.maxBatchBytes(),
                        overwrite,
                        isStreaming ? Utf8.encode(info.queryId()) : null,
                        isStreaming && QuerySettings.isContinuous())));
  }
}
