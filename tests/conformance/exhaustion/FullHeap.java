// With the heap full, deoptimising and loading classes throw OutOfMemoryError. No lock stays held, and all works later.
// options: -Xmx12m
public class FullHeap {
    static final Object LOCK = new Object(), INNER = new Object();
    static Object[] hoard;
    static long[] escaped;

    static class Late { static String name() { return "late"; } }

    /** Leaves no room for even a small object. */
    static void fill() {
        for (int size = 1 << 16; size > 0; size >>= 4) {
            try {
                while (true) {
                    Object[] link = new Object[size];
                    link[0] = hoard;
                    hoard = link;
                }
            } catch (OutOfMemoryError full) {
            }
        }
    }

    /** Optimized code allocates nothing, so each frame needs room when the branch that was never taken invalidates it. */
    static long nest(int depth, boolean leak) {
        synchronized (LOCK) {
            synchronized (INNER) {
                long[] local = {depth, 1, 2, 3, 4, 5, 6, 7};
                long below = depth == 0 ? bottom(leak) : nest(depth - 1, leak);
                if (leak) {
                    hoard = new Object[] {hoard, local, new byte[1 << 16]};
                    escaped = local;
                }
                return below + local[0] + local[7];
            }
        }
    }

    static long bottom(boolean leak) {
        if (leak) fill();
        return 0;
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += nest(3, false);
        System.out.println(sum);
        boolean failed = false;
        try {
            nest(60, true);
        } catch (OutOfMemoryError e) {
            failed = true;
        }
        hoard = null;
        System.out.println(failed);
        System.out.println(Thread.holdsLock(LOCK) || Thread.holdsLock(INNER));

        Class.forName("java.lang.Object");
        for (String name : new String[] {"FullHeap$Late", "java.sql.Types"}) {
            fill();
            // Enough for the call to get going.
            hoard = (Object[]) hoard[0];
            try {
                Class.forName(name);
            } catch (OutOfMemoryError e) {
                // Whether the class fits depends on the VM.
            }
            hoard = null;
            System.out.println(Class.forName(name));
        }
        System.out.println(Late.name());
        System.out.println(nest(3, false));
    }
}
