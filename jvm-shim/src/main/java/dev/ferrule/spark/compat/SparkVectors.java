package dev.ferrule.spark.compat;

import dev.ferrule.spark.compat.VectorPage.Kind;
import dev.ferrule.spark.compat.VectorPage.Region;
import dev.ferrule.spark.compat.VectorPage.Unfit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.apache.spark.sql.execution.datasources.orc.OrcColumnVector;
import org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.execution.vectorized.Dictionary;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Lays the vectors of Spark's readers into a page for one task's writer. Rust converts them. */
public final class SparkVectors {
  private final VectorPage page = new VectorPage();
  private final ObjIntConsumer<byte[]> setDictionary;

  /** What Rust has under each number: a dictionary of Parquet's, which lasts for a row group. */
  private final List<Object> dictionaries = new ArrayList<>();

  /** How many vectors of this batch have had the chance of a dictionary. */
  private int leaves;

  /** {@code setDictionary} gives Rust the page of a dictionary, and its number. */
  public SparkVectors(ObjIntConsumer<byte[]> setDictionary) {
    this.setDictionary = setDictionary;
  }

  /** Fills the page. Returns false if the batch has to go by rows. */
  public boolean fill(ColumnarBatch batch) {
    page.size = 0;
    leaves = 0;
    try {
      page.number(batch.numCols());
      for (int i = 0; i < batch.numCols(); i++) {
        add(batch.column(i), batch.numRows());
      }
      return true;
    } catch (Unfit e) {
      return false;
    }
  }

  public byte[] page() {
    return page.bytes;
  }

  public int size() {
    return page.size;
  }

  /** Adds the first {@code count} slots, or as many as there are. */
  void add(ColumnVector vector, int count) throws Unfit {
    if (vector instanceof WritableColumnVector writable) {
      addWritable(writable, count);
    } else if (vector instanceof OrcColumnVector orc) {
      OrcVectors.add(this, page, orc, count);
    } else if (vector instanceof ConstantColumnVector constant) {
      addConstant(constant, count);
    } else {
      throw new Unfit();
    }
  }

  void addChildren(ColumnVector parent, int children, int count) throws Unfit {
    page.number(children);
    for (int i = 0; i < children; i++) {
      add(parent.getChild(i), count);
    }
  }

  private void addConstant(ConstantColumnVector vector, int count) throws Unfit {
    if (vector.isNullAt(0)) {
      page.start(Kind.MISSING, count, null);
    } else if (vector.dataType() instanceof StructType struct) {
      page.start(Kind.FIELDS, count, null);
      addChildren(vector, struct.size(), count);
    } else {
      page.start(Kind.REPEATED, count, null);
      Getters.add(page, vector, 1, null);
    }
  }

  private void addWritable(WritableColumnVector vector, int wanted) throws Unfit {
    if (vector.isAllNull()) {
      page.start(Kind.MISSING, wanted, null);
      return;
    }
    VectorArrays arrays = VectorArrays.of(vector);
    int count = Math.min(wanted, arrays.capacity());
    Region nulls = vector.hasNull() ? arrays.nulls() : null;
    DataType type = vector.dataType();
    if (type instanceof StructType struct) {
      page.start(Kind.FIELDS, count, nulls);
      addChildren(vector, struct.size(), count);
    } else if (type.typeName().equals("variant")) {
      page.start(Kind.FIELDS, count, nulls);
      addChildren(vector, SparkInternals.storageTypes(type).length, count);
    } else if (type instanceof ArrayType || type instanceof MapType) {
      page.start(Kind.LISTS, count, nulls);
      page.spans(arrays.starts(), arrays.lengths(), count, Integer.BYTES);
      addChildren(vector, type instanceof MapType ? 2 : 1, reach(vector, count));
    } else {
      addLeaf(vector, arrays, count, nulls);
    }
  }

  private void addLeaf(WritableColumnVector vector, VectorArrays arrays, int count, Region nulls)
      throws Unfit {
    int number = leaves++;
    if (vector.hasDictionary()) {
      sendDictionary(number, arrays.dictionary(), vector.dataType());
      VectorArrays ids = VectorArrays.of(vector.getDictionaryIds());
      int known = Math.min(count, ids.capacity());
      page.start(Kind.DICTIONARY, known, nulls);
      page.number(number);
      page.array(ids.values(), known, Integer.BYTES);
    } else if (Getters.isBytes(vector.dataType())) {
      VectorArrays data = VectorArrays.of(vector.arrayData());
      page.start(Kind.BYTES, count, nulls);
      page.spans(arrays.starts(), arrays.lengths(), count, Integer.BYTES);
      page.array(data.values(), Math.min(reach(vector, count), data.capacity()), 1);
    } else {
      page.start(Kind.NUMBERS, count, nulls);
      page.number(arrays.width());
      page.array(arrays.values(), count, arrays.width());
    }
  }

  /** How many bytes or elements the slots need. */
  private static int reach(WritableColumnVector vector, int count) {
    int reach = 0;
    for (int i = 0; i < count; i++) {
      int end = vector.getArrayOffset(i) + vector.getArrayLength(i);
      if (end > reach && !vector.isNullAt(i)) {
        reach = end;
      }
    }
    return reach;
  }

  private void sendDictionary(int number, Dictionary lazy, DataType type) throws Unfit {
    if (!(lazy instanceof ParquetDictionary)) {
      throw new Unfit();
    }
    // Spark wraps the same dictionary anew for each page of the file.
    var shared = (org.apache.parquet.column.Dictionary) Reflect.field(lazy, "dictionary");
    while (dictionaries.size() <= number) {
      dictionaries.add(null);
    }
    if (dictionaries.get(number) != shared) {
      setDictionary.accept(entries(lazy, shared.getMaxId() + 1, type), number);
      dictionaries.set(number, shared);
    }
  }

  /** Spark decodes each entry, as it would for a row. */
  private static byte[] entries(Dictionary dictionary, int count, DataType type) throws Unfit {
    try (OnHeapColumnVector all = new OnHeapColumnVector(count, type)) {
      all.setDictionary(dictionary);
      WritableColumnVector ids = all.reserveDictionaryIds(count);
      for (int id = 0; id < count; id++) {
        ids.putInt(id, id);
      }
      VectorPage entries = new VectorPage();
      Getters.add(entries, all, count, null);
      return Arrays.copyOf(entries.bytes, entries.size);
    }
  }
}
