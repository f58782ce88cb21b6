import java.io.*;
import java.util.*;

/** java.io in the working directory: streams, random access and File, with their failures. */
public class StreamsAndFiles {
    public static void main(String[] args) throws Exception {
        File folder = new File("folder"), file = new File(folder, "data.bin");
        System.out.println(folder.mkdir() + " " + folder.mkdir() + " " + file.createNewFile() + " " + file.createNewFile());
        streams(file);
        randomAccess(file);
        metadata(folder, file);
        System.out.println("console " + (System.console() == null) + ", input " + System.in.read());
    }

    static void streams(File file) throws IOException {
        byte[] data = new byte[100_000];
        new Random(1).nextBytes(data);
        try (var out = new FileOutputStream(file)) {
            out.write(0x1ff);
            out.write(data, 1, data.length - 1);
            out.getFD().sync();
            Attempt.run("write past the end", () -> out.write(data, 99_999, 2));
            Attempt.run("write overflowing", () -> out.write(data, 1, Integer.MAX_VALUE));
        }
        try (var out = new FileOutputStream(file, true)) {
            out.write(new byte[] {1, 2, 3});
        }
        var in = new FileInputStream(file);
        System.out.println(in.available() + " " + in.read() + " " + in.skip(9) + " " + in.read(data, 0, 0));
        System.out.println(Arrays.hashCode(in.readNBytes(10)) + " " + Arrays.hashCode(in.readAllBytes()));
        System.out.println(in.read() + " " + in.read(data) + " " + in.skip(5) + " " + in.available());
        Attempt.show("skip before the start", () -> in.skip(-1_000_000));
        Attempt.show("negative offset", () -> in.read(data, -1, 1));
        Attempt.show("write to a reader's descriptor", () -> {
            new FileOutputStream(in.getFD()).write(1);
            return "written";
        });
        in.close();
        in.close();
        Attempt.show("read when closed", in::read);
        Attempt.show("available when closed", in::available);
        Attempt.show("missing", () -> new FileInputStream("missing"));
        Attempt.show("folder", () -> new FileInputStream("folder"));
        Attempt.show("under a file", () -> new FileOutputStream(new File(file, "x")));
        Attempt.show("nul", () -> new FileInputStream("a\0b"));
        Attempt.show("long name", () -> new File("x".repeat(300)).createNewFile());
    }

    static void randomAccess(File file) throws IOException {
        try (var access = new RandomAccessFile(file, "rws")) {
            access.seek(200_000);
            access.writeLong(-2);
            access.writeUTF("żółw");
            System.out.println(access.length() + " " + access.getFilePointer());
            access.seek(199_999);
            System.out.println(access.read() + " " + access.readLong() + " " + access.readUTF().hashCode() + " " + access.read());
            access.setLength(10);
            System.out.println(access.length() + " " + access.getFilePointer());
            Attempt.run("negative length", () -> access.setLength(-1));
        }
        try (var access = new RandomAccessFile(file, "r")) {
            Attempt.run("write when read-only", () -> access.write(1));
        }
        Attempt.show("missing", () -> new RandomAccessFile("missing", "r"));
    }

    static void metadata(File folder, File file) throws IOException {
        System.out.println(file.length() + " " + file.isFile() + " " + folder.isDirectory() + " " + file.canExecute());
        System.out.println(file.setLastModified(1_234_567_890_123L) + " " + file.lastModified());
        System.out.println(file.setExecutable(true) + " " + file.canExecute() + " " + file.setReadOnly());
        File missing = new File("missing");
        System.out.println(missing.length() + " " + missing.lastModified() + " " + missing.list() + " " + missing.delete()
                + " " + missing.setReadable(true) + " " + missing.getTotalSpace() + " " + (folder.getTotalSpace() > 0));
        String here = new File(".").getCanonicalPath();
        for (String path : List.of("folder/../folder/./data.bin", "folder/no/such/../file", "folder/data.bin/x")) {
            System.out.println(new File(path).getCanonicalPath().substring(here.length()));
        }
        File foreign = new File(folder, "ünï ☕.txt");
        System.out.println(file.renameTo(foreign) + " " + foreign.length() + " " + Arrays.hashCode(folder.list()));
        System.out.println(folder.delete() + " " + foreign.delete() + " " + folder.delete() + " " + folder.exists());
    }
}
