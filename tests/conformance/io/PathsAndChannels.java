import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.*;

import java.io.IOException;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.*;

/** java.nio in the working directory: paths, attributes, channels, mapped buffers, pipes and the watch service. */
public class PathsAndChannels {
    public static void main(String[] args) throws Exception {
        Path root = Path.of("root");
        Files.createDirectories(root.resolve("a/b"));
        Path file = Files.writeString(root.resolve("file"), "0123456789".repeat(1000));
        paths(root, file);
        attributes(root, file);
        channels(root, file);
        pipes();
        watch(root);
        byte[] noise = new byte[32];
        new SecureRandom().nextBytes(noise);
        System.out.println("random " + !Arrays.equals(noise, new byte[32]));
        try (var paths = Files.walk(root)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                System.out.println("deleted " + path + " " + Files.deleteIfExists(path));
            }
        }
    }

    static void paths(Path root, Path file) throws IOException {
        Path link = Files.createSymbolicLink(root.resolve("link"), Path.of("file"));
        Path twin = Files.createLink(root.resolve("twin"), file);
        System.out.println(Files.readSymbolicLink(link) + " " + link.toRealPath().getFileName() + " " + Files.isSameFile(twin, link));
        Path copy = Files.copy(file, root.resolve("copy"), StandardCopyOption.COPY_ATTRIBUTES);
        System.out.println(Files.mismatch(file, Files.move(copy, root.resolve("a/moved"))) + " " + Files.exists(copy));
        Attempt.show("missing", () -> Files.readAllBytes(root.resolve("missing")));
        Attempt.show("exists", () -> Files.createFile(file));
        Attempt.show("folder", () -> Files.readString(root));
        Attempt.show("not a link", () -> Files.readSymbolicLink(file));
        Attempt.show("not a folder", () -> Files.list(file));
        Attempt.show("under a file", () -> Files.createDirectory(file.resolve("x")));
        Attempt.run("not empty", () -> Files.delete(root));
        try (var folder = (SecureDirectoryStream<Path>) Files.newDirectoryStream(root)) {
            folder.move(Path.of("twin"), folder, Path.of("renamed"));
            System.out.println(folder.getFileAttributeView(Path.of("renamed"), BasicFileAttributeView.class).readAttributes().size());
            folder.deleteFile(Path.of("renamed"));
        }
    }

    static void attributes(Path root, Path file) throws IOException {
        Files.setLastModifiedTime(file, FileTime.from(Instant.parse("2001-02-03T04:05:06.123456789Z")));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        var posix = Files.readAttributes(file, PosixFileAttributes.class);
        System.out.println(posix.lastModifiedTime() + " " + PosixFilePermissions.toString(posix.permissions()) + " " + posix.size());
        Path link = root.resolve("link");
        Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS).setTimes(FileTime.fromMillis(5000), null, null);
        System.out.println(Files.getLastModifiedTime(link, NOFOLLOW_LINKS) + " " + Files.getAttribute(file, "unix:nlink"));
        Files.setOwner(file, posix.owner());
        var accounts = root.getFileSystem().getUserPrincipalLookupService();
        Attempt.show("root", () -> accounts.lookupPrincipalByName("root") + " " + accounts.lookupPrincipalByGroupName("root"));
        Attempt.show("nobody at all", () -> accounts.lookupPrincipalByName("no such user"));
        System.out.println(Files.isReadable(file) + " " + Files.isExecutable(file) + " " + Files.isDirectory(root));
        Attempt.show("store", () -> Files.getFileStore(Path.of("/proc")).type());
    }

    static void channels(Path root, Path file) throws IOException {
        try (var from = FileChannel.open(file); var to = FileChannel.open(root.resolve("target"), CREATE, READ, WRITE)) {
            System.out.println(from.transferTo(5, 100, to) + " " + to.transferFrom(from, 100, 50) + " " + to.size() + " " + to.position());
            ByteBuffer[] parts = {ByteBuffer.allocate(3), ByteBuffer.allocateDirect(4)};
            System.out.println(from.read(parts) + " " + from.read(ByteBuffer.allocate(1), 1 << 20) + " " + from.position());
            System.out.println(to.write(new ByteBuffer[] {parts[1].flip(), parts[0].flip()}) + " " + to.write(parts[0].flip(), 0));

            MappedByteBuffer shared = to.map(FileChannel.MapMode.READ_WRITE, 1, 9000);
            shared.putLong(8000, 0x0102030405060708L).put(0, (byte) '!');
            shared.force().load();
            to.map(FileChannel.MapMode.PRIVATE, 0, 10).put(0, (byte) '?');
            System.out.println(to.size() + " " + shared.order(ByteOrder.LITTLE_ENDIAN).getInt(8002) + " " + shared.isLoaded());
            try (FileLock lock = to.lock()) {
                Attempt.show("lock twice", to::tryLock);
            }
            to.truncate(110).force(true);
            Attempt.show("map past the end", () -> from.map(FileChannel.MapMode.READ_ONLY, 0, 1 << 20));
        }
        System.out.println(Files.readString(root.resolve("target")));
    }

    /** Each side outruns the pipe's buffer, so it must wait while the other thread runs. */
    static void pipes() throws Exception {
        Pipe pipe = Pipe.open();
        Thread writer = new Thread(() -> Attempt.run("writer", () -> {
            ByteBuffer data = ByteBuffer.allocate(300_000);
            while (data.hasRemaining()) {
                pipe.sink().write(data);
            }
        }));
        writer.start();
        ByteBuffer received = ByteBuffer.allocate(300_000);
        while (received.hasRemaining()) {
            pipe.source().read(received);
        }
        writer.join();
        pipe.source().configureBlocking(false);
        System.out.println("nothing yet " + pipe.source().read(received.clear()));
        pipe.source().configureBlocking(true);

        Thread reader = new Thread(() -> Attempt.show("interrupted", () -> pipe.source().read(received)));
        reader.start();
        Thread.sleep(20);
        reader.interrupt();
        reader.join();
    }

    static void watch(Path root) throws Exception {
        try (WatchService service = root.getFileSystem().newWatchService()) {
            root.register(service, StandardWatchEventKinds.ENTRY_CREATE);
            Files.createFile(root.resolve("new"));
            service.take().pollEvents().forEach(event -> System.out.println(event.kind() + " " + event.context()));
        }
    }
}
