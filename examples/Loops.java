// One small loop for each loop optimisation. Try: cortado explain --method 'Loops.*' examples/Loops.java
public class Loops {
    static final class Settings {
        int scale = 3;

        int scale() {
            return scale;
        }
    }

    static int scaledSum(int[] values, Settings settings) {
        int sum = 0;
        for (int value : values) {
            sum += value * (settings.scale() + 1);
        }
        return sum;
    }

    static int cubeIfRound(int x) {
        int cube = x * x * x;
        return x % 10 == 0 ? cube : x;
    }

    static int scaleOrSquare(Settings settings, int x) {
        return x % 3 == 0 ? settings.scale * settings.scale : settings.scale + x;
    }

    static long checksum(long count) {
        long sum = 0;
        for (long i = 0; i < count; i++) {
            sum += i ^ (i >> 3);
        }
        return sum;
    }

    static int triple(int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            sum += 3;
        }
        return sum;
    }

    static void addOrFlip(int[] values, int x, boolean add) {
        for (int i = 0; i < values.length; i++) {
            if (add) {
                values[i] += x;
            } else {
                values[i] ^= x;
            }
        }
    }

    static int mix(int[] values, int from, int to) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            hash = (hash >>> 3) ^ values[i];
        }
        return hash;
    }

    static void differences(int[] values, int[] out) {
        for (int i = 0; i < values.length; i++) {
            out[i] = i == 0 ? values[0] : values[i] - values[i - 1];
        }
    }

    static void fillExcept(int[] values, int k) {
        for (int i = 0; i < values.length; i++) {
            values[i] = i == k ? -1 : 2 * i;
        }
    }

    static int digitSum(int x) {
        int sum = 0;
        for (int i = 0; i < 4; i++) {
            sum += (x >> 4 * i) & 15;
        }
        return sum;
    }

    public static void main(String[] args) {
        int[] values = new int[200];
        int[] out = new int[200];
        Settings settings = new Settings();
        long total = 0;
        for (int round = 0; round < 20_000; round++) {
            fillExcept(values, round % 200);
            addOrFlip(values, round, round % 3 == 0);
            differences(values, out);
            total += scaledSum(out, settings) + mix(values, round % 5, 190);
            total += cubeIfRound(round) + triple(round % 50) + digitSum(round);
            total += scaleOrSquare(settings, round) + checksum(100 + round % 7);
        }
        System.out.println(total);
    }
}
