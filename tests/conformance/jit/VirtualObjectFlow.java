// A faulty VM loses the identity, the contents or the lock of an object that it keeps in registers across a join, round a
// loop or past a store, or gives a small boxed value a box of its own. Each case warms up with `rare` unset, so that its
// rare branch deoptimises, then runs with that branch compiled in.
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

public class VirtualObjectFlow {
    interface Case {
        long run(int n, boolean rare);
    }

    static final class Node {
        int value;
        byte small;
        double real;
        Node next;

        Node(int value, Node next) {
            this.value = value;
            this.next = next;
        }

        synchronized int bump(boolean rare) {
            if (rare) value += Thread.holdsLock(this) ? 1000 : -1000;
            return ++value;
        }
    }

    static final class Quiet extends RuntimeException {
        final int code;

        Quiet(int code) {
            super(null, null, false, false);
            this.code = code;
        }
    }

    static Object leaked;
    static int effects;

    static long joinedWithItself(int n, boolean rare) {
        Node a = new Node(n, null);
        Node b = (n & 1) == 0 ? a : new Node(-n, a);
        b.value += 5;
        if (rare) leaked = b;
        return a.value * 3L + (a == b ? 1 : 0) + (rare && leaked == a ? 100 : 0);
    }

    static long joinedPairs(int n, boolean rare) {
        Node a, b;
        if ((n & 1) == 0) {
            a = b = new Node(n, new Node(1, null));
        } else {
            a = b = new Node(-n, new Node(2, null));
        }
        a.next.next = b;
        if (rare) leaked = a.next;
        b.value++;
        return a.value + a.next.value + (rare && ((Node) leaked).next == b ? 100 : 0);
    }

    static long swappedInLoop(int n, boolean rare) {
        Node a = new Node(1, null), b = new Node(2, null);
        for (int i = 0; i < n % 23; i++) {
            Node old = a;
            a = b;
            b = old;
            a.value += b.value;
            a.small += 100;
            a.real += 0.5;
            if (rare && i == 3) leaked = a;
        }
        return a.value * 7L + b.small + (long) a.real + (rare && leaked == a ? 1000 : 0);
    }

    static long previousInLoop(int n, boolean rare) {
        Node previous = new Node(0, null), current = previous;
        long sum = 0;
        for (int i = 0; i < n % 19; i++) {
            sum = sum * 3 + (previous == current ? 1 : 0) + previous.value;
            previous = current;
            if ((i & 2) == 0) current = new Node(i, null);
            current.value++;
            if (rare && i == 5) leaked = previous;
        }
        return sum + (rare && leaked == current ? 1000 : 0);
    }

    static long replacedInNestedLoops(int n, boolean rare) {
        Node holder = new Node(0, new Node(n, null));
        for (int i = 0; i < n % 5; i++) {
            for (int j = 0; j < n % 7; j++) {
                holder.next = new Node(holder.next.value + j, holder);
                if (rare && j == 2) holder.value += String.valueOf(holder.next.next == holder).length();
            }
            holder.value += holder.next.value;
        }
        return holder.value;
    }

    static long effectsHappenOnce(int n, boolean rare) {
        Node node = new Node(n, null);
        effects++;
        node.value += effects;
        if ((n & 3) == 0) effects += 2;
        if (rare) leaked = node;
        return node.value + effects;
    }

    static long locksAreHeld(int n, boolean rare) {
        Node outer = new Node(n, null), inner = new Node(1, outer);
        synchronized (outer) {
            synchronized (inner) {
                outer.bump(rare);
                if (rare) inner.notifyAll();
            }
            if (rare && Thread.holdsLock(inner)) return -1;
        }
        return outer.value + inner.next.bump(false) + (rare && Thread.holdsLock(outer) ? 1 << 20 : 0);
    }

    static long boxesAreShared(int n, boolean rare) {
        int value = n % 300 - 150;
        Integer a = value, b = value;
        Long wide = (long) value << (n & 32);
        Character letter = (char) value;
        Short half = (short) value;
        long sum = a + b + wide + letter + half;
        if (rare) {
            sum = sum * 2 + (a == b ? 1 : 0);
            sum = sum * 2 + (wide == Long.valueOf(wide.longValue()) ? 1 : 0);
            sum = sum * 2 + (letter == Character.valueOf((char) value) ? 1 : 0);
            sum = sum * 2 + (half == Short.valueOf((short) value) ? 1 : 0);
        }
        return sum;
    }

