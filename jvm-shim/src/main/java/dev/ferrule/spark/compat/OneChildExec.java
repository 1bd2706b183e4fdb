package dev.ferrule.spark.compat;

import java.util.List;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;
import scala.collection.immutable.Seq;

/**
 * What Scala would generate for an operator with one child.
 *
 * <p>Spark's {@code Seq} is the immutable one in Scala 2.13, and its parent in 2.12. An override
 * that returns the immutable one links on both, through the bridge method that Java adds.
 */
@SuppressWarnings("serial")
public abstract class OneChildExec extends SparkPlan {
  final SparkPlan child;

  OneChildExec(SparkPlan child) {
    this.child = child;
  }

  abstract SparkPlan withChild(SparkPlan other);

  /** Those of the public constructor, with which Spark copies a node. */
  abstract List<Object> arguments();

  @Override
  public final Seq<SparkPlan> children() {
    return toSeq(List.of(child));
  }

  @Override
  public final SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return withChild(Reflect.toList(children).get(0));
  }

  /** The same method, as Scala 2.13 declares it. */
  public final TreeNode<SparkPlan> withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return withChild(Reflect.toList(children).get(0));
  }

  @Override
  public final int productArity() {
    return arguments().size();
  }

  @Override
  public final Object productElement(int index) {
    return arguments().get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  /** Spark reuses an exchange only if the plans beneath are equal. */
  @Override
  public final boolean equals(Object other) {
    return canEqual(other) && arguments().equals(((OneChildExec) other).arguments());
  }

  @Override
  public final int hashCode() {
    return arguments().hashCode();
  }

  @SuppressWarnings("unchecked")
  static <T> Seq<T> toSeq(List<T> items) {
    var list = (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (int i = items.size() - 1; i >= 0; i--) {
      list = new $colon$colon<>(items.get(i), list);
    }
    return list;
  }
}
