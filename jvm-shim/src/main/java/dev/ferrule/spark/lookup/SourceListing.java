package dev.ferrule.spark.lookup;

import dev.ferrule.spark.bridge.Utf8;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Map;

/**
 * {@code format("ferrule_sources")}: what the querying session can see, at the time of the query.
 */
public final class SourceListing implements RelationProvider, DataSourceRegister {
  private static final String NAME = "ferrule_sources";
  private static final String COLUMNS =
      "name string, status string, origin string, path string, checksum string, interface string,"
          + " reason string";

  public SourceListing() {}

  @Override
  public String shortName() {
    return NAME;
  }

  @Override
  public BaseRelation createRelation(SQLContext context, Map<String, String> options) {
    return new Listing(context);
  }

  private static final class Listing extends BaseRelation implements TableScan {
    private final SQLContext context;
    private final StructType schema = StructType.fromDDL(COLUMNS);

    Listing(SQLContext context) {
      this.context = context;
    }

    @Override
    public SQLContext sqlContext() {
      return context;
    }

    @Override
    public StructType schema() {
      return schema;
    }

    @Override
    public RDD<Row> buildScan() {
      // Not the context's session: a global view is read by others than the one that made it.
      SparkSession session = SparkSession.active();
      byte[][] cells = new NativeSession(session).listSources();
      List<Row> rows = new ArrayList<>();
      for (int start = 0; start < cells.length; start += schema.length()) {
        rows.add(
            RowFactory.create(
                Arrays.stream(cells, start, start + schema.length())
                    .map(cell -> cell.length == 0 ? null : Utf8.decode(cell))
                    .toArray()));
      }
      return JavaSparkContext.fromSparkContext(session.sparkContext()).parallelize(rows, 1).rdd();
    }

    @Override
    public String toString() {
      return NAME;
    }
  }
}
