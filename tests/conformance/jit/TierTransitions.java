// A faulty VM loses an argument, a lock, a frame or an exception where compiled code meets the interpreter, a native
// method or another thread, or lets compiled code use a class whose initialiser has failed or is running elsewhere.
import java.util.function.IntUnaryOperator;

public class TierTransitions {
    static double many(byte a, float b, long c, double d, Object e, char f, float g, short h, double i, boolean j,
            long k, float l, double m, int n, double o, float p, String q, double r, float s, int[] t) {
        return a + b * 2 + c * 3 + d * 5 + e.hashCode() + f * 7 + g * 11 + h * 13 + i * 17 + (j ? 19 : 0) + k * 23
                + l * 29 + m * 31 + n * 37 + o * 41 + p * 43 + q.length() + r * 47 + s * 53 + t[0];
    }
    static double callMany(int i) {
        return many((byte) i, i / 3f, i * 5_000_000_000L, i / 7.0, "e", (char) -i, 1.5f, (short) (i * 9), -i, i % 2 == 0,
                -i, 2.5f, 3.5, i, 4.5, 5.5f, "q" + i % 10, 6.5, 7.5f, new int[] {i});
    }

    static int table;
    static class Tables {
        static final int[] SQUARES = new int[1000];
        static int filled;
        static void fill(int i) { SQUARES[i % 1000] += i; filled++; }
        static { for (int i = 0; i < 300_000; i++) fill(i); }
    }
    static class Doomed {
        static int count;
        static int bump() { return ++count; }
        static int viaOther() { return touchDoomed(); }
        static {
            for (int i = 0; i < 100_000; i++) table += bump() + viaOther();
            if (count > 0) throw new IllegalStateException("doomed at " + count);
        }
    }
    static int touchDoomed() { return Doomed.bump(); }

    static volatile boolean rivalStarted;
    static int rivalSaw;
    static int readSlow() { return Slow.value; }
    static class Slow {
        static int value;
        static final Thread RIVAL = new Thread(new Rival());
        static {
            for (int i = 0; i < 100_000; i++) value = readSlow() + 1;
            RIVAL.start();
            while (!rivalStarted) Thread.yield();
            for (int i = 0; i < 100_000; i++) value = readSlow() + 1;
        }
    }
    static class Rival implements Runnable {
        @Override
        public void run() {
            rivalStarted = true;
            rivalSaw = readSlow();
        }
    }

    static final Object LOCK = new Object();
    static long shared;
    static synchronized void add(int n) { shared += n; }
    static synchronized long sumLocked(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) sum += i == n - 1 && Thread.holdsLock(TierTransitions.class) ? 1 : i;
        return sum;
    }
    static void work() {
        for (int i = 0; i < 200_000; i++) {
            synchronized (LOCK) {
                add(i & 3);
                if (i % 50_000 == 49_999) Thread.yield();
            }
        }
    }

    synchronized int overflow(int depth) { return overflow(depth + 1) + 1; }

    static int bottomless(int depth) { return depth == 0 ? 0 : bottomless(depth - 1) + 1; }
    static int recover(int depth) {
        try {
            return bottomless(depth);
        } catch (StackOverflowError e) {
            return bottomless(3000);
        }
    }

    static class Unmirrored {
        static int calls;
        static synchronized void first() { calls++; }
        static void sometimes(int i) { if (i == 40_000) first(); }
    }

    static int thrower(int i) {
        if (i % 1000 == 999) throw new IllegalArgumentException();
        return i;
    }
    synchronized int lockedThrower(int i) { return thrower(i) + 1; }
    static int middle(TierTransitions it, int i) { return it.lockedThrower(i) + 1; }

    static long[] kept;
    static long[] huge(int length) { return kept = new long[length]; }

    public static void main(String[] args) throws Exception {
        double sum = 0;
        for (int i = 0; i < 30_000; i++) sum += callMany(i);
        System.out.println("arguments " + sum);

        System.out.println("initialised " + Tables.filled + " " + Tables.SQUARES[999]);
        for (int i = 0; i < 2; i++) {
            try {
                touchDoomed();
            } catch (LinkageError e) {
                System.out.println(e.getClass().getName() + " " + table);
            }
        }

        Slow.RIVAL.join();
        System.out.println("rival saw " + rivalSaw);

        Thread[] workers = new Thread[3];
        for (int i = 0; i < workers.length; i++) (workers[i] = new Thread(TierTransitions::work)).start();
        System.out.println("locked loop " + sumLocked(500_000) + " " + Thread.holdsLock(TierTransitions.class));
        for (Thread worker : workers) worker.join();
        System.out.println("shared " + shared);

        TierTransitions it = new TierTransitions();
        for (int i = 0; i < 3; i++) {
            try {
                it.overflow(0);
            } catch (StackOverflowError e) {
                System.out.println("overflow in " + e.getStackTrace()[5].getMethodName() + " " + Thread.holdsLock(it));
            }
        }

        int recovered = 0;
        for (int i = 0; i <= 20_000; i++) recovered += recover(i / 20_000 * -10 + 9);
        System.out.println("recovered " + recovered);
        for (int i = 0; i < 50_000; i++) Unmirrored.sometimes(i);
        System.out.println("locked once " + Unmirrored.calls);

        String trace = "";
        int caught = 0;
        for (int i = 0; i < 50_000; i++) {
            try {
                middle(it, i);
            } catch (IllegalArgumentException e) {
                caught += Thread.holdsLock(it) ? 1000 : 1;
                trace = java.util.Arrays.toString(e.getStackTrace());
            }
        }
        System.out.println("caught " + caught + " " + trace);

        IntUnaryOperator[] operators = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> -x, x -> x >> 1, x -> ~x, x -> x - 9,
                x -> x | 2, x -> x & 0xffff, Integer::reverse, Integer::bitCount, Math::abs};
        int value = 0;
        for (int i = 0; i < 200_000; i++) value += operators[i % operators.length].applyAsInt(value + i);
        System.out.println("dispatched " + value);

        int failures = 0;
        for (int i = 0; i < 20_000; i++) {
            try {
                value += huge(i % 5000 == 4999 ? 1 << 28 : 1).length;
            } catch (OutOfMemoryError e) {
                failures++;
            }
        }
        System.out.println("out of memory " + failures);
    }
}
