// What does a getter cost, when it is inlined and when it is not? An operation reads one number.
//
//     cortado bench examples/jmh/GetterBench.java
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(GetterBench.COUNT)
public class GetterBench {
    static final int COUNT = 1000;

    static class Cell {
        int number;

        int getNumber() {
            return number;
        }

        @CompilerControl(CompilerControl.Mode.DONT_INLINE)
        int getNumberOutOfLine() {
            return number;
        }
    }

    Cell[] cells = new Cell[COUNT];

    @Setup
    public void fill() {
        for (int i = 0; i < COUNT; i++) {
            cells[i] = new Cell();
            cells[i].number = i;
        }
    }

    @Benchmark
    public int field() {
        int sum = 0;
        for (Cell cell : cells) {
            sum += cell.number;
        }
        return sum;
    }

    @Benchmark
    public int getter() {
        int sum = 0;
        for (Cell cell : cells) {
            sum += cell.getNumber();
        }
        return sum;
    }

    @Benchmark
    public int call() {
        int sum = 0;
        for (Cell cell : cells) {
            sum += cell.getNumberOutOfLine();
        }
        return sum;
    }
}
