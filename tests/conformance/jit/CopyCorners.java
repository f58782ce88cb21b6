// A faulty VM copies the wrong bytes at some length, leaves a new array's tail unzeroed, skips a store check, or throws a
// different exception once clone, copyOf, copyOfRange and arraycopy are compiled in line.
import java.util.Arrays;

public class CopyCorners {
    interface Case {
        Object run(int a, int b);
    }

    static class Wide {
        int a, b, c, d, e;
        long f;
        byte g;
        Object h;
        double left;

        Wide(int n) {
            a = n; b = n * 3; c = n * 5; d = n * 7; e = -n; f = (long) n << 35; g = (byte) n; h = "h" + (n & 3); left = n;
        }

        Wide(Wide other, int c) {
            a = other.a; b = other.b; this.c = c; d = other.d; e = other.e; f = other.f; g = other.g; h = other.h;
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(new Object[] {a, b, c, d, e, f, g, h, left});
        }
    }

    static final class Wider extends Wide {
        byte more = -1;

        Wider(int n) {
            super(n);
        }
    }

    static final Wide[] WIDES = new Wide[150];
    static final byte[][] BYTES = new byte[150][];
    static final char[][] CHARS = new char[150][];
    static final long[][] LONGS = new long[150][];
    static final Object[][] OBJECTS = new Object[150][];

    static byte[] grown(byte[] source, int length, int count) {
        byte[] copy = new byte[length];
        System.arraycopy(source, 1, copy, 0, count);
        return copy;
    }

    static Object shifted(char[] array, int from, int to) {
        System.arraycopy(array, from, array, to, array.length - Math.max(from, to));
        return array;
    }

    static Object untyped(Object source, Object target, int count) {
        System.arraycopy(source, 0, target, 0, count);
        return target;
    }

    static Object local(int a, int b) {
        int[] pair = {a, b};
        int[] longer = Arrays.copyOf(pair, 4), twin = longer.clone();
        System.arraycopy(longer, 0, longer, 1, 3);
        pair[0] = 7;
        return longer[1] * 3 + longer[2] + longer[3] + twin[0] + Arrays.copyOfRange(twin, 1, 3)[0];
    }

    static String describe(Case body, int a, int b) {
        try {
            Object result = body.run(a, b);
            return result.getClass().getSimpleName() + Arrays.deepHashCode(new Object[] {result});
        } catch (RuntimeException e) {
            return e instanceof NullPointerException ? "null" : e.toString();
        }
    }

    /** Runs it with 1 <= b <= a until it is compiled, then with any arguments, and again once it has been recompiled. */
    static void check(String name, Case body) {
        long sum = 0;
        for (int round = 0; round < 2; round++) {
            for (int n = 0; n < 12_000; n++) {
                int a = 2 + n % 147;
                sum = sum * 31 + Arrays.deepHashCode(new Object[] {body.run(a, 1 + n % (a - 1))});
            }
            for (int a : new int[] {0, 1, 5, 33, 149}) {
                for (int b : new int[] {-1_000_000, -1, 0, 1, 4, 5, 6, 34, 300}) {
                    sum = sum * 31 + describe(body, a, b).hashCode();
                }
            }
        }
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) {
        for (int length = 0; length < 149; length++) {
            WIDES[length] = length % 2 == 0 ? new Wide(length) : new Wider(length);
            BYTES[length] = new byte[length];
            CHARS[length] = new char[length];
            LONGS[length] = new long[length];
            OBJECTS[length] = length % 2 == 0 ? new Object[length] : new Integer[length];
            for (int i = 0; i < length; i++) {
                BYTES[length][i] = (byte) (i * 7 + length);
                CHARS[length][i] = (char) (i * 1001 + length);
                LONGS[length][i] = -i * 0x1234567891L;
                OBJECTS[length][i] = i * length;
            }
        }
        check("clone bytes", (a, b) -> BYTES[a].clone());
        check("clone longs", (a, b) -> LONGS[a].clone());
        check("clone objects", (a, b) -> OBJECTS[a].clone());
        check("copyOf bytes", (a, b) -> Arrays.copyOf(BYTES[a], b));
        check("copyOf longer", (a, b) -> Arrays.copyOf(CHARS[a], a + b));
        check("copyOf objects", (a, b) -> Arrays.copyOf(OBJECTS[a], b + 3));
        check("copyOf retyped", (a, b) -> Arrays.copyOf(OBJECTS[a], b, Number[].class));
        check("copyOfRange", (a, b) -> Arrays.copyOfRange(LONGS[a], b, a + 2));
        check("copyOfRange bytes", (a, b) -> Arrays.copyOfRange(BYTES[a], 1, b));
        check("grown", (a, b) -> grown(BYTES[a], a + 5, b));
        check("shifted up", (a, b) -> shifted(CHARS[a].clone(), 0, b));
        check("shifted down", (a, b) -> shifted(CHARS[a].clone(), b, 1));
        check("untyped", (a, b) -> untyped(OBJECTS[a], b == 0 ? BYTES[a] : b > a ? new String[a] : new Object[a], 1));
        check("blank", (a, b) -> b % 2 == 0 ? new byte[b] : new long[b]);
        check("copy constructor", (a, b) -> new Wide(WIDES[a], b));
        check("local copy constructor", (a, b) -> new Wide(new Wider(a), b).f + new Wide(WIDES[a], b).e);
        check("local", CopyCorners::local);
    }
}
