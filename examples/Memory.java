// Objects that need never be allocated, and loads and stores that need never run.
//
//     cortado explain --method 'Memory.*' examples/Memory.java
//     cortado bench --disable escape examples/Memory.java
import java.util.Arrays;

public class Memory {
    record Point(int x, int y) {
        Point plus(int dx, int dy) { return new Point(x + dx, y + dy); }
    }

    static final class Totals implements Cloneable {
        int count, sum, least, most, first, last;
        Totals previous;

        Totals() {}

        Totals(Totals other) {
            count = other.count; sum = other.sum; least = other.least; most = other.most;
            first = other.first; last = other.last;
        }

        Totals snapshot() throws CloneNotSupportedException {
            Totals copy = (Totals) clone();
            copy.previous = this;
            return copy;
        }
    }

    static Object kept;

    static int walk(int[] steps) {
        Point at = new Point(0, 0);
        for (int step : steps) at = at.plus(step, at.x());
        return at.y();
    }

    static int keepRarely(int[] values, int n) {
        Point point = new Point(n, n >> 3);
        if (n % 100 == 0) kept = point;
        return values[point.y() & 63] + point.x();
    }

    static long boxedSum(int[] values) {
        Long sum = 0L;
        for (int value : values) sum += value;
        kept = sum;
        return sum;
    }

    static int[] append(int[] values, int value) {
        int[] longer = new int[values.length + 1];
        System.arraycopy(values, 0, longer, 0, values.length);
        longer[values.length] = value;
        return longer;
    }

    static Totals copy(Totals totals) {
        return new Totals(totals);
    }

    static void addUp(Totals totals, int[] values) {
        for (int value : values) totals.sum += value;
    }

    static void reset(Totals totals, int n) {
        totals.count = 0;
        totals.first = n;
        totals.count = 1;
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        int[] values = new int[64];
        Arrays.setAll(values, i -> i * i);
        Totals totals = new Totals();
        Totals[] history = new Totals[8];
        long checksum = 0;
        for (int n = 0; n < 200_000; n++) {
            reset(totals, n);
            addUp(totals, values);
            checksum += walk(values) + keepRarely(values, n) + boxedSum(values) + append(values, n)[n % 65];
            history[n % 8] = n % 2 == 0 ? copy(totals) : totals.snapshot();
            checksum += history[0].sum;
        }
        System.out.println(checksum);
    }
}