    static long boxInLoop(int n, boolean rare) {
        Long sum = 0L;
        for (int i = 0; i < n % 29; i++) {
            sum += i;
            if (rare && sum == Long.valueOf(sum.longValue())) sum += 3;
        }
        return sum;
    }

    static final Integer[] KEYS = {-129, -128, 0, 127, 128, null};
    static final Long ZERO = 0L;
    static final Node NOBODY = new Node(-1, null);

    static long boxMeetsRealOne(int n, boolean rare) {
        int value = n % 259 - 130;
        Object key = value, wide = (long) (n & 1) << (n & 32);
        return (key == KEYS[n % 6] ? 1 : 0) + (key != KEYS[1] ? 2 : 0) + (wide == ZERO ? 4 : 0) + (rare ? key.hashCode() : 0);
    }

    static long joinedWithRealOnes(int n, boolean rare) {
        Node node = n % 7 == 0 ? null : n % 7 == 1 ? NOBODY : new Node(n, null);
        int divisor = rare && n % 3 == 0 ? 0 : 5, sum = effects++;
        try {
            if (node != null) node.value += 2;
            sum += n / divisor;
            if (node != null && node.next == null) sum += node.value;
        } catch (ArithmeticException e) {
            return node == NOBODY ? -1 : node == null ? -2 : node.value;
        }
        return sum;
    }

    static long usedAfterRareEscape(int n, boolean rare) {
        byte[] table = {(byte) n, (byte) (n >> 3), 7};
        if (n % 64 == 0) java.util.Arrays.fill((byte[]) (leaked = table), (byte) 9);
        table[2] += KEYS[n % 5];
        return table[n % 3] + (rare && leaked == table ? 1000 : 0);
    }

    static int total(int... values) {
        int total = 0;
        for (int value : values) total += value;
        return total;
    }

    static long lambdasListsAndVarargs(int n, boolean rare) {
        int[] counter = {n};
        IntSupplier next = () -> counter[0]++;
        List<Node> nodes = new ArrayList<>(4);
        nodes.add(new Node(next.getAsInt(), null));
        nodes.add(new Node(next.getAsInt(), nodes.get(0)));
        if (rare) nodes.add(nodes.get(1).next);
        long sum = total(counter[0], nodes.size(), 3);
        for (Node node : nodes) sum = sum * 5 + node.value++;
        return sum;
    }

    static int checked(int n) {
        if (n % 3 == 0) throw new Quiet(n);
        if (n % 3 == 1) throw new IllegalStateException("one");
        return n;
    }

    static long caughtLocally(int n, boolean rare) {
        try {
            return checked(n);
        } catch (Quiet e) {
            if (rare) leaked = e;
            return -e.code;
        } catch (IllegalStateException e) {
            if (!rare) return 1;
            StackTraceElement[] trace = e.getStackTrace();
            return (trace[0].getMethodName() + trace[0].getLineNumber() + trace[1].getLineNumber() + trace.length).hashCode();
        }
    }

    static void check(String name, Case body) {
        long sum = 0;
        for (int n = 0; n < 30_000; n++) sum = sum * 31 + body.run(n, false);
        for (int n = 0; n < 30_000; n++) sum = sum * 31 + body.run(n + 140, n % 50 == 0 || n < 300);
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) {
        check("joinedWithItself", VirtualObjectFlow::joinedWithItself);
        check("joinedPairs", VirtualObjectFlow::joinedPairs);
        check("swappedInLoop", VirtualObjectFlow::swappedInLoop);
        check("previousInLoop", VirtualObjectFlow::previousInLoop);
        check("replacedInNestedLoops", VirtualObjectFlow::replacedInNestedLoops);
        check("effectsHappenOnce", VirtualObjectFlow::effectsHappenOnce);
        check("locksAreHeld", VirtualObjectFlow::locksAreHeld);
        check("boxesAreShared", VirtualObjectFlow::boxesAreShared);
        check("boxInLoop", VirtualObjectFlow::boxInLoop);
        check("boxMeetsRealOne", VirtualObjectFlow::boxMeetsRealOne);
        check("joinedWithRealOnes", VirtualObjectFlow::joinedWithRealOnes);
        check("usedAfterRareEscape", VirtualObjectFlow::usedAfterRareEscape);
        check("lambdasListsAndVarargs", VirtualObjectFlow::lambdasListsAndVarargs);
        check("caughtLocally", VirtualObjectFlow::caughtLocally);
    }
}
