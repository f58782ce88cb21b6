import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.jar.*;
import java.util.zip.*;

/** Checksums, compression down to its very bytes, damaged data, and archives. */
public class ZipsAndJars {
    static final byte[] TEXT = text();

    static byte[] text() {
        var random = new Random(7);
        var text = new StringBuilder();
        for (int i = 0; i < 5000; i++) {
            text.append("word").append(random.nextInt(1 + i % 300)).append(' ');
        }
        return text.toString().getBytes();
    }

    public static void main(String[] args) throws Exception {
        for (Checksum sum : List.of(new CRC32(), new Adler32(), new CRC32C())) {
            sum.update(0x1ab);
            sum.update(TEXT, 3, 1000);
            sum.update(direct(TEXT).position(17));
            System.out.println(Long.toHexString(sum.getValue()));
        }
        for (int level : new int[] {0, 1, 6, 9}) {
            byte[] packed = deflate(new Deflater(level, level == 1));
            System.out.println("level " + level + ": " + packed.length + " " + Arrays.hashCode(packed));
        }
        buffersAndDictionary();
        damage();
        archives();
    }

    static ByteBuffer direct(byte[] bytes) {
        return ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
    }

    static byte[] deflate(Deflater deflater) throws IOException {
        var packed = new ByteArrayOutputStream();
        try (var out = new DeflaterOutputStream(packed, deflater, 100, true)) {
            out.write(TEXT, 0, 20_000);
            out.flush();
            deflater.setStrategy(Deflater.HUFFMAN_ONLY);
            out.write(TEXT, 20_000, TEXT.length - 20_000);
        }
        deflater.end();
        return packed.toByteArray();
    }

    static void buffersAndDictionary() throws DataFormatException {
        byte[] dictionary = Arrays.copyOf(TEXT, 500);
        var deflater = new Deflater();
        deflater.setDictionary(direct(dictionary));
        deflater.setInput(direct(TEXT));
        deflater.finish();
        ByteBuffer packed = ByteBuffer.allocateDirect(TEXT.length), unpacked = ByteBuffer.allocate(TEXT.length);
        System.out.println(deflater.deflate(packed) + " " + deflater.finished() + " " + deflater.getAdler());

        var inflater = new Inflater();
        inflater.setInput(packed.flip());
        System.out.println(inflater.inflate(unpacked) + " " + inflater.needsDictionary() + " " + inflater.getAdler());
        Attempt.run("wrong dictionary", () -> inflater.setDictionary(new byte[3]));
        inflater.setDictionary(dictionary);
        System.out.println(inflater.inflate(unpacked) + " " + inflater.finished() + " " + Arrays.equals(unpacked.array(), TEXT));
        Attempt.show("level 12", () -> new Deflater(12));
    }

    static void damage() throws IOException {
        byte[] packed = deflate(new Deflater());
        var inflater = new Inflater();
        for (int place : new int[] {0, 3, packed.length - 1}) {
            byte[] damaged = packed.clone();
            damaged[place] ^= 0x55;
            inflater.reset();
            inflater.setInput(damaged);
            Attempt.show("damaged at " + place, () -> inflater.inflate(new byte[TEXT.length]));
            System.out.println(inflater.getBytesRead() + " " + inflater.getBytesWritten());
        }
        Attempt.show("cut short", () -> new InflaterInputStream(new ByteArrayInputStream(packed, 0, 99)).readAllBytes());
    }

    static void archives() throws IOException {
        var manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Main-Class", "Nobody");
        try (var jar = new JarOutputStream(new FileOutputStream("test.jar"), manifest)) {
            jar.putNextEntry(new JarEntry("text.gz"));
            var gzip = new GZIPOutputStream(jar);
            gzip.write(TEXT);
            gzip.finish();
        }
        try (var jar = new JarFile("test.jar")) {
            jar.stream().forEach(entry -> System.out.println(entry + " " + entry.getSize() + " " + entry.getCompressedSize()));
            byte[] text = new GZIPInputStream(jar.getInputStream(jar.getEntry("text.gz"))).readAllBytes();
            System.out.println(Arrays.equals(text, TEXT) + " " + jar.getManifest().getMainAttributes().getValue("Main-Class"));
        }
        new FileOutputStream("test.jar").close();
        Attempt.show("empty", () -> new ZipFile("test.jar"));
        new File("test.jar").delete();
    }
}
