// Runaway recursion through each kind of frame ends in StackOverflowError, with locks released and finally blocks run.
// options: -Xss256k
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

public class DeepStacks {
    static final Object LOCK = new Object();
    static int entered, left;
    static MethodHandle handle;

    static long plain(long n, double x) { return plain(n + 1, x * 2) + 1; }
    static synchronized void locked() { synchronized (LOCK) { locked(); } }
    static void counted() { entered++; try { counted(); } finally { left++; } }
    static void reflective() throws Exception { DeepStacks.class.getDeclaredMethod("reflective").invoke(null); }
    static void viaHandle() throws Throwable { handle.invokeExact(); }
    static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }

    static class Endless { final Endless next = new Endless(); }

    interface Step { void run() throws Throwable; }

    static void overflow(String name, Step step) {
        for (int round = 0; round < 2; round++) {
            try {
                step.run();
            } catch (Throwable t) {
                while (t instanceof InvocationTargetException) t = t.getCause();
                if (round == 1) System.out.println(name + " " + t.getClass().getName());
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        handle = MethodHandles.lookup().findStatic(DeepStacks.class, "viaHandle", MethodType.methodType(void.class));
        overflow("plain", () -> plain(0, 1));
        overflow("locked", DeepStacks::locked);
        System.out.println(Thread.holdsLock(LOCK) + " " + Thread.holdsLock(DeepStacks.class));
        overflow("counted", DeepStacks::counted);
        System.out.println(entered == left);
        overflow("reflective", DeepStacks::reflective);
        overflow("handle", DeepStacks::viaHandle);
        overflow("constructor", Endless::new);
        List<Object> self = new ArrayList<>();
        self.add(Map.of(1, self));
        overflow("library", self::hashCode);
        Supplier<?>[] lambda = new Supplier<?>[1];
        lambda[0] = () -> "" + lambda[0].get();
        overflow("lambda", lambda[0]::get);
        System.out.println(depth(1000));
        Thread big = new Thread(null, () -> System.out.println(depth(100_000)), "big", 256 << 20);
        big.start();
        big.join();
    }
}
