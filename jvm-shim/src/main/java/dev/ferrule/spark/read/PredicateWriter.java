package dev.ferrule.spark.read;

import dev.ferrule.spark.bridge.Utf8;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.GeneralScalarExpression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Writes Spark's predicates for Rust, whatever they mean: each node before its operands, as a tag
 * and big-endian fields. Bytes and text follow their length.
 *
 * <pre>
 * F name count    a function of that many operands
 * C count names   a column
 * L type value    a literal, whose value is n (null), i long, f double, b bytes, or ?
 * ?               anything else
 * </pre>
 */
final class PredicateWriter {
  private final ByteArrayOutputStream wire = new ByteArrayOutputStream();
  private final DataOutputStream out = new DataOutputStream(wire);

  /** Not the call stack, which a deep predicate would overflow. */
  private final Deque<Expression> pending = new ArrayDeque<>();

  private PredicateWriter() {}

  static byte[] write(Predicate[] predicates) {
    PredicateWriter writer = new PredicateWriter();
    writer.pending.addAll(Arrays.asList(predicates));
    try {
      while (!writer.pending.isEmpty()) {
        writer.node(writer.pending.pop());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.wire.toByteArray();
  }

  private void node(Expression node) throws IOException {
    // First, because Spark's true and false are also functions.
    if (node instanceof Literal<?> literal) {
      out.write('L');
      bytes(Utf8.encode(literal.dataType().catalogString()));
      value(literal.value());
    } else if (node instanceof GeneralScalarExpression function) {
      Expression[] operands = function.children();
      out.write('F');
      bytes(Utf8.encode(function.name()));
      out.writeInt(operands.length);
      for (int i = operands.length - 1; i >= 0; i--) {
        pending.push(operands[i]);
      }
    } else if (node instanceof NamedReference column) {
      out.write('C');
      out.writeInt(column.fieldNames().length);
      for (String name : column.fieldNames()) {
        bytes(Utf8.encode(name));
      }
    } else {
      out.write('?');
    }
  }

  private void value(Object value) throws IOException {
    if (value == null) {
      out.write('n');
    } else if (value instanceof Boolean flag) {
      value(flag ? 1 : 0);
    } else if (value instanceof Float || value instanceof Double) {
      out.write('f');
      out.writeDouble(((Number) value).doubleValue());
    } else if (value instanceof Byte
        || value instanceof Short
        || value instanceof Integer
        || value instanceof Long) {
      out.write('i');
      out.writeLong(((Number) value).longValue());
    } else if (value instanceof Decimal decimal) {
      value(Utf8.encode(decimal.toJavaBigDecimal().toPlainString()));
    } else if (value instanceof UTF8String text) {
      value(text.getBytes());
    } else if (value instanceof byte[] bytes) {
      out.write('b');
      bytes(bytes);
    } else {
      out.write('?');
    }
  }

  private void bytes(byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }
}
