// Recursion through class loaders and initialisers is a StackOverflowError, and linking that ran out of stack works later.
// options: -Xss256k
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;

public class OverflowWhileLinking {
    interface Step { void run() throws Throwable; }

    /** Class `Cn` extends the next, or has an initialiser that needs the next, without end. */
    static class Endless extends ClassLoader {
        final boolean byInheritance;

        Endless(boolean byInheritance) { this.byInheritance = byInheritance; }

        @Override protected Class<?> findClass(String name) {
            String next = "C".concat(Integer.toString(Integer.parseInt(name.substring(1)) + 1));
            byte[] bytes = byInheritance ? Generated.classFile(name, next, 0, null) : Generated.classFile(name, "java/lang/Object", 1, next);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** The library makes this inside an initialiser of its own. */
    public static class Factory implements ForkJoinPool.ForkJoinWorkerThreadFactory {
        public Factory() { overflow("in the library's initialiser", () -> plain(0)); }
        public ForkJoinWorkerThread newThread(ForkJoinPool pool) { return null; }
    }

    static class Keeper { private static int secret = 42; }

    static class Prier {
        static int pry() { return Keeper.secret; }
        static void load() {}
    }

    static class Late {}

    static int plain(int n) { return plain(n + 1) + 1; }

    /** Takes the step with ever more stack, from none, until it works. */
    static void atTheEnd(Step step) throws Throwable {
        try {
            atTheEnd(step);
        } catch (StackOverflowError e) {
            step.run();
        }
    }

    static MethodHandle handle;
    static Method method;
    static Runnable proxy;

    static void mixed(int n) throws Throwable {
        switch (n % 5) {
            case 0 -> method.invoke(null, n + 1);
            case 1 -> { handle.invokeExact(n + 1); }
            case 2 -> Mixer.class.getDeclaredConstructor(int.class).newInstance(n + 1);
            case 3 -> { synchronized (OverflowWhileLinking.class) { mixed(n + 1); } }
            default -> proxy.run();
        }
    }

    static class Mixer { Mixer(int n) throws Throwable { mixed(n); } }

    static void overflow(String name, Step step) {
        try {
            step.run();
        } catch (Throwable t) {
            while (t.getCause() != null) t = t.getCause();
            System.out.println(name.concat(": ").concat(t.getClass().getName()));
        }
    }

    public static void main(String[] args) throws Throwable {
        System.setProperty("java.util.concurrent.ForkJoinPool.common.threadFactory", Factory.class.getName());
        ForkJoinPool.commonPool();

        new Endless(false).loadClass("C0");
        overflow("superclasses", () -> Class.forName("C0", false, new Endless(true)));
        overflow("initialisers", () -> Class.forName("C0", true, new Endless(false)));

        atTheEnd(() -> new Late());
        System.out.println(new Late().getClass());

        // A loader of the program's needs stack to find the nest's host.
        Class<?> prier = new ClassLoader(OverflowWhileLinking.class.getClassLoader().getParent()) {
            @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (!name.contains("$") && failures++ == 0) plain(0);
                try (var in = ClassLoader.getSystemResourceAsStream(name.concat(".class"))) {
                    byte[] bytes = in.readAllBytes();
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (java.io.IOException e) {
                    throw new ClassNotFoundException(name);
                }
            }
            int failures;
        }.loadClass("OverflowWhileLinking$Prier");
        Method pry = prier.getDeclaredMethod("pry");
        pry.setAccessible(true);
        overflow("nest host", () -> pry.invoke(null));
        System.out.println(pry.invoke(null));

        method = OverflowWhileLinking.class.getDeclaredMethod("mixed", int.class);
        handle = MethodHandles.lookup().unreflect(method);
        proxy = (Runnable) Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (self, called, given) -> { mixed(0); return null; });
        new UndeclaredThrowableException(new InvocationTargetException(null));
        for (int round = 0; round < 2; round++) overflow("mixed", () -> mixed(0));
        System.out.println(Thread.holdsLock(OverflowWhileLinking.class));
    }
}
