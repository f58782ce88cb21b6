// Is it worth moving work out of a loop by hand? An operation is one pass over the array.
//
//     cortado bench --tiers optimized --without hoist examples/jmh/MotionBench.java
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class MotionBench {
    @Param({"16", "1024"})
    int size;

    int gain = 1000;
    int range = 7;
    int[] samples;

    @Setup
    public void fill() {
        samples = new int[size];
        for (int i = 0; i < size; i++) {
            samples[i] = i;
        }
    }

    @Benchmark
    public int plain() {
        int sum = 0;
        for (int i = 0; i < samples.length; i++) {
            sum += samples[i] * (gain / range);
        }
        return sum;
    }

    @Benchmark
    public int byHand() {
        int scale = gain / range;
        int sum = 0;
        for (int sample : samples) {
            sum += sample * scale;
        }
        return sum;
    }
}
