package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.TableHandle;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Collects what Spark pushes into a scan. The library hears of it when the scan is planned. */
public final class NativeScanBuilder
    implements SupportsPushDownV2Filters, SupportsPushDownLimit, SupportsPushDownRequiredColumns {
  private static final Predicate[] NONE = {};

  /** The filters of a query that is not the one being planned. See {@link #offering}. */
  private static final ThreadLocal<Predicate[]> OFFERED = ThreadLocal.withInitial(() -> NONE);

  private final TableHandle table;
  private final StructType schema;
  private final Map<String, String> options;
  private StructType required;
  private Predicate[] predicates = OFFERED.get();
  private int limit = TableHandle.NO_LIMIT;

  public NativeScanBuilder(TableHandle table, StructType schema, Map<String, String> options) {
    this.table = table;
    this.schema = schema;
    this.options = options;
    this.required = schema;
  }

  /** Plans a plain scan with the filters that an outer query will apply to its rows. */
  public static <T> T offering(Predicate[] predicates, Supplier<T> plan) {
    OFFERED.set(predicates);
    try {
      return plan.get();
    } finally {
      OFFERED.remove();
    }
  }

  /** A library only skips rows, so Spark must apply them all again. */
  @Override
  public Predicate[] pushPredicates(Predicate[] offered) {
    predicates = offered;
    return offered;
  }

  /** Spark asks before the library can say. The scan's description has the answer. */
  @Override
  public Predicate[] pushedPredicates() {
    return NONE;
  }

  /** Spark applies it again too, as {@code isPartiallyPushed} says by default. */
  @Override
  public boolean pushLimit(int rows) {
    limit = Math.max(limit, rows);
    return true;
  }

  @Override
  public void pruneColumns(StructType columns) {
    required = columns;
  }

  @Override
  public Scan build() {
    Set<String> names = new HashSet<>(Arrays.asList(required.fieldNames()));
    StructType columns =
        new StructType(
            Arrays.stream(schema.fields())
                .filter(column -> names.contains(column.name()))
                .toArray(StructField[]::new));
    return new NativeScan(
        table,
        table.describeScan(options, schema, columns, required, limit),
        predicates,
        limit != TableHandle.NO_LIMIT);
  }

  /** What the optimizer would be told of a scan of all rows and columns. */
  public static Statistics estimate(TableHandle table, StructType schema) {
    Scan scan = new NativeScanBuilder(table, schema, Map.of()).build();
    return ((NativeScan) scan).estimateStatistics();
  }
}
