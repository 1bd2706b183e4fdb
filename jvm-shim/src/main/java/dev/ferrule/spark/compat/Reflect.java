package dev.ferrule.spark.compat;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import scala.collection.Iterator;

/** Calls what is not in Spark 3.5, or has another signature there. */
final class Reflect {
  private static final ClassValue<Map<String, Method>> METHODS =
      new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private static final ClassValue<Map<String, Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Map<String, Field> computeValue(Class<?> type) {
          Map<String, Field> fields = new HashMap<>();
          for (Class<?> owner = type; owner != Object.class; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
              field.setAccessible(true);
              fields.putIfAbsent(field.getName(), field);
            }
          }
          return fields;
        }
      };

  private Reflect() {}

  /** Reads a field, also a private one. */
  static Object field(Object target, String name) {
    Field field = FIELDS.get(target.getClass()).get(name);
    if (field == null) {
      throw new NoSuchFieldError(target.getClass().getName() + "." + name);
    }
    try {
      return field.get(target);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Calls a method that has no arguments and returns a {@code Seq}. */
  @SuppressWarnings("unchecked")
  static <T> List<T> list(Object target, String name) {
    return toList((scala.collection.Iterable<T>) call(target, name));
  }

  /** Calls the one method with this name and number of arguments, also a private one. */
  static Object call(Object target, String name, Object... arguments) {
    Class<?> type = target.getClass();
    Method method =
        METHODS.get(type).computeIfAbsent(name, key -> find(type, key, arguments.length));
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw SparkInternals.rethrow(e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Method find(Class<?> type, String name, int arguments) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        // Scala puts the class's name before that of a private member which its companion uses.
        boolean named = method.getName().equals(name) || method.getName().endsWith("$$" + name);
        if (named && method.getParameterCount() == arguments) {
          method.setAccessible(true);
          return method;
        }
      }
    }
    throw new NoSuchMethodError(type.getName() + "." + name);
  }

  /** Returns a Scala object, from the class loader of {@code neighbour}. */
  static Object singleton(Object neighbour, String name) {
    try {
      ClassLoader loader = neighbour.getClass().getClassLoader();
      return Class.forName(name + "$", true, loader).getField("MODULE$").get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Copies a collection of Scala 2.12 or 2.13. */
  static <T> List<T> toList(scala.collection.Iterable<T> items) {
    List<T> list = new ArrayList<>();
    for (Iterator<T> each = items.iterator(); each.hasNext(); ) {
      list.add(each.next());
    }
    return list;
  }
}
