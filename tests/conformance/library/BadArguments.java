// Public methods that end in a native, given null, negative, huge and ill-typed arguments.
// options: --add-opens=java.base/java.lang=ALL-UNNAMED
import java.io.*;
import java.lang.invoke.*;
import java.lang.management.*;
import java.lang.reflect.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.*;

public class BadArguments {
    static final int[] INTS = {Integer.MIN_VALUE, -1, 0, 1, 4, 5, Integer.MAX_VALUE};
    static final Object[] OBJECTS = {
        null, "text", 1, 2L, 'c', true, 1.5, new Object(), int.class, void.class, String[].class,
        new byte[4], new boolean[4], new long[4], new String[4], new Object[] {1, "a", null, 2}, new int[4][0],
    };

    interface Call<A, B> { void run(A a, B b) throws Throwable; }

    static class Loader extends ClassLoader {
        Class<?> define(String name, byte[] bytes, int offset, int length) { return defineClass(name, bytes, offset, length); }
        Class<?> define(ByteBuffer bytes) { return defineClass(null, bytes, null); }
        Class<?> loaded(String name) { return findLoadedClass(name); }
    }

    static class Sample {
        long wide;
        static String text;
        Sample() {}
        Sample(long wide) {}
        void take(int number, String text) {}
    }

    /** One line, with the initials of what each pair of arguments throws. */
    static <A, B> void grid(String label, A[] firsts, B[] seconds, Call<A, B> call) {
        StringBuilder line = new StringBuilder(label).append(':');
        for (A a : firsts) {
            line.append(" |");
            for (B b : seconds) {
                line.append(' ');
                try {
                    call.run(a, b);
                    line.append('-');
                } catch (Throwable thrown) {
                    for (char c : thrown.getClass().getSimpleName().toCharArray()) if (c < 'a') line.append(c);
                }
            }
        }
        System.out.println(line);
    }

    static Integer[] ints() {
        Integer[] boxed = new Integer[INTS.length];
        Arrays.setAll(boxed, i -> INTS[i]);
        return boxed;
    }

    static void ranges(String label, Call<Integer, Integer> call) { grid(label, ints(), ints(), call); }
    static void indexed(String label, Call<Object, Integer> call) { grid(label, OBJECTS, ints(), call); }
    static void pairs(String label, Call<Object, Object> call) { grid(label, OBJECTS, OBJECTS, call); }

    static byte[] emptyClass(String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(0xCAFEBABE_0000_0031L);
        out.writeShort(5);
        for (String text : new String[] {name, "java/lang/Object"}) { out.write(1); out.writeUTF(text); }
        out.write(new byte[] {7, 0, 1, 7, 0, 2, 0, 0x21, 0, 3, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0});
        return bytes.toByteArray();
    }

    static void arrays() {
        pairs("arraycopy", (a, b) -> System.arraycopy(a, 0, b, 1, 2));
        ranges("arraycopy from", (i, n) -> System.arraycopy(new long[4], i, new long[4], 0, n));
        ranges("arraycopy to", (i, n) -> System.arraycopy(new String[4], 0, new Object[4], i, n));
        indexed("get", Array::get);
        indexed("getInt", Array::getInt);
        indexed("setLong", (a, i) -> Array.setLong(a, i, 1));
        indexed("setBoolean", (a, i) -> Array.setBoolean(a, i, true));
        indexed("set null", (a, i) -> Array.set(a instanceof Object[] objects ? objects.clone() : a, i, null));
        pairs("set", (a, b) -> Array.set(a instanceof Object[] objects ? objects.clone() : a, 0, b));
        Class<?>[] types = {null, void.class, long.class, String.class, int[].class};
        grid("newInstance", types, ints(), (type, n) -> Array.newInstance(type, (int) n));
        grid("dimensions", types, new int[][] {null, {}, {0, -1}, {-1, 0}, {2, Integer.MAX_VALUE}, new int[255], new int[256]}, Array::newInstance);
    }

    static void reflection() throws Throwable {
        Method take = Sample.class.getDeclaredMethod("take", int.class, String.class);
        Field wide = Sample.class.getDeclaredField("wide"), text = Sample.class.getDeclaredField("text");
        Object[] present = Arrays.copyOfRange(OBJECTS, 1, OBJECTS.length);
        grid("invoke", present, OBJECTS, (a, b) -> take.invoke(new Sample(), a, b));
        pairs("receiver", (a, b) -> Object.class.getMethod("equals", Object.class).invoke(a, b));
        grid("count", new Object[] {new Sample(), "text"}, new Object[][] {null, {}, {1}, {1, "", 1}}, take::invoke);
        grid("construct", present, new Object[1], (a, b) -> Sample.class.getDeclaredConstructor(long.class).newInstance(a));
        grid("field", new Object[] {null, "text", new Sample()}, OBJECTS, wide::set);
        grid("static field", new Object[1], OBJECTS, text::set);
        MethodHandle handle = MethodHandles.lookup().unreflect(take);
        grid("handle", new Object[] {new Sample()}, OBJECTS, (a, b) -> handle.invoke(a, b, b));
        VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
        indexed("var handle", (a, i) -> element.compareAndSet(a, (int) i, (Object) "absent", (Object) 1));
        VarHandle view = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        grid("view", new byte[][] {null, new byte[4]}, ints(), (a, i) -> {
            try { view.set(a, (int) i, 1); } catch (IndexOutOfBoundsException e) { throw new IndexOutOfBoundsException(); }
        });
        Class<?>[] types = {null, void.class, int.class, int[].class, Runnable.class, Sample.class};
        grid("assignable", types, types, Class::isAssignableFrom);
        grid("nestmates", types, types, Class::isNestmateOf);
        for (Class<?> type : Arrays.copyOfRange(types, 1, types.length)) {
            System.out.println(Arrays.deepToString(new Object[] {
                type.getNestMembers().length > 0, type.getPermittedSubclasses(), type.getRecordComponents(), type.getSigners(),
                type.getEnclosingMethod(), type.getDeclaredClasses(), type.getAnnotatedSuperclass(), type.desiredAssertionStatus(),
            }));
        }
    }

