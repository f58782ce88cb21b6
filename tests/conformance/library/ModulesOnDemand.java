// Each check needs the module system in its own way. With an argument, only that check runs, so it is the one to start it.
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.spi.FileSystemProvider;
import java.text.Normalizer;
import java.time.ZoneId;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

public final class ModulesOnDemand {
    static final Module EARLY_BASE = Object.class.getModule();

    static int fromTheBottomOfTheStack() {
        try {
            return fromTheBottomOfTheStack();
        } catch (StackOverflowError e) {
            return ModuleLayer.boot().findModule("java.sql").get().getName().length();
        }
    }

    static Object fromThreads() throws Exception {
        List<FutureTask<Boolean>> tasks = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            tasks.add(new FutureTask<>(() -> EARLY_BASE.isExported("java.util")));
            new Thread(tasks.get(i)).start();
        }
        return List.of(tasks.get(0).get(), tasks.get(1).get(), tasks.get(2).get(), tasks.get(3).get());
    }

    public static void main(String[] args) {
        Map<String, Callable<?>> checks = new TreeMap<>();
        checks.put("base", () -> EARLY_BASE.getLayer().findModule("java.base").get() == EARLY_BASE);
        checks.put("charset", () -> Charset.forName("x-MacRoman") + " " + Charset.isSupported("IBM1047"));
        checks.put("context", () -> Thread.currentThread().getContextClassLoader().getResource("ModulesOnDemand.class") != null);
        // Thousands of compiled frames would each be deoptimised for their handler, so this one runs only by name.
        if (args.length > 0) {
            checks.put("deep", ModulesOnDemand::fromTheBottomOfTheStack);
        }
        checks.put("descriptor", () -> EARLY_BASE.getDescriptor().exports().size() + " " + EARLY_BASE.isOpen("java.lang"));
        checks.put("filesystems", () -> FileSystems.getDefault().provider().getScheme()
            + FileSystemProvider.installedProviders().stream().map(FileSystemProvider::getScheme).sorted().toList());
        checks.put("loaders", () -> java.sql.Date.class.getClassLoader().getName() + " " + java.util.logging.Level.class.getClassLoader()
            + " " + Class.forName("com.sun.source.tree.Tree").getClassLoader().getName() + " " + java.sql.Date.class.getProtectionDomain().getCodeSource());
        checks.put("locale", () -> String.format(Locale.GERMANY, "%,.2f", 1234.5));
        checks.put("logger", () -> System.getLogger("x").getClass().getModule());
        checks.put("normalizer", () -> Normalizer.normalize("é", Normalizer.Form.NFD).length());
        checks.put("package", () -> String.class.getPackage() + " " + String.class.getPackage().isSealed() + " " + ModulesOnDemand.class.getPackage());
        checks.put("reflection", () -> Class.forName("jdk.internal.misc.VM").getMethod("initLevel").invoke(null));
        checks.put("resource", () -> Object.class.getResource("Object.class") + " " + Object.class.getResource("Object.class").openStream().read());
        checks.put("services", () -> ServiceLoader.load(java.util.spi.ToolProvider.class).stream().anyMatch(tool -> tool.get().name().equals("jar")));
        checks.put("threads", ModulesOnDemand::fromThreads);
        checks.put("zones", () -> ZoneId.of("Asia/Tokyo").getDisplayName(java.time.format.TextStyle.FULL, Locale.FRANCE).length());
        checks.forEach((name, check) -> {
            if (args.length == 0 || args[0].equals(name)) {
                Outcome.show(name, check);
            }
        });
    }
}
