import java.io.*;
import java.util.*;
import java.util.function.*;

/** Lambdas, string concatenation and record methods, in their less usual forms. */
public class LinkedCallSites {
    interface Marker {}

    interface Source<T> {
        T get(T seed);
    }

    interface TextSource {
        String get(String seed);
    }

    interface Bridged extends Source<String>, TextSource {}

    interface Greeter {
        private String name() {
            return "private";
        }

        default Supplier<String> greeting() {
            return () -> "from a " + name() + " method";
        }
    }

    record Empty() {}

    record Everything(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, Object any) {}

    record Loud(String name) {
        public boolean equals(Object other) {
            System.out.println("comparing " + name);
            return true;
        }
    }

    record Pair(Loud first, Loud second) {}

    private int base = 40;

    static long twice(long value) {
        return 2 * value;
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    void lambdas() throws Exception {
        long wide = 1L << 40;
        double real = 0.5;
        byte small = -3;
        IntFunction<String> capturing = i -> base + i + " " + wide + " " + real + " " + small;
        System.out.println(capturing.apply(2));
        System.out.println(((Function<Integer, Object>) LinkedCallSites::twice).apply(21));
        System.out.println(((ToDoubleFunction<Character>) LinkedCallSites::twice).applyAsDouble('a'));
        System.out.println(((ToLongFunction<List<Integer>>) List::size).applyAsLong(List.of(1, 2)));
        System.out.println(((IntSupplier) ((Supplier<Integer>) () -> 7)::get).getAsInt());
        System.out.println(((Function<String, StringBuilder>) StringBuilder::new).apply("made").reverse());
        System.out.println(((IntFunction<int[]>) int[]::new).apply(3).length);
        ((LongConsumer) LinkedCallSites::twice).accept(1);
        System.out.println(new Greeter() {}.greeting().get());

        Runnable[] made = new Runnable[2];
        for (int i = 0; i < 2; i++) made[i] = (Runnable & Marker) () -> {};
        System.out.println((made[0] == made[1]) + " " + (made[0] instanceof Marker) + " " + made[0].getClass().isSynthetic());
        Bridged bridged = seed -> seed + "!";
        System.out.println(((Source<String>) bridged).get("a") + ((TextSource) bridged).get("b"));
        try {
            ((Source) bridged).get(1);
        } catch (ClassCastException thrown) {
            System.out.println("not a string, seen in " + thrown.getStackTrace()[0].getMethodName());
        }
        try {
            ((Function<String, Integer>) String::length).apply(null);
        } catch (NullPointerException thrown) {
            System.out.println("no receiver: " + thrown.getMessage());
        }

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        String label = "kept ";
        new ObjectOutputStream(bytes).writeObject((Supplier<String> & Serializable) () -> label + wide);
        Object revived = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        System.out.println(((Supplier<String>) revived).get());
    }

    static void concatenation(boolean z, char c, long j, float f, String none, String empty) {
        Object silent = new Object() {
            public String toString() {
                return null;
            }
        };
        System.out.println(z + "" + c + j + f + none + silent + (byte) j + (short) -j);
        System.out.println(("\u0001" + c + "\u0002" + j).chars().boxed().toList());
        System.out.println(("\u20ac" + j + z).chars().sum() + " " + ("\u00e9" + c + c).equals(new String(new char[] {0xe9, c, c})));
        System.out.println((empty + empty == empty) + " " + (empty + none).length());
    }

    static void records() {
        Everything one = new Everything(true, (byte) -1, 'c', (short) 2, 3, 1L << 33, Float.NaN, -0.0, null, List.of(1));
        Everything same = new Everything(true, (byte) -1, 'c', (short) 2, 3, 1L << 33, Float.NaN, -0.0, null, List.of(1));
        Everything zero = new Everything(true, (byte) -1, 'c', (short) 2, 3, 1L << 33, Float.NaN, 0.0, null, List.of(1));
        System.out.println(one + " " + one.hashCode() + " " + one.equals(same) + one.equals(zero) + one.equals(null));
        System.out.println(new Empty() + " " + new Empty().hashCode() + " " + new Empty().equals(new Empty()));
        record Local(int x) {}
        System.out.println(new Local(1));
        new Pair(new Loud("first"), new Loud("second")).equals(new Pair(new Loud("a"), new Loud("b")));
    }

    public static void main(String[] args) throws Exception {
        new LinkedCallSites().lambdas();
        concatenation(true, 'x', Long.MIN_VALUE, 1.5f, null, "");
        concatenation(false, 'y', 300, -0.0f, "some", "");
        System.out.println(("a" + (char) (0x3b1 + args.length) + args.length).chars().boxed().toList());
        records();
    }
}
