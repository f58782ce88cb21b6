import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.CRC32C;

/** Digests, Base64 and products of big numbers, hot, at every short length and with carries that run all the way. */
public class LibraryKernels {
    static final Random RANDOM = new Random(1);

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static long decoded(Base64.Decoder decoder, byte[] digits, byte[] into) {
        try {
            return Arrays.hashCode(Arrays.copyOf(into, decoder.decode(digits, into)));
        } catch (IllegalArgumentException e) {
            // What has been written by now is not specified, and on HotSpot depends on the tier.
            return e.getMessage().hashCode();
        }
    }

    static long base64(Base64.Encoder encoder, Base64.Decoder decoder, int length) {
        byte[] digits = encoder.encode(bytes(length));
        long sum = Arrays.hashCode(digits) + decoded(decoder, digits, new byte[length + length % 5]);
        if (length > 0) {
            digits[RANDOM.nextInt(digits.length)] = (byte) RANDOM.nextInt();
        }
        return sum * 31 + decoded(decoder, digits, new byte[length]);
    }

    static BigInteger number() {
        int bits = 1 + RANDOM.nextInt(RANDOM.nextInt(50) == 0 ? 3000 : 300);
        BigInteger ones = BigInteger.ONE.shiftLeft((bits + 31) & -32).subtract(BigInteger.ONE);
        return RANDOM.nextInt(3) == 0 ? ones : new BigInteger(bits, RANDOM);
    }

    public static void main(String[] args) throws Exception {
        for (String algorithm : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-512")) {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            byte[] message = bytes(3000);
            for (int start = 0; start < 150; start++) {
                digest.update(digest.digest());
                digest.update(message, start, message.length - 3 * start);
            }
            System.out.println(algorithm + " " + HexFormat.of().formatHex(digest.digest()));
        }
        CRC32C checksum = new CRC32C();
        long plain = 0, forUrls = 0, inLines = 0, products = 0, powers = 0;
        for (int round = 0; round < 2500; round++) {
            checksum.update(bytes(50), round % 9, round % 41);
            plain = plain * 31 + base64(Base64.getEncoder(), Base64.getDecoder(), round % 70);
            forUrls = forUrls * 31 + base64(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder(), round % 70);
            inLines = inLines * 31 + base64(Base64.getMimeEncoder(), Base64.getMimeDecoder(), round % 130);
            BigInteger x = number(), y = number();
            products = products * 31 + x.multiply(y).hashCode() + x.multiply(x).hashCode() + y.pow(3).hashCode();
            powers = powers * 31 + x.modPow(BigInteger.valueOf(round), y.setBit(0)).hashCode();
        }
        System.out.println(List.of(checksum.getValue(), plain, forUrls, inLines, products, powers));
    }
}
