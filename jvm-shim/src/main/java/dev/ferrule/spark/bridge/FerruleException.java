package dev.ferrule.spark.bridge;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.SparkThrowable;

/**
 * An error from Rust, with its Spark error condition.
 *
 * <p>It extends {@link IllegalArgumentException} because PySpark keeps the condition only of the
 * classes that it knows. The methods without {@code @Override} are those of Spark 4.
 */
public final class FerruleException extends IllegalArgumentException implements SparkThrowable {
  private static final long serialVersionUID = 1L;

  private final String condition;
  private final String sqlState;
  private final LinkedHashMap<String, String> parameters = new LinkedHashMap<>();

  /** Called from Rust with the message, condition, SQLSTATE, and each parameter's key and value. */
  private FerruleException(byte[][] fields, Throwable cause) {
    super(Utf8.decode(fields[0]), cause);
    condition = Utf8.decode(fields[1]);
    sqlState = Utf8.decode(fields[2]);
    for (int i = 3; i < fields.length; i += 2) {
      parameters.put(Utf8.decode(fields[i]), Utf8.decode(fields[i + 1]));
    }
  }

  public String getCondition() {
    return condition;
  }

  @Override
  public String getErrorClass() {
    return condition;
  }

  @Override
  public String getSqlState() {
    return sqlState;
  }

  @Override
  public Map<String, String> getMessageParameters() {
    return Collections.unmodifiableMap(parameters);
  }

  /** Spark's own method fails for a condition that is not in Spark's list. */
  public String getDefaultMessageTemplate() {
    return getMessage();
  }
}
