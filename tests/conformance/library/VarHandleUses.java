// Var handles on fields, arrays and byte views, and the atomics that are built on them.
import java.lang.invoke.*;
import java.nio.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

public class VarHandleUses {
    int count;
    byte small;
    double ratio;
    String label = "a";
    static long total;

    static final VarHandle COUNT, SMALL, RATIO, LABEL, TOTAL;
    static final VarHandle STRINGS = MethodHandles.arrayElementVarHandle(String[].class);
    static final VarHandle BIG_INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            COUNT = lookup.findVarHandle(VarHandleUses.class, "count", int.class);
            SMALL = lookup.findVarHandle(VarHandleUses.class, "small", byte.class);
            RATIO = lookup.unreflectVarHandle(VarHandleUses.class.getDeclaredField("ratio"));
            LABEL = lookup.findVarHandle(VarHandleUses.class, "label", String.class);
            TOTAL = lookup.findStaticVarHandle(VarHandleUses.class, "total", long.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    static void expectFailure(Runnable step) {
        try {
            step.run();
            System.out.println("no failure");
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Throwable {
        VarHandleUses it = new VarHandleUses();
        AtomicReference<Integer> boxed = new AtomicReference<>(0);
        AtomicLongArray longs = new AtomicLongArray(4);
        for (int i = 0; i < 200_000; i++) {
            COUNT.getAndAdd(it, 3);
            SMALL.getAndBitwiseXor(it, (byte) i);
            TOTAL.setRelease((long) TOTAL.getAcquire() + i);
            boxed.compareAndSet(boxed.get(), i);
            longs.addAndGet(i & 3, i);
        }
        System.out.println(it.count + " " + it.small + " " + total + " " + boxed + " " + longs);
        System.out.println(RATIO.compareAndExchange(it, 0.0, 1.5) + " " + RATIO.getAndAdd(it, 1) + " " + it.ratio);
        System.out.println(LABEL.compareAndSet(it, "b", "c") + " " + LABEL.getAndSet(it, "d") + " " + it.label);
        System.out.println((long) COUNT.get(it) + " " + COUNT.toMethodHandle(VarHandle.AccessMode.GET_VOLATILE).invoke(it));

        String[] strings = {"x", "y"};
        STRINGS.setVolatile(strings, 1, "z");
        byte[] bytes = new byte[8];
        BIG_INTS.set(bytes, 1, 0x01020304);
        System.out.println(String.join("", strings) + " " + java.util.Arrays.toString(bytes) + " " + BIG_INTS.get(bytes, 3));

        ConcurrentLinkedQueue<Integer> queue = new ConcurrentLinkedQueue<>(java.util.List.of(1, 2, 3));
        System.out.println(queue.poll() + " " + queue + " " + CompletableFuture.completedFuture(6).thenApply(n -> n * 7).get());

        expectFailure(() -> STRINGS.get(strings, 2));
        expectFailure(() -> BIG_INTS.get(bytes, 5));
        expectFailure(() -> COUNT.get((VarHandleUses) null));
        expectFailure(() -> COUNT.set(it, "text"));
        expectFailure(() -> LABEL.set(it, (Object) 1));
        expectFailure(() -> LABEL.getAndAdd(it, "more"));
        expectFailure(() -> COUNT.withInvokeExactBehavior().set(it, (short) 1));
    }
}
