// A faulty vectoriser drops or repeats the iterations left over, reorders accesses to overlapping ranges, computes in
// lanes that are too narrow, regroups floating-point sums, or stores past the element at which an exception is due.
import java.util.Arrays;

public class VectorLoops {
    static final int LENGTH = 150;

    /** Two arrays of each type, which may be one and the same. */
    static final class Data {
        byte[] b = new byte[LENGTH], b2;
        char[] c = new char[LENGTH];
        short[] s = new short[LENGTH];
        boolean[] z = new boolean[LENGTH];
        int[] i = new int[LENGTH], i2;
        long[] l = new long[LENGTH], l2;
        float[] f = new float[LENGTH];
        double[] d = new double[LENGTH], d2;

        Data(boolean shared) {
            long bits = 1;
            for (int at = 0; at < LENGTH; at++) {
                bits = bits * 6364136223846793005L + 1442695040888963407L;
                l[at] = bits;
                i[at] = at % 50 == 7 ? Integer.MIN_VALUE : (int) (bits >> 29);
                b[at] = (byte) (bits >> 40);
                c[at] = (char) (bits >> 35);
                s[at] = (short) (bits >> 45);
                f[at] = at % 31 == 3 ? Float.NaN : i[at] * 3.5f;
                d[at] = at % 37 == 5 ? -0.0 : i[at] / 7.0;
            }
            b2 = shared ? b : b.clone();
            i2 = shared ? i : i.clone();
            l2 = shared ? l : l.clone();
            d2 = shared ? d : d.clone();
        }

        int digest() {
            return Arrays.deepHashCode(new Object[] {b, b2, c, s, z, i, i2, l, l2, f, d, d2});
        }
    }

    interface Loop {
        long run(Data x, int from, int to, int k);
    }

    static final Loop[] LOOPS = {
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.i[i] = i * 3 + k; return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.i2[i + k] = x.i[i] + 1; return 0; },
        (x, from, to, k) -> { for (int i = from + 1; i < to; i++) x.i2[i] = x.i[i - 1] * 5; return 0; },
        (x, from, to, k) -> { for (int i = to - 1; i >= from; i--) x.i2[i + k] = x.i[i] - i; return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) { x.i[i] = k; x.i2[i + k] = i; } return 0; },
        (x, from, to, k) -> { for (int i = from, j = k; i < to; i++, j++) x.l2[j] ^= x.l[i] >> k; return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.d2[i] += x.d[k + 20] * x.d[i]; return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.d2[i] = Math.sqrt(Math.abs(x.d[i])) / -x.d[i]; return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.b2[i + k] = (byte) ((x.b[i] << 3) - i); return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.b[i] = (byte) (x.b[i] >>> 2); return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.s[i] = (short) (x.c[i] * k + (x.s[i] << 17)); return 0; },
        (x, from, to, k) -> { for (int i = to - 1; i >= from; i--) x.c[i] = (char) ((x.b[i] & 255) + i); return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.z[i] = true; return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.i[i] = (int) x.f[i] + (byte) x.i[i]; return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.f[i] = x.f[i] < k ? x.i[i] : 0.5f; return 0; },
        (x, from, to, k) -> { for (int i = from; i < to; i++) x.l[i] = Math.abs(x.l[i]) * x.i[i] + i; return 0; },
        (x, from, to, k) -> { int r = k; for (int i = from; i < to; i++) r += x.i[i] ^ k; return r; },
        (x, from, to, k) -> { int r = k; for (int i = from; i < to; i++) r *= x.i[i] | 1; return r; },
        (x, from, to, k) -> { int r = k; for (int i = from; i < to; i++) r = r - x.c[i] + x.s[i]; return r; },
        (x, from, to, k) -> { int r = k; for (int i = from; i < to; i++) r = x.i[i] - r; return r; },
        (x, from, to, k) -> { int r = k; for (int i = from; i < to; i++) r = 31 * r + (x.b[i] & 255); return r; },
        (x, from, to, k) -> { int r = k; for (int i = to - 1; i >= from; i--) r = 31 * r + x.i[i]; return r; },
        (x, from, to, k) -> { long r = k; for (int i = from; i < to; i++) r = r * 1_000_003 + x.i[i]; return r; },
        (x, from, to, k) -> { long r = k; for (int i = from; i < to; i++) r += x.b[i]; return r; },
        (x, from, to, k) -> { long r = k; for (int i = from; i < to; i++) r = Math.min(r, x.l[i]); return r; },
        (x, from, to, k) -> { int r = k; for (int i = from; i < to; i++) if (x.i[i] > r) r = x.i[i]; return r; },
        (x, from, to, k) -> { int r = k; for (int i = from; i < to; i++) if (x.b[i] < 0) r++; return r; },
        (x, from, to, k) -> { int r = k; for (int i = from; i < to; i++) if (!(x.f[i] >= 0)) r += i; return r; },
        (x, from, to, k) -> { int r = k; for (int i = from; i < to; i++) x.i[i] = r += x.i[i]; return r; },
        (x, from, to, k) -> { int r = 0, q = -1; for (int i = from; i < to; i++) { r ^= x.i[i]; q += r; } return q; },
        (x, from, to, k) -> { int r = 0; for (int i = from; i < to; i++) r = x.i[i] += k; return r; },
        (x, from, to, k) -> { long r = k; for (int i = from; i < to; i++) if (x.s[i] > k) r += i; return r; },
        (x, from, to, k) -> { long r = k; for (int i = from; i < to; i++) r += x.i[i] & 0xffffffffL; return r; },
        (x, from, to, k) -> { int i = from; while (i < to && x.b[i] != (byte) (x.b[110] + k - 16)) i++; return i; },
        (x, from, to, k) -> { int i = from; while (i < to && x.b[i] != x.b[120] + 256 * (k - 16)) i++; return i; },
        (x, from, to, k) -> { int i = to - 1; while (i >= from && x.c[i] != x.c[k + 5]) i--; return i; },
        (x, from, to, k) -> { int i = from; while (i < to && !(x.d[i] > 3.0e8 - k * 1e5)) i++; return i; },
        (x, from, to, k) -> { int i = from; while (i < to && x.l[i] != x.l[120]) x.i[i++] = k; return i; },
        (x, from, to, k) -> { double r = k; for (int i = from; i < to; i++) r += x.d[i]; return Double.hashCode(r); },
    };

    public static void main(String[] args) {
        int[][] ranges = {{0, 0}, {5, 3}, {0, 1}, {3, 7}, {20, 35}, {20, 36}, {20, 37}, {19, 83}, {17, 128}, {0, LENGTH}};
        int[][] wild = {{-1, 100}, {30, LENGTH + 1}, {0, Integer.MAX_VALUE}, {Integer.MIN_VALUE, 100}};
        for (Loop loop : LOOPS) {
            long digest = 0;
            for (int[][] cases : new int[][][] {ranges, wild, ranges}) {
                Data warm = new Data(false);
                for (int round = 0; round < 1500; round++) {
                    loop.run(warm, 0, 128, 16);
                }
                for (int[] range : cases) {
                    for (int k : new int[] {0, 1, 3, 4, 15, -1, -16}) {
                        digest = digest * 31 + attempt(loop, new Data(true), range, k);
                        digest = digest * 31 + attempt(loop, new Data(false), range, k);
                    }
                }
            }
            System.out.println(digest);
        }
    }

    static long attempt(Loop loop, Data data, int[] range, int k) {
        try {
            return loop.run(data, range[0], range[1], k) + data.digest();
        } catch (ArrayIndexOutOfBoundsException e) {
            return e.getMessage().hashCode() + data.digest();
        }
    }
}
