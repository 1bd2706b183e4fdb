package dev.ferrule.spark;

/** {@code format("ferrule")}, which takes the source's name from an option. It leads the pool. */
public final class FerruleProvider extends NativeProvider {
  public FerruleProvider() {
    super(-1);
  }

  @Override
  public String shortName() {
    ShortNames.refresh();
    return "ferrule";
  }
}
