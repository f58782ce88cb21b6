// sun.misc.Unsafe, as libraries use it.
import java.lang.reflect.Field;
import java.util.Arrays;
import sun.misc.Unsafe;

public final class UnsafeAccess {
    static Object shared = "first";
    static short small = -2;
    static Object garbage;
    final long fixed;
    Object link;

    UnsafeAccess() {
        fixed = 7;
    }

    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);

        UnsafeAccess bare = (UnsafeAccess) unsafe.allocateInstance(UnsafeAccess.class);
        long fixed = unsafe.objectFieldOffset(UnsafeAccess.class.getDeclaredField("fixed"));
        System.out.println(unsafe.compareAndSwapLong(bare, fixed, 7, 1) + " " + unsafe.getAndAddLong(bare, fixed, -5) + " " + bare.fixed);
        Outcome.show("abstract", () -> unsafe.allocateInstance(Number.class));

        // Once the holder is old, only the write barrier keeps what is stored in it alive.
        System.gc();
        unsafe.putObject(bare, unsafe.objectFieldOffset(UnsafeAccess.class.getDeclaredField("link")), new int[] {4, 2});
        Field shared = UnsafeAccess.class.getDeclaredField("shared");
        unsafe.putObject(unsafe.staticFieldBase(shared), unsafe.staticFieldOffset(shared), new StringBuilder("second"));
        for (int i = 0; i < 2000; i++) {
            garbage = new byte[4096];
        }
        System.out.println(Arrays.toString((int[]) bare.link) + " " + UnsafeAccess.shared);
        System.out.println(unsafe.getShort(UnsafeAccess.class, unsafe.staticFieldOffset(UnsafeAccess.class.getDeclaredField("small"))));

        long block = unsafe.allocateMemory(8);
        unsafe.putLong(block, 0x0102030405060708L);
        block = unsafe.reallocateMemory(block, 1 << 16);
        unsafe.setMemory(block + 8, 2, (byte) -1);
        byte[] copy = new byte[10];
        unsafe.copyMemory(null, block, copy, Unsafe.ARRAY_BYTE_BASE_OFFSET, copy.length);
        unsafe.freeMemory(block);
        System.out.println(Arrays.toString(copy) + " " + unsafe.getInt(copy, Unsafe.ARRAY_BYTE_BASE_OFFSET + 5L));
        Outcome.showClass("too much", () -> unsafe.allocateMemory(1L << 60));
    }
}
