// Each method runs hot on one kind of input, then meets another, then runs hot on both.
import java.util.function.IntUnaryOperator;

public class LostBets {
    interface Animal { int legs(); }
    static class Dog implements Animal { public int legs() { return 4; } }
    static class Puppy extends Dog {}
    static class Bird implements Animal { public int legs() { return 2; } }
    static class Ant implements Animal { public int legs() { return 6; } }
    static class Snake implements Animal { public int legs() { throw new IllegalStateException("none"); } }
    static class Late { static int value = 17; }

    static final Animal[] ZOO = {new Dog(), new Puppy(), new Bird(), new Ant(), new Snake(), null};
    static final Object[] THINGS = {"text", 7, null, new int[0]};
    static final Object[][] SHELVES = {new Object[1], new String[1], new Comparable<?>[1], new Object[0]};
    static int unlocked;

    static boolean isOrdinary(int n) {
        return n >= 0 && n < 1000 && n != 3;
    }

    static synchronized int locked(int n) {
        try {
            return 100 / (n - 2);
        } finally {
            unlocked++;
        }
    }

    static int sparse(int key) {
        switch (key) {
            case Integer.MIN_VALUE: return 1;
            case -3: case -2: case -1: return 2;
            case 0: return 3;
            case 1000: return 4;
            case 2000: case 2001: return 5;
            case 2003: return 6;
            case 2004: return 7;
            case 2006: return 8;
            case Integer.MAX_VALUE: return 9;
            default: return 10;
        }
    }

    static int dense(int key) {
        return switch (key) { case 0 -> 5; case 1 -> 8; case 2, 3 -> 1; case 5 -> 9; case 6 -> 2; case 7 -> 4; default -> 0; };
    }

    static int nested(int n) {
        int result = 0;
        try {
            synchronized (ZOO) {
                try {
                    result = ZOO[n % 7].legs();
                } catch (IllegalStateException e) {
                    result = -1;
                    if (n > 7) {
                        throw new UnsupportedOperationException();
                    }
                } finally {
                    result += 100;
                }
            }
        } catch (NullPointerException | UnsupportedOperationException e) {
            result += 1000;
        }
        return result + (Thread.holdsLock(ZOO) ? 5000 : 0);
    }

    static void bet(String name, IntUnaryOperator body) {
        long sum = 0;
        for (int i = 0; i < 40_000; i++) {
            int input = i < 20_000 || i % 16 != 0 ? 0 : i / 16 % 12;
            try {
                sum = sum * 31 + body.applyAsInt(input);
            } catch (RuntimeException e) {
                sum = sum * 31 + e.getClass().getName().hashCode() + e.getStackTrace()[0].getLineNumber();
            }
        }
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) {
        int[] keys = {0, -3, -4, 1000, 2001, 2002, 2004, 2006, 2007, Integer.MIN_VALUE, Integer.MAX_VALUE, 1};
        bet("branch", n -> isOrdinary(n - n / 11 * 20) ? 1 : Late.value);
        bet("receiver", n -> ZOO[n % 6].legs());
        bet("cast", n -> ((CharSequence) THINGS[n % 4]).length());
        bet("instanceof", n -> THINGS[n % 4] instanceof Comparable ? 1 : 2);
        bet("store", n -> (SHELVES[n % 4][0] = THINGS[n / 4]) == null ? 1 : 2);
        bet("size", n -> new long[3 - n].length + new int[2][5 - n].length);
        bet("lock", n -> locked(n) + unlocked);
        bet("sparse", n -> sparse(keys[n]));
        bet("dense", n -> dense(n * 5 % 12 - 2));
        bet("handlers", LostBets::nested);
    }
}
