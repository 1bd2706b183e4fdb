package dev.ferrule.spark.read;

import dev.ferrule.spark.accounting.DriverMeters;
import dev.ferrule.spark.bridge.FerruleException;
import dev.ferrule.spark.bridge.TableHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;

/**
 * A scan on the driver. It is planned when first needed, once, whether that succeeds or fails, and
 * a failure is thrown only when the partitions are needed. A runtime filter does not change it.
 */
final class NativeScan implements Batch, SupportsReportStatistics, SupportsRuntimeV2Filtering {
  private static final Statistics UNKNOWN =
      new Statistics() {
        @Override
        public OptionalLong sizeInBytes() {
          return OptionalLong.empty();
        }

        @Override
        public OptionalLong numRows() {
          return OptionalLong.empty();
        }
      };

  private final TableHandle table;
  private final byte[] scan;
  private final StructType readSchema;
  private final byte[] filters;
  private final boolean hasLimit;

  /**
   * The runtime filters on their way from {@link #filter} to the {@link #toBatch} that follows.
   * Several nodes of a plan may share this scan, each with its own filters and on its own thread.
   */
  private final ThreadLocal<byte[]> runtimeFilters = new ThreadLocal<>();

  /** Whether the optimizer's questions are worth planning for. */
  private volatile boolean advises;

  private final DriverMeters counters;

  /** Those of a filtered plan, on their way to the {@link #reportDriverMetrics} that follows. */
  private final ThreadLocal<DriverMeters> filteredCounters = new ThreadLocal<>();

  private ScanPlan plan;
  private FerruleException failure;

  NativeScan(
      TableHandle table,
      TableHandle.ScanDescription description,
      Predicate[] predicates,
      boolean hasLimit) {
    this.table = table;
    this.counters = new DriverMeters(table);
    this.scan = description.scan();
    this.readSchema = description.readSchema();
    this.advises = description.advises();
    this.filters = PredicateWriter.write(predicates);
    this.hasLimit = hasLimit;
  }

  @Override
  public StructType readSchema() {
    return readSchema;
  }

  /** Only the library knows what it uses of a filter or a limit, so those make this plan it. */
  @Override
  public String description() {
    ScanPlan planned = filters.length > 0 || hasLimit ? tryToPlan() : null;
    return (this + " " + (planned == null ? "" : planned.pushed())).strip();
  }

  /** Otherwise Spark plans the partitions just to ask them. */
  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public Statistics estimateStatistics() {
    ScanPlan planned = advises ? tryToPlan() : null;
    return planned == null ? UNKNOWN : planned;
  }

  @Override
  public NamedReference[] filterAttributes() {
    ScanPlan planned = advises ? tryToPlan() : null;
    return planned == null ? new NamedReference[0] : planned.filterColumns();
  }

  @Override
  public void filter(Predicate[] predicates) {
    byte[] more = PredicateWriter.write(predicates);
    runtimeFilters.set(
        ByteBuffer.allocate(filters.length + more.length).put(filters).put(more).array());
  }

  @Override
  public Batch toBatch() {
    byte[] allFilters = runtimeFilters.get();
    runtimeFilters.remove();
    return allFilters == null ? this : new Filtered(allFilters);
  }

  /** Spark takes only its partitions, and reads them with the factory of the unfiltered scan. */
  private final class Filtered implements Batch {
    private final byte[] allFilters;

    Filtered(byte[] allFilters) {
      this.allFilters = allFilters;
    }

    @Override
    public InputPartition[] planInputPartitions() {
      DriverMeters own = new DriverMeters(table);
      ScanPlan filtered = own.whilePlanning(() -> new ScanPlan(scan, allFilters));
      filteredCounters.set(own);
      return filtered.partitionsFor(plan());
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return NativeScan.this.createReaderFactory();
    }
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    // Spark asks a stream's scan for statistics too, and those of a batch read would be wrong.
    advises = false;
    return new NativeMicroBatches(table, scan, readSchema, checkpointLocation, counters);
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return plan().partitionsFor(plan());
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new NativeReaderFactory(table, plan().read(), plan().state(), readSchema);
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return DriverMeters.supported(table, false);
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    DriverMeters filtered = filteredCounters.get();
    filteredCounters.remove();
    return (filtered != null ? filtered : counters).counted();
  }

  private synchronized ScanPlan plan() {
    if (tryToPlan() == null) {
      throw failure;
    }
    return plan;
  }

  private synchronized ScanPlan tryToPlan() {
    if (plan == null && failure == null) {
      try {
        plan = counters.whilePlanning(() -> new ScanPlan(scan, filters));
      } catch (FerruleException e) {
        failure = e;
      }
    }
    return plan;
  }

  /** Spark computes equal scans of one query only once. */
  @Override
  public boolean equals(Object other) {
    return other instanceof NativeScan that
        && Arrays.equals(scan, that.scan)
        && Arrays.equals(filters, that.filters);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(scan);
  }

  @Override
  public String toString() {
    return "NativeScan " + table.name();
  }
}
