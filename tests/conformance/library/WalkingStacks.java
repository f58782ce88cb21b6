// StackWalker, stack traces and the messages of null pointer exceptions.
import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.Supplier;

public final class WalkingStacks {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static final class Callee {
        public static Class<?> caller() {
            return WALKER.getCallerClass();
        }
    }

    static final class Custom extends RuntimeException {
        Custom() {
            super("custom");
        }
    }

    int[][] grid;

    static long depth(int remaining) {
        return remaining == 0 ? WALKER.walk(frames -> frames.count()) : depth(remaining - 1);
    }

    static List<String> describe(long unused) {
        return WALKER.walk(frames -> frames.map(WalkingStacks::describe).toList());
    }

    static String describe(StackFrame frame) {
        return frame + " " + frame.getDeclaringClass() + frame.getDescriptor() + frame.getMethodType() + " "
            + frame.getByteCodeIndex() + " " + frame.isNativeMethod();
    }

    public static void main(String[] args) throws Exception {
        Supplier<List<String>> throughLambda = () -> describe(0L);
        throughLambda.get().forEach(System.out::println);
        for (int depth : new int[] {0, 4, 5, 6, 7, 30, 700}) {
            System.out.println(depth(depth));
        }
        System.out.println(Callee.caller() + " " + Callee.class.getMethod("caller").invoke(null));
        Outcome.show("no classes", () -> StackWalker.getInstance().walk(frames -> frames.findFirst()).get().getDeclaringClass());

        System.out.println(List.of(new Custom().getStackTrace()));
        try {
            List.of(1).forEach(item -> Integer.parseInt("x"));
        } catch (NumberFormatException e) {
            e.printStackTrace(System.out);
            StackTraceElement top = e.getStackTrace()[0];
            System.out.println(top.getModuleName() + " " + top.getModuleVersion() + " " + top.getClassLoaderName());
        }

        WalkingStacks holder = new WalkingStacks();
        Function<String, Integer> length = String::length;
        Outcome.show("field", () -> holder.grid[0][1]);
        Outcome.show("hidden frame", () -> length.apply(null));
        Outcome.show("explicit", () -> { throw new NullPointerException(); });
        Outcome.show("native", () -> { System.arraycopy(null, 0, args, 0, 0); return null; });

        CountDownLatch release = new CountDownLatch(1);
        Thread other = new Thread(() -> {
            try {
                release.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        other.start();
        while (other.getState() != Thread.State.WAITING) {
            Thread.yield();
        }
        for (StackTraceElement element : Thread.getAllStackTraces().get(other)) {
            // HotSpot shows hidden frames here, though nowhere else.
            if (!element.getMethodName().equals("runWith") && !element.getClassName().contains("$$Lambda")) {
                System.out.println(element.getClassName() + "." + element.getMethodName() + ":" + element.getLineNumber());
            }
        }
        release.countDown();
    }
}
