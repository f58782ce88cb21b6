// A faulty VM that keeps a field in a register round a loop, or forwards a store to a load, misses an alias, forgets to
// truncate, writes back a field that does not exist, or hides a store from a handler or from the collector.
public class FieldsInRegisters {
    static final class Cell implements Cloneable {
        int count;
        byte small;
        Object last;
        Cell next;

        Cell linkedCopy(Cell next) throws CloneNotSupportedException {
            Cell copy = (Cell) clone();
            copy.next = next;
            return copy;
        }
    }

    static long total;

    static void count(Cell cell, int[] values, Object[] objects) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] > 3) cell.count += values[i];
            cell.small += 77;
            cell.last = objects[i];
            total ^= i;
        }
    }

    static void countTwo(Cell a, Cell b, int n) {
        for (int i = 0; i < n; i++) {
            a.count += i;
            b.count ^= a.count >> 1;
        }
    }

    static void maybe(Cell cell, int[] sums, int k, int n) {
        for (int i = 0; i < n; i++) {
            if (cell != null) cell.count = i;
            sums[k] += i;
        }
    }

    static int walk(Cell cell, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            cell.count += i;
            cell = cell.next;
            sum += cell.count;
        }
        return sum;
    }

    static int rareCall(Cell cell, int n) {
        for (int i = 0; i < n; i++) {
            if (++cell.count % 101 == 0) Thread.currentThread().getName().chars().forEach(c -> cell.count += c);
        }
        return cell.count;
    }

    public static void main(String[] args) throws Exception {
        Cell a = new Cell(), b = new Cell();
        a.next = b;
        b.next = a;
        int[] values = {1, 5, 9, 2, 8, 3, 7, 4, 6, 0, 11, 12, 1, 2, 3, 4, 5, 6, 7, 8}, sums = new int[4];
        long sum = 0;
        for (int n = 0; n < 40_000; n++) {
            boolean odd = n > 30_000 && n % 100 == 0;
            Object[] objects = new Object[odd ? 7 : values.length];
            objects[objects.length - 1] = "item " + (n & 7);
            try {
                count(a, values, objects);
            } catch (ArrayIndexOutOfBoundsException e) {
                sum += a.small;
            }
            countTwo(a, n % 3 == 0 ? a : b, n & 31);
            maybe(n % 5 == 0 ? null : b, sums, odd ? 1 << 28 : n & 3, odd ? 0 : n & 63);
            b.next = n % 4 == 0 ? b : a.linkedCopy(b);
            sum = sum * 31 + walk(a, n & 15) + rareCall(b, n & 3) + a.small + a.last.hashCode();
        }
        System.out.println(sum + " " + a.count + " " + b.count + " " + total + " " + java.util.Arrays.toString(sums));
    }
}
