import java.io.*;
import java.nio.file.*;
import java.util.*;

/** The environment and child processes. A thread that waits for one must not stop the others. */
public class ChildProcesses {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getenv().containsKey("PATH") + " " + System.getenv("NO_SUCH_VARIABLE"));

        var shell = new ProcessBuilder("sh", "-c", "echo \"$GREETING|$1|$2|$HOME\"; pwd; echo problem >&2; exit 3", "sh", "", "a b");
        shell.environment().clear();
        shell.environment().put("GREETING", "x=y");
        report(shell.directory(new File("/proc")).redirectErrorStream(true).start());

        File script = Files.writeString(Path.of("script"), "echo no interpreter named $1\n").toFile();
        Attempt.show("not executable", () -> new ProcessBuilder("./script").start());
        script.setExecutable(true);
        new ProcessBuilder("./script", "here").redirectOutput(new File("log")).start().waitFor();
        report(new ProcessBuilder("cat").redirectInput(new File("log")).start());
        System.out.println(script.delete() + " " + new File("log").delete());
        Attempt.show("missing", () -> new ProcessBuilder("no-such-program").start());

        Process cat = new ProcessBuilder("cat").start();
        Thread feeder = new Thread(() -> {
            try (var input = cat.getOutputStream()) {
                input.write(new byte[1 << 20]);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        feeder.start();
        System.out.println(cat.getInputStream().readAllBytes().length + " " + cat.waitFor());

        Process idle = new ProcessBuilder("cat", "-u").start();
        idle.getOutputStream().write('x');
        idle.getOutputStream().flush();
        System.out.println((char) idle.getInputStream().read() + " " + Arrays.toString(idle.info().arguments().orElseThrow()));
        ProcessHandle self = ProcessHandle.current();
        System.out.println(idle.toHandle().parent().orElseThrow().equals(self) + " " + self.children().count());
        idle.toHandle().destroy();
        System.out.println(idle.waitFor() + " " + idle.isAlive());
    }

    static void report(Process process) throws Exception {
        System.out.println(new String(process.getInputStream().readAllBytes()) + "exit " + process.waitFor());
    }
}
