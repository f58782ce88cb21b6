// Compiled code answers questions about classes, callers and references by itself, and must notice a cleared reference.
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.Map;

public final class LibraryQuestions {
    static final Class<?>[] CLASSES = {int.class, void.class, Map.Entry.class, Map.Entry[].class, long[].class, Other.class};
    static Object garbage;

    private static final class Other {
        static Class<?> caller() {
            return MethodHandles.lookup().lookupClass();
        }

        private static int secret() {
            return 1;
        }
    }

    static int describe(Class<?> type) {
        return type.getModifiers() * 8 + (type.isArray() ? 4 : 0) + (type.isInterface() ? 2 : 0) + (type.isPrimitive() ? 1 : 0);
    }

    static int waitForGet(WeakReference<Object> reference, int limit) {
        int rounds = 0;
        while (reference.get() != null && rounds++ < limit) {
            garbage = new byte[256];
        }
        return rounds;
    }

    static int waitForRefersTo(WeakReference<Object> reference, int limit) {
        int rounds = 0;
        while (!reference.refersTo(null) && rounds++ < limit) {
            garbage = new byte[256];
        }
        return rounds;
    }

    public static void main(String[] args) throws Exception {
        Method secret = Other.class.getDeclaredMethod("secret");
        WeakReference<Object> kept = new WeakReference<>(CLASSES);
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum = sum * 31 + describe(CLASSES[i % CLASSES.length]) + describe(int[].class) + (int) secret.invoke(null);
            sum += Other.caller().getName().length() + waitForGet(kept, i & 3) + waitForRefersTo(kept, i & 3);
        }
        System.out.println(sum);
        int limit = 20_000_000;
        System.out.println(waitForGet(new WeakReference<>(new Object()), limit) < limit);
        System.out.println(waitForRefersTo(new WeakReference<>(new Object()), limit) < limit);
    }
}
