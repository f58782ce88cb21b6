// What a NullPointerException says, for each instruction that throws one and each way to come by a null.
import java.util.*;
import java.util.function.*;

public class NullMessages {
    static class Node {
        Node next;
        long weight;
        int index;
        int[][] grid = new int[2][];
        Node find(String name, StringBuilder text, int[] at, List<Object> all) { return null; }
        int sizeOfNext() { return next.index; }
    }

    static Node root;
    static String[] names = new String[3];

    static void show(Runnable step) {
        try {
            step.run();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    static int length(long unused, String text) { return text.length(); }

    static int reassigned(String text) {
        text = names[0];
        return text.length();
    }

    public static void main(String[] args) {
        Node node = new Node();
        show(() -> root.weight = 1);
        show(() -> node.next.next = node);
        show(() -> node.sizeOfNext());
        show(() -> node.grid[1][0]++);
        show(() -> node.grid[node.index][1] = 2);
        show(() -> System.out.println(node.grid[names.length - 2].length));
        show(() -> node.find("", null, null, null).find(null, null, null, null));
        show(() -> names[2].trim());
        show(() -> ((String) (Object) names[1]).trim());
        show(() -> (args.length == 0 ? names[0] : names[1]).trim());
        show(() -> length(1, null));
        show(() -> reassigned("x"));
        show(() -> { boolean[] flags = null; flags[0] = true; });
        show(() -> { double[] values = null; System.out.println(values[0]); });
        show(() -> { synchronized (root) { names = null; } });
        show(() -> { throw null; });
        show(() -> { Integer boxed = new HashMap<String, Integer>().get(""); int plain = boxed; });
        show(() -> { Node n = new Node(); n.next = n; n.next.next.next.next.next.next.grid[0][0] = 1; });
        show(() -> { throw new NullPointerException(); });
        show(() -> Objects.requireNonNull(null));
        show(() -> System.arraycopy(null, 0, names, 0, 1));
        show(() -> { Function<String, Integer> length = String::length; length.apply(null); });

        String last = "";
        for (int i = 0; i < 200_000; i++) {
            try {
                length(i, i % 50_000 == 49_999 ? null : "text");
            } catch (NullPointerException e) {
                last = e.getMessage();
            }
        }
        System.out.println(last);
    }
}
