package cortado.bench;

import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.function.IntFunction;

/**
 * Warms benchmarks up and times them, in the same way on every JVM.
 *
 * <p>The first argument is the file for the results. Then, for each trial: its number; the count, nanoseconds and least
 * calls of its warm-up iterations, and the same of its timed ones; a count of parameters, and the name and value of each.
 * The results are a line that says whether the warm-up became steady, and the calls, nanoseconds and allocated bytes of
 * each timed iteration.
 */
public final class Driver {
    private static final boolean ON_CORTADO = System.getProperty("java.vm.name", "").contains("Cortado");
    /** Calls come in batches, so that the loop round them is itself compiled in the ordinary way. */
    private static final long BATCH_NANOS = 5_000_000;
    private static final int STEADY_ITERATIONS = 3;
    private static final double STEADY_RATIO = 1.1;
    private static final int EXTRA_WARM_UPS = 8;

    private record Phase(int iterations, long nanos, int leastCalls) {
        Phase(Iterator<String> words) {
            this(Integer.parseInt(words.next()), Long.parseLong(words.next()), Integer.parseInt(words.next()));
        }
    }

    private record Iteration(long calls, long nanos, long bytes) {}

    private final Trial trial;
    private int batch = 1;

    private Driver(Trial trial) {
        this.trial = trial;
    }

    public static void run(String[] arguments, IntFunction<Trial> trials) throws Throwable {
        Iterator<String> words = Arrays.asList(arguments).iterator();
        try (OutputStream file = new FileOutputStream(words.next())) {
            while (words.hasNext()) {
                Trial trial = trials.apply(Integer.parseInt(words.next()));
                Phase warmUp = new Phase(words);
                Phase measurement = new Phase(words);
                trial.parameters = new HashMap<>();
                for (int left = Integer.parseInt(words.next()); left > 0; left--) {
                    trial.parameters.put(words.next(), words.next());
                }
                file.write(new Driver(trial).measure(warmUp, measurement).getBytes());
            }
        }
        // A benchmark may have left threads running.
        System.exit(0);
    }

    private String measure(Phase warmUp, Phase measurement) throws Throwable {
        trial.setUpTrial();
        StringBuilder results = new StringBuilder().append(warmUp(warmUp)).append('\n');
        for (int done = 0; done < measurement.iterations; done++) {
            Iteration timed = iterate(measurement);
            results.append(timed.calls).append(' ').append(timed.nanos).append(' ').append(timed.bytes).append('\n');
        }
        trial.tearDownTrial();
        return results.toString();
    }

    /** Returns false if the time of a call was still changing when the warm-up gave up. */
    private boolean warmUp(Phase phase) throws Throwable {
        double[] recent = new double[STEADY_ITERATIONS];
        boolean wantsSteadiness = phase.iterations > 0 && phase.nanos > 0;
        for (int done = 0; done < phase.iterations || (wantsSteadiness && !isSteady(recent)); done++) {
            if (done == phase.iterations + EXTRA_WARM_UPS) {
                return false;
            }
            Iteration iteration = iterate(phase);
            recent[done % recent.length] = (double) iteration.nanos / iteration.calls;
        }
        return true;
    }

    private static boolean isSteady(double[] times) {
        double least = Double.MAX_VALUE;
        double most = 0;
        for (double time : times) {
            least = Math.min(least, time);
            most = Math.max(most, time);
        }
        return least > 0 && most <= least * STEADY_RATIO;
    }

    private Iteration iterate(Phase phase) throws Throwable {
        trial.setUpIteration();
        long calls = 0;
        long nanos = 0;
        long bytesBefore = allocatedBytes();
        long start = System.nanoTime();
        long now = start;
        while (calls < phase.leastCalls || now - start < phase.nanos) {
            int count = phase.nanos == 0 ? phase.leastCalls : batch;
            long batchStart = now;
            nanos += trial.run(count);
            calls += count;
            now = System.nanoTime();
            double growth = Math.min(2, BATCH_NANOS / (now - batchStart + 1.0));
            batch = Math.max(1, (int) (count * growth + 0.5));
        }
        long bytes = allocatedBytes() - bytesBefore;
        trial.tearDownIteration();
        return new Iteration(calls, nanos, bytes);
    }

    private static long allocatedBytes() {
        return ON_CORTADO ? allocatedOnCortado() : HotSpot.THREADS.getCurrentThreadAllocatedBytes();
    }

    private static native long allocatedOnCortado();

    private static final class HotSpot {
        static final com.sun.management.ThreadMXBean THREADS =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    }
}
