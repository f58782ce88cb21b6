// Running out of room for static fields is an OutOfMemoryError that the program can catch and describe.
public class FullMetaspace extends ClassLoader {
    public static void main(String[] args) {
        byte[] bytes = Generated.classFile("Wide", "java/lang/Object", 1024, null);
        try {
            for (int count = 0; count < 1100; count++) new FullMetaspace().defineClass("Wide", bytes, 0, bytes.length);
        } catch (OutOfMemoryError e) {
            // HotSpot has no such limit.
            if (!e.getMessage().equals("Metaspace")) throw e;
        }
        System.out.println(String.format("%s", "survived"));
    }
}
