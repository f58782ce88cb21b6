// Loads the collector in ways that the workloads do not. Times are printed in nanoseconds.
// Usage: HeapLoad live MEGABYTES    times full collections of that much live data, then makes short-lived garbage
//        HeapLoad fill              prints the percentage of the heap that live data reaches
//        HeapLoad distinct COUNT    times keeping that many strings, no two of them equal
//        HeapLoad intern COUNT      times interning them
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

public final class HeapLoad {
    // A node takes 24 bytes on both VMs, so a tree of this depth takes 48 KiB.
    private static final int NODE_BYTES = 24;
    private static final int TREE_DEPTH = 10;
    private static final int TREE_BYTES = NODE_BYTES * ((2 << TREE_DEPTH) - 1);
    private static final int FULL_COLLECTIONS = 3;
    private static final int SHORT_LIVED_TREES = 40_000;

    static final class Node {
        Node left;
        Node right;
        int label;
    }

    static Node[] recent = new Node[2];
    static Object kept;

    static Node tree(int depth) {
        Node node = new Node();
        if (depth > 0) {
            node.left = tree(depth - 1);
            node.right = tree(depth - 1);
        }
        return node;
    }

    /** Before each collection a tenth of the trees are replaced, so that nearly all the others have to move. */
    static long live(int megabytes) {
        Node[] forest = new Node[(int) (((long) megabytes << 20) / TREE_BYTES)];
        Arrays.setAll(forest, index -> tree(TREE_DEPTH));
        kept = forest;
        long[] pauses = new long[FULL_COLLECTIONS];
        for (int round = 0; round < pauses.length; round++) {
            for (int index = round; index < forest.length; index += 10) {
                forest[index] = tree(TREE_DEPTH);
            }
            long start = System.nanoTime();
            System.gc();
            pauses[round] = System.nanoTime() - start;
        }
        for (int index = 0; index < SHORT_LIVED_TREES; index++) {
            recent[index % recent.length] = tree(TREE_DEPTH - 1);
        }
        Arrays.sort(pauses);
        return pauses[pauses.length / 2];
    }

    static long fill() {
        long bytes = 0;
        try {
            for (Node list = null; ; bytes += TREE_BYTES) {
                Node cell = new Node();
                cell.left = tree(TREE_DEPTH);
                cell.right = list;
                kept = list = cell;
            }
        } catch (OutOfMemoryError e) {
            kept = null;
        }
        return 100 * bytes / Runtime.getRuntime().maxMemory();
    }

    static long distinct(int count, boolean interns) {
        long start = System.nanoTime();
        List<String> strings = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            String text = "a distinct string, number " + index;
            strings.add(interns ? text.intern() : text);
        }
        kept = strings;
        return System.nanoTime() - start;
    }

    public static void main(String[] args) {
        String mode = args.length == 0 ? "" : args[0] + "/" + (args.length - 1);
        switch (mode) {
            case "live/1" -> System.out.println(live(Integer.parseInt(args[1])));
            case "fill/0" -> System.out.println(fill());
            case "distinct/1", "intern/1" -> System.out.println(distinct(Integer.parseInt(args[1]), args[0].equals("intern")));
            default -> {
                System.err.println("usage: HeapLoad live MEGABYTES | fill | distinct COUNT | intern COUNT");
                System.exit(2);
            }
        }
    }
}
