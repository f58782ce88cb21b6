package cortado.bench;

import java.lang.reflect.Field;
import java.util.Map;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.Blackhole;

/** One benchmark with its states. A subclass is generated for each. */
public abstract class Trial {
    protected final Blackhole blackhole = new Blackhole();

    /** Never set. Reading it between calls keeps a compiler from carrying any load over from one to the next. */
    protected volatile boolean stopped;

    Map<String, String> parameters;

    protected abstract void setUpTrial() throws Throwable;

    protected abstract void setUpIteration() throws Throwable;

    /** Calls the benchmark, and returns the nanoseconds that the calls took. */
    protected abstract long run(int calls) throws Throwable;

    protected abstract void tearDownIteration() throws Throwable;

    protected abstract void tearDownTrial() throws Throwable;

    /** Fills in the fields of a new state that are marked with {@link Param}, given as class and name. */
    protected final void inject(Object state, String className, String name) throws ReflectiveOperationException {
        Field field = Class.forName(className).getDeclaredField(name);
        field.setAccessible(true);
        field.set(state, parse(field.getType(), parameters.get(name)));
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static Object parse(Class<?> type, String text) {
        if (type == String.class) return text;
        if (type.isEnum()) return Enum.valueOf((Class) type, text);
        if (type == boolean.class || type == Boolean.class) return Boolean.valueOf(text);
        if (type == byte.class || type == Byte.class) return Byte.valueOf(text);
        if (type == char.class || type == Character.class) return text.charAt(0);
        if (type == short.class || type == Short.class) return Short.valueOf(text);
        if (type == int.class || type == Integer.class) return Integer.valueOf(text);
        if (type == long.class || type == Long.class) return Long.valueOf(text);
        if (type == float.class || type == Float.class) return Float.valueOf(text);
        if (type == double.class || type == Double.class) return Double.valueOf(text);
        throw new IllegalArgumentException("a @Param must be a primitive, a String or an enum, not ".concat(type.getName()));
    }
}
