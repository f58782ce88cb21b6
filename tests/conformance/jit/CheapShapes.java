import java.util.Arrays;

/** Arrays of arrays made in line, failed checks whose exceptions are never made, and masked counters in unrolled loops. */
public class CheapShapes {
    static final Object[] THINGS = {null, "text", 7, new int[2], new String[1], Thread.State.NEW, new Object()};
    static Object kept;

    static int grids(int a, int b, int c) {
        try {
            long[][][] cube = new long[a][b][c];
            String[][][] ragged = new String[b][a][];
            int[][] local = new int[2][2];
            local[a & 1][1] = c;
            kept = cube;
            if (a > 1 && b > 0 && c > 0) {
                cube[1][b - 1][c - 1] = a;
            }
            return Arrays.deepHashCode(cube) + 31 * Arrays.deepHashCode(ragged) + local[1][1];
        } catch (NegativeArraySizeException e) {
            return e.getMessage().hashCode();
        }
    }

    static int tesseract(int n) {
        return (new byte[1][n][2][1])[0].length;
    }

    static int ignored(Object thing, int n) {
        int reached = 0;
        try {
            reached += 100 / (n % 5);
            reached += new byte[n % 11 - 1].length;
            reached += THINGS[n % 9] == null ? 1 : 2;
            if (thing instanceof Object[] array) {
                array[0] = n;
            }
            reached += thing.getClass().getName().length();
            reached += ((String) thing).length();
        } catch (IndexOutOfBoundsException | ArrayStoreException e) {
            reached += 1000;
        } catch (NullPointerException e) {
            reached += 2000;
        } catch (ArithmeticException e) {
            reached += e.getMessage().length();
        } catch (RuntimeException e) {
            reached += 3000;
        }
        return reached;
    }

    static int passesThrough(int[] counts, int n) {
        try {
            try {
                return counts[n % 3];
            } catch (IllegalStateException | StringIndexOutOfBoundsException e) {
                return -1;
            } finally {
                counts[0]++;
            }
        } catch (Exception e) {
            return -2;
        }
    }

    static int inspected(int n) {
        try {
            return 100 / (n % 5);
        } catch (ArithmeticException e) {
            return e.getStackTrace()[0].getLineNumber();
        }
    }

    static long masked(int[] table, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum = sum * 3 + table[i & 63] + table[(i + 13) & 31];
        }
        for (int i = 5; i > -count; i -= 3) {
            sum = sum * 3 + table[i & 0x35] + (i & 0x7ffffffe);
        }
        for (int i = Integer.MAX_VALUE - 301; i < Integer.MAX_VALUE - 301 + count; i++) {
            sum = sum * 3 + table[(6 * i + 1000) & 63] + i % 16;
        }
        return sum;
    }

    static int depth(Class<?> type) {
        return type == null ? 0 : 1 + depth(type.getSuperclass());
    }

    public static void main(String[] args) {
        int[] table = new int[64], counts = new int[2];
        Arrays.setAll(table, i -> i * i);
        Class<?>[] types = {int.class, Runnable.class, int[].class, Object.class, Thread.State.class, Error.class};
        long[] sums = new long[5];
        for (int n = 0; n < 12_000; n++) {
            int late = n / 9000;
            sums[0] = sums[0] * 31 + grids(n % 4, n % 3, n % 5 - late) + tesseract(n % 3);
            sums[1] = sums[1] * 31 + ignored(THINGS[n % THINGS.length], n);
            sums[2] = sums[2] * 31 + passesThrough(counts, n) + inspected(n);
            sums[3] = sums[3] * 31 + masked(table, n % 150);
            sums[4] = sums[4] * 31 + depth(types[n % types.length]);
        }
        System.out.println(Arrays.toString(sums));
    }
}
