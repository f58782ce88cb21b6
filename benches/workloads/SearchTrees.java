// Measures pointer chasing and recursion: a generic AVL tree, a trie and the library's TreeMap.
// An op puts 1500 keys in each, and then looks up, removes or walks them.
import java.util.Map;
import java.util.TreeMap;

public final class SearchTrees {
    private static final int KEYS = 1500;

    static final class AvlTree<K extends Comparable<K>> {
        private final class Node {
            final K key;
            Node left, right;
            int height = 1;

            Node(K key) {
                this.key = key;
            }
        }

        private Node root;

        void add(K key) {
            root = add(root, key);
        }

        boolean contains(K key) {
            for (Node node = root; node != null; ) {
                int order = key.compareTo(node.key);
                if (order == 0) {
                    return true;
                }
                node = order < 0 ? node.left : node.right;
            }
            return false;
        }

        private Node add(Node node, K key) {
            if (node == null) {
                return new Node(key);
            }
            int order = key.compareTo(node.key);
            if (order < 0) {
                node.left = add(node.left, key);
            } else if (order > 0) {
                node.right = add(node.right, key);
            }
            if (tilt(node) > 1) {
                if (tilt(node.left) < 0) {
                    node.left = rotateLeft(node.left);
                }
                return rotateRight(node);
            }
            if (tilt(node) < -1) {
                if (tilt(node.right) > 0) {
                    node.right = rotateRight(node.right);
                }
                return rotateLeft(node);
            }
            return measured(node);
        }

        private int height(Node node) {
            return node == null ? 0 : node.height;
        }

        private int tilt(Node node) {
            return height(node.left) - height(node.right);
        }

        private Node measured(Node node) {
            node.height = 1 + Math.max(height(node.left), height(node.right));
            return node;
        }

        private Node rotateLeft(Node node) {
            Node top = node.right;
            node.right = top.left;
            top.left = measured(node);
            return measured(top);
        }

        private Node rotateRight(Node node) {
            Node top = node.left;
            node.left = top.right;
            top.right = measured(node);
            return measured(top);
        }
    }

    static final class Trie {
        final Trie[] children = new Trie[10];
        int count;

        void add(String digits) {
            Trie node = this;
            for (char digit : digits.toCharArray()) {
                if (node.children[digit - '0'] == null) {
                    node.children[digit - '0'] = new Trie();
                }
                node = node.children[digit - '0'];
            }
            node.count++;
        }

        int weight(int depth) {
            int total = count * depth;
            for (Trie child : children) {
                if (child != null) {
                    total += child.weight(depth + 1);
                }
            }
            return total;
        }
    }

    static long exercise(long seed) {
        Harness.Rng rng = new Harness.Rng(seed);
        AvlTree<Integer> avl = new AvlTree<>();
        TreeMap<Integer, Integer> map = new TreeMap<>();
        Trie trie = new Trie();
        for (int i = 0; i < KEYS; i++) {
            int key = rng.next(4 * KEYS);
            avl.add(key);
            map.merge(key, 1, Integer::sum);
            trie.add(Integer.toString(key));
        }
        long total = trie.weight(0);
        for (int i = 0; i < KEYS; i++) {
            int key = rng.next(4 * KEYS);
            if (avl.contains(key)) {
                map.remove(key);
            } else {
                Integer below = map.floorKey(key);
                total += below == null ? 0 : below;
            }
        }
        for (Map.Entry<Integer, Integer> entry : map.subMap(KEYS, 3 * KEYS).entrySet()) {
            total = total * 3 + entry.getKey() * entry.getValue();
        }
        return total;
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("searchTrees", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + exercise(41 + r % 8);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
