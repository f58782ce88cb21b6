import java.nio.charset.StandardCharsets;
import java.util.*;

/** The library's loops over text and arrays, hot, with every short length and an odd character at every place. */
public class StringLoops {
    static final char[] ODD = {'x', '\0', '\u007f', '\u0080', '\u00ff', '\u0100', '\u8078'};

    static long text(char[] chars, String plain) {
        String text = new String(chars);
        StringBuilder wide = new StringBuilder("\u2603").append(text).append(plain);
        long sum = text.hashCode() + Arrays.hashCode(text.toCharArray()) + wide.substring(1).hashCode();
        sum = sum * 31 + text.compareTo(plain) + 3 * plain.compareTo(text + "a") + (text.equals(plain) ? 7 : 0);
        for (int from = -1; from < chars.length + 3; from += 5) {
            sum = sum * 31 + text.indexOf('x', from) + 3 * text.indexOf(0x178, from) + 5 * text.indexOf(0xff, from);
            sum = sum * 31 + text.indexOf("bcx", from) + 3 * text.indexOf("x", from) + 5 * text.indexOf("", from);
        }
        for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1)) {
            byte[] bytes = wide.toString().getBytes(charset);
            sum = sum * 31 + new String(text.getBytes(charset), charset).hashCode() + Arrays.hashCode(bytes);
            sum = sum * 31 + charset.encode(java.nio.CharBuffer.wrap(chars)).hashCode();
        }
        return sum * 31 + Arrays.mismatch(chars, plain.toCharArray());
    }

    static long numbers(int length, int place) {
        int[] ints = new int[length + 1];
        long[] longs = new long[length + 1];
        ints[place] = 1 << 30;
        longs[place] = 1L << 60;
        return Arrays.mismatch(ints, new int[length]) * 100 + Arrays.compare(longs, 1, length + 1, new long[length], 0, length);
    }

    static int copy(String text, int count) {
        try {
            text.getChars(0, count, new char[8], 1);
            return 0;
        } catch (IndexOutOfBoundsException e) {
            return 1;
        }
    }

    public static void main(String[] args) {
        for (char odd : ODD) {
            long sum = 0;
            for (int length = 0; length < 40; length++) {
                String plain = "abc".repeat(14).substring(0, length);
                for (int place = 0; place <= length; place++) {
                    char[] chars = plain.toCharArray();
                    Arrays.fill(chars, place, Math.min(place + 1, length), odd);
                    sum = sum * 31 + text(chars, plain) + numbers(length, place) + copy(plain, place);
                }
            }
            System.out.println((int) odd + " " + sum);
        }
    }
}
