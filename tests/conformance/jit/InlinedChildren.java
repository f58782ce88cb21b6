// A child that is stored inside its container must still act as an object of its own, and must survive each way in which
// the pattern can break late in a run: the child is replaced, shared, cloned, null, subclassed or set by reflection.
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.function.IntFunction;

public class InlinedChildren {
    static class Cell implements Cloneable {
        long value;
        int uses;
        Cell(long value) { this.value = value; uses++; }
        long read() { return value + uses; }
        Cell copy() throws CloneNotSupportedException { return (Cell) clone(); }
    }

    interface Holder { long read(); }

    static final class Replaced implements Holder {
        Cell cell;
        Replaced(int i) { cell = new Cell(i); }
        public long read() { return cell.read(); }
    }

    static final class Nulled implements Holder {
        Cell cell = new Cell(3);
        public long read() { return cell.read(); }
    }

    static final class Reflected implements Holder {
        final Cell cell;
        Reflected(int i) { cell = new Cell(i); }
        public long read() { return cell.read(); }
    }

    static class Extended implements Holder {
        final Cell cell;
        Extended(int i) { cell = new Cell(i); }
        public long read() { return cell.read(); }
    }

    static class Wider extends Extended {
        long a = 1, b = 2, c = 3;
        Wider(int i) { super(i); }
    }

    static final class Inner {
        final int[] counts = new int[3];
        final Cell cell;
        Inner(int i) {
            cell = new Cell(i < 0 ? -i : i);
            for (int k = 0; k < i % 5; k++) counts[k % 3]++;
        }
    }

    static final class Nested implements Holder {
        final Inner first, second;
        final Object[] notes = new Object[2];
        Nested() { this(1); }
        Nested(int i) {
            first = new Inner(i);
            second = new Inner(i == 77_777 ? fail() : i + 1);
            notes[i & 1] = "note " + (i & 7);
        }
        public long read() { return first.cell.read() * 3 + second.counts[1] + second.cell.value + (notes[0] == null ? 1 : 2); }
    }

    static Leaky leaked;

    static final class Leaky implements Holder {
        final Cell cell;
        final boolean sawNull;
        Leaky(int i) {
            leaked = this;
            sawNull = leaked.cell == null;
            cell = new Cell(i);
        }
        public long read() { return cell.read() + (sawNull ? 1 : 0); }
    }

    static int fail() { throw new IllegalStateException("half built"); }

    static long sum(Holder[] all) {
        long sum = 0;
        for (int round = 0; round < 40; round++) for (Holder holder : all) sum += holder.read();
        return sum;
    }

    static Holder[] build(IntFunction<Holder> make) {
        Holder[] all = new Holder[1000];
        for (int i = 0; i < 60_000; i++) all[i % all.length] = make.apply(i);
        System.out.println(sum(all));
        return all;
    }

    static final class Settings {
        final int[] table;
        int scale;
        Settings(int[] table, int scale) { this.table = table; this.scale = scale; }
    }

    static void step(Settings settings, int i) throws Exception {
        if (i == 150_000) Settings.class.getDeclaredField("scale").setInt(settings, 1000);
        if (i == 170_000) {
            Field table = Settings.class.getDeclaredField("table");
            table.setAccessible(true);
            table.set(settings, new int[] {9, 9});
        }
        if (i % 1000 == 0) Thread.yield();
    }

    public static void main(String[] args) throws Exception {
        Holder[] all = build(Replaced::new);
        ((Replaced) all[1]).cell = ((Replaced) all[2]).cell;
        ((Replaced) all[3]).cell = ((Replaced) all[4]).cell.copy();
        ((Replaced) all[5]).cell = new Cell(0) { @Override long read() { return -5; } };
        ((Replaced) all[2]).cell.value = 7;
        System.gc();
        System.out.println("replaced " + sum(all) + " " + sum(build(Replaced::new)));

        all = build(i -> new Nulled());
        ((Nulled) all[999]).cell = null;
        try {
            sum(all);
        } catch (NullPointerException e) { System.out.println("null child"); }

        all = build(Reflected::new);
        Field field = Reflected.class.getDeclaredField("cell");
        field.setAccessible(true);
        field.set(all[0], new Cell(1L << 40));
        System.out.println("reflected " + sum(all));

        all = build(Extended::new);
        all[0] = (Holder) Class.forName("InlinedChildren$Wider").getDeclaredConstructor(int.class).newInstance(5);
        System.out.println("extended " + sum(all));

        all = build(Nested::new);
        try {
            new Nested(77_777);
        } catch (IllegalStateException e) { System.out.println(e.getMessage()); }
        Cell orphan = ((Nested) all[7]).second.cell;
        WeakReference<Holder> container = new WeakReference<>(all[7]);
        int hash = orphan.hashCode();
        all[7] = new Nested();
        System.gc();
        System.out.println("outlived " + orphan.read() + " " + (container.get() == null) + " " + (hash == orphan.hashCode()));
        Cell[] orphans = new Cell[500];
        for (int i = 0; i < 60_000; i++) orphans[i % orphans.length] = new Nested(i).first.cell;
        System.out.println("nested " + sum(all) + " " + orphans[0].read() + " " + orphans[499].read());

        build(Leaky::new);

        Settings settings = new Settings(new int[] {1, 2}, 3);
        long total = 0;
        for (int i = 0; i < 200_000; i++) {
            total += settings.table[i & 1] * settings.scale;
            step(settings, i);
        }
        System.out.println("written twice " + total);
    }
}
