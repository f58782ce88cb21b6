// Class loaders of the program's own, hidden classes, and proxies.
import java.io.*;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.function.*;

public final class OwnLoaders {
    private static int secret = 41;

    static final class Namesake {
        static Namesake last = new Namesake();
    }

    public static final class Plugin implements Supplier<String> {
        static int instances;

        @Override
        public String get() {
            Supplier<Integer> count = () -> ++instances;
            return "instance " + count.get();
        }
    }

    public static final class Nestmate implements IntSupplier {
        @Override
        public int getAsInt() {
            return secret + 1;
        }
    }

    interface Greeter {
        String name();

        default String greet() {
            return "hello " + name();
        }
    }

    static byte[] bytesOf(Class<?> type) throws IOException {
        try (InputStream in = type.getResourceAsStream(type.getName() + ".class")) {
            return in.readAllBytes();
        }
    }

    static final class Definer extends ClassLoader {
        Definer() {
            super("definer", OwnLoaders.class.getClassLoader());
        }

        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }

        Class<?> defineDirect(byte[] bytes) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(bytes.length + 3).position(3).put(bytes).position(3);
            return defineClass(null, buffer, null);
        }
    }

    static Object make(Class<?> type) throws Exception {
        return type.getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        byte[] plugin = bytesOf(Plugin.class);
        String name = Plugin.class.getName();
        Definer definer = new Definer();
        Class<?> first = definer.define(name, plugin);
        for (Class<?> type : List.of(first, first, new Definer().defineDirect(plugin), Plugin.class)) {
            System.out.println(((Supplier<?>) make(type)).get() + " " + type.getClassLoader().getName());
        }
        Outcome.show("cast", () -> (Plugin) make(first));
        Outcome.showClass("twice", () -> definer.define(name, plugin));
        Outcome.show("wrong name", () -> definer.define("Other", plugin));
        Outcome.show("prohibited", () -> definer.define("java.lang.Mine", plugin));
        Outcome.showClass("truncated", () -> definer.define(null, Arrays.copyOf(plugin, 40)));
        Outcome.show("missing", () -> definer.loadClass("no.Such"));

        URL home = OwnLoaders.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader isolated = new URLClassLoader(new URL[] {home}, ClassLoader.getPlatformClassLoader())) {
            Class<?> again = isolated.loadClass(name);
            System.out.println((again == Plugin.class) + " " + ((Supplier<?>) make(again)).get() + " "
                + home.equals(again.getProtectionDomain().getCodeSource().getLocation()));
            System.out.println(isolated.loadClass("java.sql.Date").getClassLoader().getName());
        }

        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Class<?> hidden = lookup.defineHiddenClass(bytesOf(Nestmate.class), true, MethodHandles.Lookup.ClassOption.NESTMATE).lookupClass();
        Outcome.show("hidden", () -> hidden.getName() + " " + hidden.isHidden() + " " + hidden.getNestHost() + " " + ((IntSupplier) make(hidden)).getAsInt());
        Outcome.show("by name", () -> Class.forName(hidden.getName()));
        Class<?> outsider = lookup.defineHiddenClass(bytesOf(Nestmate.class), true).lookupClass();
        Outcome.showClass("not a nestmate", () -> ((IntSupplier) make(outsider)).getAsInt());
        Outcome.showClass("taken for its namesake", () -> lookup.defineHiddenClass(bytesOf(Namesake.class), true));

        Runnable lambda = () -> {};
        System.out.println(lambda.getClass().getDeclaredMethods().length + " "
            + (lambda.getClass().getProtectionDomain() == OwnLoaders.class.getProtectionDomain()));

        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, arguments);
            }
            if (method.getName().equals("name")) {
                return "proxy";
            }
            throw new IOException("undeclared");
        };
        Greeter greeter = (Greeter) Proxy.newProxyInstance(Greeter.class.getClassLoader(), new Class<?>[] {Greeter.class}, handler);
        Runnable runnable = (Runnable) Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, handler);
        System.out.println(greeter.greet() + " " + greeter.getClass().getModule().isNamed() + " " + runnable.getClass().getModule().isNamed());
        System.out.println(Arrays.stream(Package.getPackages()).allMatch(Objects::nonNull));
        Outcome.show("checked", () -> { runnable.run(); return null; });
    }
}
