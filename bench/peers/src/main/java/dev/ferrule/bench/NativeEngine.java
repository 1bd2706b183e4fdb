package dev.ferrule.bench;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;

/** Times {@code engine.c} over one partition of a native scan, with Ferrule and without. */
public final class NativeEngine {
  private NativeEngine() {}

  /** Returns the seconds of each round, from the open to the release: direct, then handed off. */
  public static List<Double> time(
      JavaSparkContext spark,
      String engine,
      PartitionReaderFactory factory,
      InputPartition partition,
      int rounds) {
    return spark
        .parallelize(List.of(0), 1)
        .flatMap(one -> inTask(engine, factory, partition, rounds).iterator())
        .collect();
  }

  private static List<Double> inTask(
      String engine, PartitionReaderFactory factory, InputPartition partition, int rounds)
      throws Exception {
    System.load(engine);
    Method handOff =
        Class.forName("dev.ferrule.spark.SupportsArrowStreamRead")
            .getMethod("openArrowStream", InputPartition.class, long.class);
    byte[] state = bytes(factory, "state");
    byte[] part = bytes(partition, "bytes");
    handOff.invoke(factory, partition, address());
    findLibrary();

    List<Double> seconds = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      double[] times = new double[2];
      long[] sums = new long[2];
      for (int way : round % 2 == 0 ? new int[] {0, 1} : new int[] {1, 0}) {
        long start = System.nanoTime();
        AutoCloseable handed = () -> {};
        if (way == 0) {
          openDirectly(state, part);
        } else {
          handed = (AutoCloseable) handOff.invoke(factory, partition, address());
        }
        sums[way] = sum();
        handed.close();
        times[way] = (System.nanoTime() - start) / 1e9;
      }
      if (sums[0] != sums[1]) {
        throw new IllegalStateException("The sums differ");
      }
      seconds.addAll(List.of(times[0], times[1]));
    }
    return seconds;
  }

  private static byte[] bytes(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return (byte[]) field.get(owner);
  }

  private static native long address();

  private static native void findLibrary();

  private static native void openDirectly(byte[] state, byte[] partition);

  private static native long sum();
}
