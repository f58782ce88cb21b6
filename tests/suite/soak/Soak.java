import java.io.*;
import java.nio.file.*;
import java.util.*;

/**
 * Keeps loading classes that override inlined methods, under threads that are running those methods and allocating.
 *
 * <p>Arguments: the seconds to run for, the most generations, and the turns that each thread makes between two loads. After
 * each generation it prints the number of classes that it has loaded, and the resident memory in KiB.
 */
public class Soak {
    static final int THREADS = 3, STAGES = 4;

    /** What a generation and the rest of the program share. */
    public abstract static class Worker extends Thread {
        public volatile Object shape;
        public volatile int turns;
        public volatile boolean stopped;
        public volatile String failure = "it did not finish";
    }

    public static class Shape {
        public int stage;
        public int a(int x) { return x + 1; }
        public int b(int x) { return x + 2; }
        public int c(int x) { return x + 3; }
        public int d(int x) { return x + 4; }
    }

    public static class Shape1 extends Shape { { stage = 1; } @Override public int a(int x) { return x + 101; } }
    public static class Shape2 extends Shape1 { { stage = 2; } @Override public int b(int x) { return x + 102; } }
    public static class Shape3 extends Shape2 { { stage = 3; } @Override public int c(int x) { return x + 103; } }
    public static class Shape4 extends Shape3 { { stage = 4; } @Override public int d(int x) { return x + 104; } }

    /** Its loop has an object that need not exist, a lock, and data that lives through collections. */
    public static class Loop extends Worker {
        @Override public void run() {
            long[][] kept = new long[4096][];
            long total = 0, expected = 0;
            for (int turn = 0; !stopped; turns = ++turn) {
                Shape now = (Shape) shape;
                int[] pair = {turn, -turn};
                synchronized (pair) {
                    pair[1] += now.a(pair[0]) + now.b(0) + now.c(0) + now.d(0);
                }
                total += pair[1];
                expected += 10 + 100 * now.stage;
                long[] old = kept[turn & 4095];
                if (old != null && (old[0] != turn - 4096 || old[old.length - 1] != ~old[0])) {
                    failure = "an array changed";
                    return;
                }
                long[] fresh = kept[turn & 4095] = new long[2 + (turn & 7)];
                fresh[0] = turn;
                fresh[fresh.length - 1] = ~turn;
                if ((turn & 0x3fff) == 0) Thread.yield();
            }
            failure = total == expected ? null : "a stale method ran";
        }
    }

    /** Has its own copies of the classes above, so each generation starts with nothing overridden. */
    static class Generation extends ClassLoader {
        static final Map<String, byte[]> FILES = new HashMap<>();

        Generation() { super(Soak.class.getClassLoader()); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("Soak$Shape") && !name.equals("Soak$Loop")) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            byte[] bytes = FILES.computeIfAbsent(name, Generation::read);
            loaded++;
            return defineClass(name, bytes, 0, bytes.length);
        }

        static byte[] read(String name) {
            try (InputStream in = Soak.class.getResourceAsStream(name + ".class")) {
                return in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        Object create(String name) throws ReflectiveOperationException { return loadClass(name).getConstructor().newInstance(); }
    }

    static int loaded;

    public static void generation(int turns) throws Exception {
        Generation generation = new Generation();
        Worker[] workers = new Worker[THREADS];
        for (int i = 0; i < THREADS; i++) workers[i] = (Worker) generation.create("Soak$Loop");
        for (int stage = 0; stage <= STAGES; stage++) {
            Object shape = generation.create(stage == 0 ? "Soak$Shape" : "Soak$Shape" + stage);
            for (Worker worker : workers) {
                worker.shape = shape;
                if (stage == 0) worker.start();
            }
            // The last stage is too short to be compiled again, so all of the loop's code ends up dead.
            int until = workers[0].turns + (stage < STAGES ? turns : 1);
            while (workers[0].turns < until && workers[0].isAlive()) Thread.yield();
        }
        for (Worker worker : workers) worker.stopped = true;
        for (Worker worker : workers) {
            worker.join();
            if (worker.failure != null) throw new AssertionError(worker.failure);
        }
    }

    static String residentKib() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) return line.substring(6, line.length() - 2).trim();
        }
        throw new IOException("no VmRSS");
    }

    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000;
        for (int count = 1; count <= Integer.parseInt(args[1]) && System.nanoTime() < end; count++) {
            generation(Integer.parseInt(args[2]));
            if (count % 8 == 0) System.gc();
            System.out.println(loaded + " " + residentKib());
        }
    }
}
