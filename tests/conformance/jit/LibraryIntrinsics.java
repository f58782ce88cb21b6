// Library methods that the compiler replaces with its own code, on ordinary arguments and on those that it leaves alone.
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.*;
import java.util.function.LongUnaryOperator;

public class LibraryIntrinsics {
    static final Object[] THINGS = {"text", 7, new int[0], new Object(), null};
    static final double[] DOUBLES = {0.0, -0.0, 0.5, -1.5, 2.5, Double.NaN, 1e300, Double.NEGATIVE_INFINITY};
    static final VarHandle PLAIN;
    static final Class<?>[] TYPES = {int.class, int[].class, Object.class, Comparable.class, Number.class, void.class};
    static Object garbage;
    int plain;

    static {
        try {
            PLAIN = MethodHandles.lookup().findVarHandle(LibraryIntrinsics.class, "plain", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long bits(double... values) {
        long sum = 0;
        for (double value : values) {
            sum = sum * 31 + Double.doubleToLongBits(value);
        }
        return sum;
    }

    static long floats(long n) {
        double x = DOUBLES[(int) n & 7], y = DOUBLES[(int) n >> 3 & 7];
        return bits(Math.abs(x), Math.floor(x), Math.ceil(x), Math.rint(x), Math.sqrt(x), Math.min(x, y), Math.max(x, y),
                Math.pow(x, 2), Math.min((float) x, (float) y), Math.abs((float) y));
    }

    // The last bit of each result is the VM's to choose.
    static long functions(long n) {
        double x = DOUBLES[(int) n & 7], y = DOUBLES[(int) n >> 3 & 7];
        return bits((float) Math.sin(x), (float) Math.cos(x), (float) Math.tan(x), (float) Math.exp(x), (float) Math.log(x),
                (float) Math.log10(x), (float) Math.pow(x, y), Math.pow(1, y), Math.pow(-1, y), Math.pow(10, n & 15));
    }

    static long integers(long n) {
        int i = (int) (n >> (n & 63));
        return Integer.bitCount(i) + 3L * Long.bitCount(n) + 5L * Integer.numberOfLeadingZeros(i)
                + 7L * Long.numberOfTrailingZeros(n << i) + Integer.reverseBytes(i) + Long.reverseBytes(n)
                + Integer.rotateRight(i, i) + Long.rotateLeft(n, i) + Long.rotateRight(n, i) + Math.multiplyHigh(n, n * 3)
                + Integer.compare(i, 0) + 11L * Long.compare(n, i) + (Integer.compareUnsigned(i, 9) < 0 ? 1 : 0);
    }

    static long classes(long n) {
        Object thing = THINGS[(int) (n >>> 40) % THINGS.length];
        long answers = (Number.class.isInstance(thing) ? 1 : 0) + (int[].class.isArray() ? 2 : 0)
                + (Object.class.isAssignableFrom(Runnable.class) ? 4 : 0) + (System.identityHashCode(thing) == 0 ? 8 : 0);
        if ((n & 0xFF00) == 0) {
            answers += String.class.cast(thing) == null ? 16 : 32;
        }
        return thing == null ? answers : answers + (thing.getClass() == String.class ? 64 : thing.getClass().getName().length());
    }

    static long reflection(long n) {
        Class<?> type = TYPES[(int) (n >>> 50) % TYPES.length];
        Object[] model = (n & 1) == 0 ? new String[0] : new int[0][];
        Object like = Array.newInstance(model.getClass().getComponentType(), (n & 0xFFE) == 0 ? -1 : 3);
        return (type.isInstance(THINGS[(int) (n >>> 40) % THINGS.length]) ? 1 : 0) + (type.isArray() ? 2 : 0)
                + like.getClass().getName().length() * 4L + ((Number[]) Array.newInstance(Number.class, (int) n & 7)).length;
    }

    // Ends only if the compiled loop sees the collector clear the reference.
    static void outlive(WeakReference<Object> weak) {
        while (weak.get() != null || !weak.refersTo(null)) {
            garbage = new int[100];
        }
    }

    static void run(String name, LongUnaryOperator body) {
        long sum = 0, random = 1;
        for (int i = 0; i < 20_000; i++) {
            random = random * 6364136223846793005L + 1442695040888963407L;
            try {
                sum = sum * 31 + body.applyAsLong(random ^ random >>> 33);
            } catch (RuntimeException e) {
                sum = sum * 31 + e.getMessage().hashCode();
            }
        }
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) {
        run("floats", LibraryIntrinsics::floats);
        run("functions", LibraryIntrinsics::functions);
        run("integers", LibraryIntrinsics::integers);
        run("classes", LibraryIntrinsics::classes);
        run("reflection", LibraryIntrinsics::reflection);
        run("index", n -> Objects.checkIndex((int) n % 3 + 1000, (n & 0xFFF0) == 0 ? -1 : (n & 0xFF0) == 0 ? 1000 : 2000));
        run("wide text", n -> new StringBuilder("\u20acx").append((char) n).reverse().toString().charAt((int) (n >>> 63) * 2));

        AtomicInteger counter = new AtomicInteger();
        AtomicLongArray longs = new AtomicLongArray(4);
        AtomicReference<String> name = new AtomicReference<>("");
        run("atomics", n -> {
            name.compareAndSet((n & 1) == 0 ? name.get() : "", Long.toString(n));
            return counter.getAndAdd((int) n) + counter.compareAndExchange(5, 6) + longs.getAndSet((int) n & 3, n)
                    + name.get().length() + (counter.compareAndSet(counter.get() & ~1, 5) ? 1 : 0);
        });
        LibraryIntrinsics holder = new LibraryIntrinsics();
        run("handle", n -> {
            long before = holder.plain;
            PLAIN.setVolatile(holder, (int) n);
            holder.plain += 3;
            return before + (int) PLAIN.getAndAdd(holder, 2) + holder.plain;
        });
        ByteBuffer buffer = ByteBuffer.allocate(16);
        run("buffer", n -> {
            buffer.order((n & 8) == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN).putLong((int) n & 7, n);
            return buffer.array()[7] + buffer.getShort(5) + buffer.getChar(6) + buffer.getInt(3);
        });
        ConcurrentHashMap<Long, Long> map = new ConcurrentHashMap<>();
        run("map", n -> map.merge(n & 1023, 1L, Long::sum));
        for (int i = 0; i < 8; i++) {
            outlive(new WeakReference<>(new Object()));
        }
    }
}
