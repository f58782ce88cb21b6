// Arithmetic with a constant operand is rewritten as shifts, masks and reciprocals. Every edge of the range must survive.
public class ConstantOperands {
    static long hash;

    static void mix(long value) {
        hash = (hash ^ value) * 0x100000001B3L + (hash >>> 29);
    }

    static void ints(int x) {
        mix(x / 2); mix(x / 3); mix(x / 7); mix(x / 10); mix(x / 641); mix(x / 1024); mix(x / 1_000_000_007);
        mix(x / -1); mix(x / -2); mix(x / -5); mix(x / Integer.MAX_VALUE); mix(x / Integer.MIN_VALUE);
        mix(x % 2); mix(x % 3); mix(x % 8); mix(x % 100); mix(x % -1); mix(x % -16); mix(x % -9);
        mix(x % Integer.MAX_VALUE); mix(x % Integer.MIN_VALUE); mix((x >>> 1) % 10); mix((x >>> 1) / 64);
        mix(x * 3); mix(x * 31); mix(x * 64); mix(x * -1); mix(x * Integer.MAX_VALUE); mix(x * Integer.MIN_VALUE);
        mix(x % 4 == 0 ? 1 : 2); mix(x << 33); mix(x >> 20 >> 20); mix(x >>> 5 >>> 7); mix(x << 7 | x >>> 25);
        mix(x - Integer.MIN_VALUE); mix(x + 1 > x ? 1 : 0); mix(Math.abs(x) >= 0 ? 1 : 0); mix(x & 0xFFFFFFFFL);
        mix((byte) (x & 0xFF)); mix((char) (x >> 16)); mix((short) (x >>> 16)); mix((long) x < 1L << 31 ? 1 : 0);
        mix(Math.min(x & 15, 20)); mix(Math.max(x % 7, -3)); mix(x >= 0 ? x / 8 + x % 16 : x / 4); mix((int) (float) x);
    }

    static void longs(long x) {
        mix(x / 2); mix(x / 3); mix(x / 7); mix(x / 10); mix(x / (1L << 40)); mix(x / 1_000_000_007L);
        mix(x / -1); mix(x / -6); mix(x / Long.MAX_VALUE); mix(x / Long.MIN_VALUE); mix((x >>> 1) / 1000);
        mix(x % 2); mix(x % 1_000_000_007L); mix(x % -32); mix(x % Long.MAX_VALUE); mix(x % Long.MIN_VALUE);
        mix(x * 9); mix(x * 127); mix(x * Long.MAX_VALUE); mix(x << 63); mix(x >>> 64); mix(x << 13 ^ x >>> 51);
        mix((long) (int) x); mix(Math.abs(x) < 0 ? 1 : 0); mix((x >>> 1) << 1 < 0 ? 1 : 0);
    }

    static void floats(double x, double y) {
        float f = (float) x;
        mix(Double.doubleToLongBits(x / 8)); mix(Double.doubleToLongBits(x / 3)); mix(Double.doubleToLongBits(x + 0.0));
        mix(Double.doubleToLongBits(x / 0x1p1023)); mix(Float.floatToIntBits(f / -0.5f)); mix(Double.doubleToLongBits(x * 0));
        mix(Float.floatToIntBits((float) Math.sqrt(f))); mix(Float.floatToIntBits(f % 3));
        mix(x < y ? 1 : 2); mix(!(x <= y) ? 1 : 2); mix(x >= y ? 1 : 2); mix(!(x > y) ? 1 : 2); mix(x != y ? 1 : 2);
        mix(x < y ? 1 : x >= y ? 2 : 3); mix(x == x ? 1 : 2);
    }

    public static void main(String[] args) {
        double[] doubles = {0.0, -0.0, 1, -7.5, Double.NaN, Double.MIN_VALUE, Double.MAX_VALUE, Double.NEGATIVE_INFINITY};
        long random = 1;
        for (int i = 0; i < 40_000; i++) {
            random = random * 6364136223846793005L + 1442695040888963407L;
            long nearPower = (1L << (i >> 3)) + (i & 3) - 2;
            long x = i % 3 == 0 ? random >> (i & 63) : (i & 4) == 0 ? nearPower : -nearPower;
            ints((int) x);
            longs(x);
            floats(doubles[i & 7], doubles[i >> 3 & 7]);
            if (i % 10_000 == 9_999) {
                System.out.println(hash);
            }
        }
    }
}
