// Touching what is no longer in a mapped file throws, sooner or later, and leaves the mapping whole.
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.function.IntSupplier;

public final class MappedFileCutShort {
    static final int SIZE = 1 << 16;
    static MappedByteBuffer buffer;

    static int sum(int from) {
        int sum = 0;
        for (int i = from; i < from + 64; i++) sum += buffer.get(i);
        return sum;
    }

    static void expectFault(String name, IntSupplier touch) {
        try {
            while (true) {
                touch.getAsInt();
                Thread.yield();
            }
        } catch (InternalError e) {
            System.out.println(name + " failed, and the first byte is " + buffer.get(0));
        }
    }

    public static void main(String[] args) throws Exception {
        Path path = Files.createTempFile("mapped", ".bin");
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            buffer = channel.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            buffer.put(0, (byte) 7);
            channel.truncate(100);
            expectFault("read", () -> buffer.get(SIZE - 1));
            expectFault("write", () -> buffer.putLong(SIZE / 2, 1).limit());
            expectFault("copy", () -> buffer.get(0, new byte[SIZE]).limit());

            long total = 0;
            for (int i = 0; i < 20_000; i++) total += sum(0);
            System.out.println(total);
            expectFault("hot read", () -> sum(SIZE / 2));

            channel.write(java.nio.ByteBuffer.wrap(new byte[] {9}), SIZE - 1);
            buffer.put(1, (byte) 8);
            System.out.println(buffer.get(SIZE - 1) + " " + Files.readAllBytes(path)[1]);
        } finally {
            Files.delete(path);
        }
    }
}