    static void classes() throws Throwable {
        String[] names = {
            null, "", ".", "[", "[V", "[L;", "[Lint;", "[[Ljava.lang.String", "int", "java/lang/String", "Ljava.lang.String;", "\0", "\ud800",
            ".BadArguments", "BadArguments.", "..BadArguments", "[".repeat(255) + "I", "[".repeat(256) + "I", "x".repeat(70_000),
        };
        grid("forName", new ClassLoader[] {null, BadArguments.class.getClassLoader()}, names, (loader, name) -> Class.forName(name, true, loader));
        grid("findLoadedClass", new Object[1], names, (none, name) -> new Loader().loaded(name));
        ranges("define", (i, n) -> { if (n < 100) new Loader().define(null, new byte[4], i, n); });
        String[] defined = {"Plain", "java/lang/String", "java/Mine", "javax/Mine", "[I", "a.b"};
        grid("define as", new String[] {null, "Plain", "Other"}, defined, (asked, name) -> new Loader().define(asked, emptyClass(name), 0, emptyClass(name).length));
        grid("define directly", new Object[1], defined, (none, name) -> new Loader().define(ByteBuffer.allocateDirect(99).put(emptyClass(name)).flip()));
    }

    static void threads() {
        Long[] times = {Long.MIN_VALUE, -1L, 1L};
        grid("sleep", times, ints(), (millis, nanos) -> Thread.sleep(millis, nanos));
        grid("wait", times, new Boolean[] {true, false}, (millis, locks) -> { synchronized (locks ? times : INTS) { times.wait(millis); } });
        grid("park", times, new Object[1], (time, none) -> { LockSupport.parkNanos(time); LockSupport.parkUntil(time); LockSupport.unpark(null); });
        grid("holdsLock", OBJECTS, new Object[1], (a, none) -> Thread.holdsLock(a));
        grid("stack size", times, new Object[1], (size, none) -> { Thread thread = new Thread(null, null, "", size); thread.start(); thread.join(); });
        grid("thread info", new Long[] {-1L, 0L, Long.MAX_VALUE}, ints(), (id, depth) -> ManagementFactory.getThreadMXBean().getThreadInfo(id, depth));
    }

    static void files() throws Throwable {
        File file = File.createTempFile("bad", null);
        try (RandomAccessFile random = new RandomAccessFile(file, "rw"); FileInputStream in = new FileInputStream(file)) {
            ranges("write", (i, n) -> random.write(new byte[4], i, n));
            ranges("read", (i, n) -> in.read(new byte[4], i, n));
            ranges("read null", (i, n) -> in.read(null, i, n));
            Long[] places = {Long.MIN_VALUE, -1L, 0L};
            grid("seek", places, new Object[1], (at, none) -> random.seek(at));
            grid("setLength", places, new Object[1], (at, none) -> random.setLength(at));
            grid("skip", places, new Object[1], (at, none) -> in.skip(at));
            grid("map", places, places, (at, size) -> random.getChannel().map(FileChannel.MapMode.READ_ONLY, at, size).load().force());
            grid("gather", new Object[1], new Object[1], (a, b) -> random.getChannel().write(new ByteBuffer[] {ByteBuffer.allocateDirect(0), ByteBuffer.allocate(1)}));
        }
        file.delete();
        grid("closed", new Object[1], new Object[1], (a, b) -> new FileInputStream(new FileDescriptor()).read());
        grid("open", new Object[1], new String[] {"", "\0", "x".repeat(9000), "/"}, (none, name) -> new FileInputStream(name).close());
        ranges("checksum", (i, n) -> new CRC32().update(new byte[4], i, n));
        ranges("inflate", (i, n) -> { Inflater it = new Inflater(); it.setInput(new byte[] {1, 2, 3, 4}); it.inflate(new byte[4], i, n); });
        ranges("dictionary", (i, n) -> new Inflater().setDictionary(new byte[4], i, n));
        grid("level", ints(), new Object[1], (level, none) -> new Deflater(level).end());
    }

    /** Libraries that copy objects field by field reach this one. */
    static void forgedBacktrace() throws Throwable {
        if (!System.getProperty("java.vm.name").startsWith("Cortado")) return;
        Field backtrace = Throwable.class.getDeclaredField("backtrace");
        backtrace.setAccessible(true);
        for (Object forged : new Object[] {"text", new int[3], new long[] {-1, 1L << 40, 0x1_ffff, 0x5_0001, 7}, new Object[2]}) {
            Throwable thrown = new NullPointerException();
            backtrace.set(thrown, forged);
            thrown.getMessage();
            try { thrown.getStackTrace(); } catch (RuntimeException e) {}
        }
    }

    public static void main(String[] args) throws Throwable {
        arrays();
        reflection();
        classes();
        threads();
        files();
        forgedBacktrace();
    }
}
