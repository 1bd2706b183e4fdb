package dev.ferrule.spark;

import static dev.ferrule.spark.lookup.NativeSession.GENERAL;

import dev.ferrule.spark.lookup.ShortNames;

/** {@code format("ferrule")}, which takes the source's name from an option. It leads the pool. */
public final class FerruleProvider extends NativeProvider {
  public FerruleProvider() {
    super(GENERAL);
  }

  @Override
  public String shortName() {
    ShortNames.refresh();
    return ShortNames.GENERAL_FORMAT;
  }
}
