// Object streams: constructors that do not run, custom hooks, cycles, records, lambdas and proxies.
import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.Function;

public final class Serialisation {
    static class Plain {
        int base = 1;

        Plain() {
            System.out.println("base constructor");
        }
    }

    static final class Node extends Plain implements Serializable {
        static final List<String> STATICS_COUNT_IN_THE_UID = new ArrayList<>();
        final String name;
        transient int scratch = 5;
        Node next = this;

        Node(String name) {
            this.name = name;
            base = 2;
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            scratch = in.readInt() + 1;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeInt(scratch);
        }
    }

    record Point(int x, double[] rest, Thread.State state) implements Serializable {}

    record Echo(String prefix) implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return prefix + method.getName();
        }
    }

    @SuppressWarnings("unchecked")
    static <T> T copy(T value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Exception {
        Node node = copy(new Node("loop"));
        System.out.println(node.name + " " + node.base + " " + node.scratch + " " + (node.next == node));
        System.out.println(ObjectStreamClass.lookup(Node.class).getSerialVersionUID());
        Point point = copy(new Point(3, new double[] {0.5}, Thread.State.BLOCKED));
        System.out.println(point.x() + " " + point.rest()[0] + " " + point.state());
        System.out.println(copy(new TreeMap<>(Map.of("a", List.of(1L), "b", new BitSet()))));
        int offset = args.length + 4;
        System.out.println(copy((Function<Integer, Integer> & Serializable) x -> x + offset).apply(1));
        Object proxy = Proxy.newProxyInstance(Serialisation.class.getClassLoader(), new Class<?>[] {Runnable.class}, new Echo("> "));
        System.out.println(copy(proxy));
        Throwable thrown = copy(new IllegalStateException("kept"));
        System.out.println(thrown + " " + thrown.getStackTrace()[0]);
        Outcome.show("refused", () -> copy(new Plain()));
    }
}
