package org.openjdk.jmh.infra;

/** Uses values, so that no compiler can drop the work that makes them. */
public final class Blackhole {
    /** Whether the VM has been told to treat {@link #swallow} as a use, which HotSpot can be. */
    private static final boolean VM_SWALLOWS = Boolean.getBoolean("cortado.bench.swallow");

    private static volatile long churned = 1;

    // No value equals both of a pair, but a compiler cannot know that of a volatile.
    private volatile long oneLong = 1;
    private long otherLong = 2;
    private volatile double oneDouble = 1;
    private double otherDouble = 2;
    private volatile boolean never;
    private Object last;

    public void consume(Object value) {
        if (VM_SWALLOWS) {
            swallow(value);
            return;
        }
        // The store makes the object escape on every path, and the volatile load keeps the store.
        last = value;
        if (never) {
            throw new IllegalStateException();
        }
    }

    public void consume(long value) {
        if (value == oneLong & value == otherLong) {
            throw new IllegalStateException();
        }
    }

    public void consume(double value) {
        if (value == oneDouble & value == otherDouble) {
            throw new IllegalStateException();
        }
    }

    public void consume(boolean value) { consume(value ? 1L : 0L); }
    public void consume(byte value) { consume((long) value); }
    public void consume(char value) { consume((long) value); }
    public void consume(short value) { consume((long) value); }
    public void consume(int value) { consume((long) value); }
    public void consume(float value) { consume((double) value); }

    /** Takes a time in proportion to {@code tokens}. */
    public static void consumeCPU(long tokens) {
        long value = churned;
        for (long left = tokens; left > 0; left--) {
            value = value * 0x9E3779B97F4A7C15L + left;
        }
        if (value == 0) {
            churned++;
        }
    }

    private static void swallow(Object value) {}
}
