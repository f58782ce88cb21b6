// A faulty VM, in copying or reshaping a loop, loses the iteration at a seam, lets a counter near the end of the int
// range wrap differently, runs a hoisted check for a loop that is never entered, or mixes up the values at its exits.
import java.util.Arrays;

public class LoopShapes {
    static final int MAX = Integer.MAX_VALUE, MIN = Integer.MIN_VALUE, LENGTH = 100;

    static final class Box {
        int value = 3;
        Box next;
    }

    interface Loop {
        long run(int[] a, Box box, int from, int to, int k);
    }

    static long specialCase(int[] a, Box box, int from, int to, int k) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            sum = i == k ? sum * 7 : sum + i;
        }
        return sum;
    }

    static long firstAndLast(int[] a, Box box, int from, int to, int k) {
        for (int i = 0; i < to; i++) {
            a[i] = i == 0 ? -1 : i == to - 1 ? -2 : i + k;
        }
        return 0;
    }

    static long twoHalves(int[] a, Box box, int from, int to, int k) {
        long sum = 0;
        for (int i = to; i > from; i -= 3) {
            sum = i + 5 <= k ? sum * 3 + 1 : sum - i;
        }
        return sum;
    }

    static long stepsOverItsCase(int[] a, Box box, int from, int to, int k) {
        long sum = 0;
        for (int i = from, steps = 0; i <= to; i += 2) {
            sum = 3 * i != k ? sum + i : ~sum;
            if (++steps > 300) {
                return -sum;
            }
        }
        return sum;
    }

    static long firstTimeFlag(int[] a, Box box, int from, int to, int k) {
        boolean first = true;
        for (int i = from; i < to; i++) {
            a[i] = first ? k : a[i - 1] * 3;
            first = false;
        }
        return first ? 1 : 0;
    }

    static long invariantBranches(int[] a, Box box, int from, int to, int k) {
        for (int i = from; i < to; i++) {
            if ((k & 1) == 0) {
                a[i] += box.value;
            }
            if ((k & 2) == 0) {
                a[i] ^= 1000 / k;
            }
        }
        return 0;
    }

    static long chain(int[] a, Box box, int from, int to, int k) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            a[i] = i;
            sum += box.next.value + a[k];
        }
        return sum;
    }

    static long severalExits(int[] a, Box box, int from, int to, int k) {
        int i = from, seen = -1;
        search:
        for (int round = 0; round < 3; round++) {
            for (i = from; i < to; i++) {
                seen = a[i] + round;
                if (seen == k) {
                    continue search;
                } else if (seen == k + 400) {
                    break search;
                }
                a[i]++;
            }
        }
        return seen * 1000L + i;
    }

    static long testAtBottom(int[] a, Box box, int from, int to, int k) {
        int i = from;
        do {
            a[i] += i % 4 == 1 ? k : i & 3;
        } while (++i < to);
        return i;
    }

    static long endsMeet(int[] a, Box box, int from, int to, int k) {
        int i = from, j = to - 1;
        for (; i < j; i++, j--) {
            int swapped = a[i];
            a[i] = a[j];
            a[j] = swapped;
        }
        return i * 1000L + j;
    }

    static long onlyCounts(int[] a, Box box, int from, int to, int k) {
        long sum = 1;
        int i = from, down = k;
        for (; i < to; i++) {
            sum += 0x1234_5678_9abcL;
            down -= k;
        }
        return sum + down + i;
    }

    static long remainders(int[] a, Box box, int from, int to, int k) {
        long sum = 0;
        for (int i = 1, j = -7; i < Math.min(to, 200); i++, j++) {
            sum = sum * 3 + i % 4 + j % 2 + (j & 5);
        }
        return sum;
    }

    static long shortAndFixed(int[] a, Box box, int from, int to, int k) {
        int sum = 0;
        for (int i = 0; i < 3; i++) {
            for (int j = 7; j > 0 && sum != k; j -= 3) {
                sum += a[from + i * j];
            }
        }
        return sum;
    }

    static long catchesInside(int[] a, Box box, int from, int to, int k) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            int costly = i * k * k;
            try {
                sum += a[i - 1] + box.value;
            } catch (RuntimeException e) {
                sum ^= costly;
            }
        }
        return sum;
    }

    static long longCounter(int[] a, Box box, int from, int to, int k) {
        long sum = 0, base = k % 3 == 0 ? 0 : k % 3 == 1 ? Long.MAX_VALUE - MAX : Long.MIN_VALUE - MIN;
        for (long i = base + from; i < base + to; i++) {
            sum = sum * 3 + i;
        }
        for (long i = to - 1; i >= from; i -= 2) {
            sum += a[(int) i]++;
        }
        return sum;
    }

    static long runningTotal(int[] a, Box box, int from, int to, int k) {
        int sum = k;
        try {
            for (int i = from; i < to; i++) {
                sum = sum + 5000 / (i - 3 * k) - a[i];
            }
        } catch (ArithmeticException e) {
            return ~sum;
        }
        return sum;
    }

    static long unknownStep(int[] a, Box box, int from, int to, int k) {
        for (int i = from; i < to && ++a[i] % 512 != 0; i += k % 3) {
            box.next.value ^= i;
        }
        return box.next.value;
    }

    public static void main(String[] args) {
        Loop[] loops = {LoopShapes::specialCase, LoopShapes::firstAndLast, LoopShapes::twoHalves,
            LoopShapes::stepsOverItsCase, LoopShapes::firstTimeFlag, LoopShapes::invariantBranches, LoopShapes::chain,
            LoopShapes::severalExits, LoopShapes::testAtBottom, LoopShapes::endsMeet, LoopShapes::onlyCounts,
            LoopShapes::remainders, LoopShapes::shortAndFixed, LoopShapes::catchesInside, LoopShapes::longCounter,
            LoopShapes::runningTotal, LoopShapes::unknownStep};
        int[][] ranges = {{0, 0}, {9, 2}, {4, 5}, {1, 9}, {1, 10}, {3, 64}, {1, LENGTH}, {-1, 50}, {50, LENGTH + 1},
            {MAX - 40, MAX}, {MAX - 41, MAX - 1}, {MIN + 3, MIN + 40}, {MAX, MIN + 1}};
        Box box = new Box();
        box.next = new Box();
        for (Loop loop : loops) {
            long digest = 0;
            // Each range meets code that has lost the bets of those before it.
            for (int[] range : ranges) {
                int[] warm = fresh();
                for (int round = 0; round < 600; round++) {
                    loop.run(warm, box, 1, LENGTH - 1, 33 + round % 48);
                }
                for (int k : new int[] {range[0], range[0] + 1, range[1] - 1, range[1], 3 * range[0] + 6, 45, 0}) {
                    digest = digest * 31 + attempt(loop, box, range, k);
                }
            }
            System.out.println(digest + " " + attempt(loop, null, ranges[0], 0) + " " + attempt(loop, null, ranges[5], 4));
        }
    }

    static int[] fresh() {
        int[] a = new int[LENGTH];
        Arrays.setAll(a, i -> i * 5);
        return a;
    }

    static long attempt(Loop loop, Box box, int[] range, int k) {
        int[] a = fresh();
        try {
            return loop.run(a, box, range[0], range[1], k) + Arrays.hashCode(a);
        } catch (RuntimeException e) {
            return e.getClass().getName().hashCode() + Arrays.hashCode(a);
        }
    }
}
