package dev.ferrule.spark.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;

/** Text as the bridge takes it. JNI's own strings are not UTF-8 outside the BMP. */
public final class Utf8 {
  private Utf8() {}

  public static String decode(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  public static byte[] encode(String text) {
    return text.getBytes(UTF_8);
  }

  public static byte[][] encode(String[] texts) {
    return Arrays.stream(texts).map(Utf8::encode).toArray(byte[][]::new);
  }

  /** Keys and values in turn. A null value is how Spark spells an option that is not set. */
  public static byte[][] encode(Map<String, String> options) {
    return options.entrySet().stream()
        .filter(option -> option.getValue() != null)
        .flatMap(option -> Stream.of(encode(option.getKey()), encode(option.getValue())))
        .toArray(byte[][]::new);
  }
}
