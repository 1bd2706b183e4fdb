package dev.ferrule.spark.compat;

import dev.ferrule.spark.compat.VectorPage.Kind;
import dev.ferrule.spark.compat.VectorPage.Region;
import dev.ferrule.spark.compat.VectorPage.Unfit;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.spark.sql.execution.datasources.orc.OrcColumnVector;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** The vectors of Spark's ORC reader, which wrap Hive's. */
final class OrcVectors {
  private OrcVectors() {}

  static void add(SparkVectors vectors, VectorPage page, OrcColumnVector vector, int wanted)
      throws Unfit {
    ColumnVector hive = (ColumnVector) Reflect.field(vector, "baseData");
    int count = Math.min(wanted, hive.isNull.length);
    if (count == 0 || (hive.isRepeating && hive.isNull[0])) {
      page.start(Kind.MISSING, count, null);
      return;
    }
    Region nulls = hive.isRepeating ? null : new Region(hive.isNull);
    if (vector.dataType() instanceof StructType struct) {
      page.start(Kind.FIELDS, count, nulls);
      vectors.addChildren(vector, struct.size(), count);
    } else if (hive instanceof MultiValuedColumnVector lists) {
      count = Math.min(count, lists.offsets.length);
      page.start(Kind.LISTS, count, nulls);
      page.spans(new Region(lists.offsets), new Region(lists.lengths), count, Long.BYTES);
      List<String> children =
          vector.dataType() instanceof MapType ? List.of("keys", "values") : List.of("data");
      page.number(children.size());
      for (String child : children) {
        add(vectors, page, (OrcColumnVector) Reflect.field(vector, child), lists.childCount);
      }
    } else if (hive.isRepeating) {
      page.start(Kind.REPEATED, wanted, null);
      Getters.add(page, vector, 1, null);
    } else {
      addLeaf(page, vector, hive, count, nulls);
    }
  }

  /** Spark computes the other types from ORC's own forms, such as Julian dates. */
  private static void addLeaf(
      VectorPage page, OrcColumnVector vector, ColumnVector hive, int count, Region nulls)
      throws Unfit {
    boolean isPlain =
        vector.dataType() instanceof IntegralType || vector.dataType() instanceof BooleanType;
    if (hive instanceof LongColumnVector longs && isPlain) {
      count = Math.min(count, longs.vector.length);
      page.start(Kind.NUMBERS, count, nulls);
      page.number(Long.BYTES);
      page.array(new Region(longs.vector), count, Long.BYTES);
    } else if (hive instanceof DoubleColumnVector doubles) {
      count = Math.min(count, doubles.vector.length);
      page.start(Kind.DOUBLES, count, nulls);
      page.array(new Region(doubles.vector), count, Double.BYTES);
    } else {
      Getters.add(page, vector, count, nulls);
    }
  }
}
