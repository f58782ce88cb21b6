// Measures byte and bit twiddling: LZ77 with hash chains, then Huffman coding.
// An op compresses 12,000 bytes of text and expands them again.
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;

public final class Compression {
    private static final int WINDOW = 4096;
    private static final int MIN_MATCH = 4;
    private static final int MAX_MATCH = 100;
    private static final int MAX_TRIES = 8;

    static byte[][] inputs = {text(61), text(62), text(63), text(64)};

    record Node(int weight, int symbol, Node zero, Node one) {}

    static final class BitWriter {
        private final ByteArrayOutputStream out = new ByteArrayOutputStream();
        private long pending;
        private int count;

        void write(int bits, int length) {
            pending = pending << length | bits;
            for (count += length; count >= 8; count -= 8) {
                out.write((int) (pending >>> (count - 8)));
            }
        }

        byte[] finish() {
            write(0, 7);
            return out.toByteArray();
        }
    }

    static byte[] text(long seed) {
        Harness.Rng rng = new Harness.Rng(seed);
        StringBuilder out = new StringBuilder();
        while (out.length() < 12_000) {
            out.append(Integer.toString(7919 * rng.next(1 + rng.next(300)), 36)).append(rng.next(9) == 0 ? ".\n" : " ");
        }
        return out.toString().getBytes(StandardCharsets.US_ASCII);
    }

    static byte[] findMatches(byte[] in) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int[] latest = new int[WINDOW];
        int[] previous = new int[in.length];
        Arrays.fill(latest, -WINDOW);
        for (int at = 0; at < in.length; ) {
            int best = 0;
            int distance = 0;
            if (at + MIN_MATCH <= in.length) {
                int hash = (in[at] << 8 ^ in[at + 1] << 4 ^ in[at + 2]) & (WINDOW - 1);
                int limit = Math.min(MAX_MATCH, in.length - at);
                int from = previous[at] = latest[hash];
                latest[hash] = at;
                for (int tries = 0; tries < MAX_TRIES && at - from < WINDOW; tries++, from = previous[from]) {
                    int length = 0;
                    while (length < limit && in[from + length] == in[at + length]) {
                        length++;
                    }
                    if (length > best) {
                        best = length;
                        distance = at - from;
                    }
                }
            }
            if (best >= MIN_MATCH) {
                out.write(0x80 | best);
                out.write(distance >> 8);
                out.write(distance);
                at += best;
            } else {
                out.write(in[at++]);
            }
        }
        return out.toByteArray();
    }

    static byte[] expandMatches(byte[] in, int size) {
        byte[] out = new byte[size];
        for (int at = 0, end = 0; at < in.length; ) {
            int token = in[at++];
            if (token >= 0) {
                out[end++] = (byte) token;
                continue;
            }
            int distance = (in[at++] & 0xff) << 8 | in[at++] & 0xff;
            for (int n = token & 0x7f; n > 0; n--, end++) {
                out[end] = out[end - distance];
            }
        }
        return out;
    }

    static Node huffmanTree(byte[] in) {
        int[] counts = new int[256];
        for (byte b : in) {
            counts[b & 0xff]++;
        }
        PriorityQueue<Node> queue = new PriorityQueue<>(Comparator.comparingInt(Node::weight));
        for (int symbol = 0; symbol < counts.length; symbol++) {
            if (counts[symbol] > 0) {
                queue.add(new Node(counts[symbol], symbol, null, null));
            }
        }
        while (queue.size() > 1) {
            Node zero = queue.poll();
            Node one = queue.poll();
            queue.add(new Node(zero.weight + one.weight, -1, zero, one));
        }
        return queue.poll();
    }

    static void assignCodes(Node node, int code, int length, int[] codes, int[] lengths) {
        if (node.symbol >= 0) {
            codes[node.symbol] = code;
            lengths[node.symbol] = length;
        } else {
            assignCodes(node.zero, code << 1, length + 1, codes, lengths);
            assignCodes(node.one, code << 1 | 1, length + 1, codes, lengths);
        }
    }

    static byte[] encode(byte[] in, Node tree) {
        int[] codes = new int[256];
        int[] lengths = new int[256];
        assignCodes(tree, 0, 0, codes, lengths);
        BitWriter out = new BitWriter();
        for (byte b : in) {
            out.write(codes[b & 0xff], lengths[b & 0xff]);
        }
        return out.finish();
    }

    static byte[] decode(byte[] in, Node tree, int size) {
        byte[] out = new byte[size];
        for (int i = 0, bit = 0; i < size; i++) {
            Node node = tree;
            for (; node.symbol < 0; bit++) {
                node = (in[bit >> 3] >> (7 - (bit & 7)) & 1) == 0 ? node.zero : node.one;
            }
            out[i] = (byte) node.symbol;
        }
        return out;
    }

    static long roundTrip(byte[] input) {
        byte[] tokens = findMatches(input);
        Node tree = huffmanTree(tokens);
        byte[] packed = encode(tokens, tree);
        if (!Arrays.equals(input, expandMatches(decode(packed, tree, tokens.length), input.length))) {
            throw new AssertionError("the text changed");
        }
        return Arrays.hashCode(packed);
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("compression", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + roundTrip(inputs[r % inputs.length]);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
