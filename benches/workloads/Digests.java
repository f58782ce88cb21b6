// Measures hashing and encoding: the library's digests, checksums and Base64, and two hashes written out in Java.
// An op takes 16 messages of up to 4000 bytes through them all.
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

public final class Digests {
    static byte[][][] batches = {messages(111), messages(112), messages(113), messages(114)};

    static byte[][] messages(long seed) {
        Random random = new Random(seed);
        byte[][] messages = new byte[16][];
        for (int i = 0; i < messages.length; i++) {
            messages[i] = new byte[20 + random.nextInt(3980)];
            random.nextBytes(messages[i]);
        }
        return messages;
    }

    static long fnv(byte[] message) {
        long hash = 0xcbf29ce484222325L;
        for (byte b : message) {
            hash = (hash ^ (b & 0xff)) * 0x100000001b3L;
        }
        return hash;
    }

    static int mixWords(byte[] message) {
        ByteBuffer words = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
        int hash = message.length;
        while (words.remaining() >= Integer.BYTES) {
            hash ^= Integer.rotateLeft(words.getInt() * 0xcc9e2d51, 15) * 0x1b873593;
            hash = Integer.rotateLeft(hash, 13) * 5 + 0xe6546b64;
        }
        return hash ^ hash >>> 16;
    }

    static String digest(String algorithm, byte[] message) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(message));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static long fingerprint(byte[][] messages) {
        long total = 0;
        for (byte[] original : messages) {
            byte[] message = Base64.getDecoder().decode(Base64.getEncoder().encodeToString(original));
            for (String algorithm : List.of("SHA-256", "SHA-1", "MD5")) {
                total = total * 31 + digest(algorithm, message).hashCode();
            }
            for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
                checksum.update(message);
                total = total * 31 + checksum.getValue();
            }
            total += fnv(message) + mixWords(message);
        }
        return total;
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("digests", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + fingerprint(batches[r % batches.length]);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
