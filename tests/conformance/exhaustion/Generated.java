import java.io.*;

/** Makes class files that differ only in their names. */
final class Generated {
    /** A class with this many static fields. Unless `next` is null, its initialiser reads the first of that class's. */
    static byte[] classFile(String name, String parent, int fields, String next) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(0xCAFEBABE);
            shorts(out, 0, 49, 14 + fields);
            for (String text : new String[] {name, parent, next == null ? name : next, "I", "<clinit>", "()V", "Code"}) utf8(out, text);
            for (int i = 1; i <= 3; i++) { out.write(7); shorts(out, i); }
            out.write(12);
            shorts(out, 13, 4);
            out.write(9);
            shorts(out, 10, 11);
            for (int i = 0; i <= fields; i++) utf8(out, "f".concat(Integer.toString(i)));
            shorts(out, 0x21, 8, 9, 0, fields);
            for (int i = 0; i < fields; i++) shorts(out, 9, 13 + i, 4, 0);
            if (next == null) {
                shorts(out, 0);
            } else {
                shorts(out, 1, 8, 5, 6, 1, 7, 0, 17, 1, 0, 0, 5);
                out.write(new byte[] {(byte) 0xb2, 0, 12, 0x57, (byte) 0xb1}); // getstatic, pop, return
                shorts(out, 0, 0);
            }
            shorts(out, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void utf8(DataOutputStream out, String text) throws IOException {
        out.write(1);
        out.writeUTF(text);
    }

    private static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) out.writeShort(value);
    }
}
