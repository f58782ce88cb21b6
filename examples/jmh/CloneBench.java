// Is clone() slower than a copy constructor, and does either allocate if the copy goes nowhere?
//
//     cortado bench --tiers optimized --vs-java examples/jmh/CloneBench.java
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class CloneBench {
    static final class Box implements Cloneable {
        int left, top, right, bottom;

        Box() {}

        Box(Box other) {
            left = other.left;
            top = other.top;
            right = other.right;
            bottom = other.bottom;
        }

        @Override
        public Box clone() {
            try {
                return (Box) super.clone();
            } catch (CloneNotSupportedException impossible) {
                throw new AssertionError(impossible);
            }
        }
    }

    Box box = new Box();

    @Benchmark
    public Box cloneEscapes() {
        return box.clone();
    }

    @Benchmark
    public Box copyEscapes() {
        return new Box(box);
    }

    @Benchmark
    public int cloneLocal() {
        return box.clone().right;
    }

    @Benchmark
    public int copyLocal() {
        return new Box(box).right;
    }
}
