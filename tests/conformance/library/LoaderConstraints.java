// Two loaders that mean different classes by one name must not be able to pass one off as the other.
import java.io.InputStream;
import java.util.Set;

public class LoaderConstraints {
    public static class Token { public long secret = 42; }

    public static class Source {
        public static Token shared = new Token();
        public static Token make() { return new Token(); }
        public void accept(Token token) {}
    }

    public static class Caller implements Runnable {
        public void run() { System.out.println(Source.make().secret); }
    }

    public static class EagerCaller implements Runnable {
        public void run() { System.out.println(new Token().secret + Source.shared.secret); }
    }

    public static class Overrider extends Source implements Runnable {
        @Override public void accept(Token token) { System.out.println(token.secret); }
        public void run() {
            new Token();
            LoaderConstraints.hand(this);
        }
    }

    public static class Coin extends Token {}

    public static class Upcaster implements Runnable {
        public void run() {
            Token token = new Coin();
            System.out.println(token.secret);
        }
    }

    public static void hand(Source source) { source.accept(new Token()); }

    /** Defines the named classes itself, and leaves the rest to its parent. */
    static class Selfish extends ClassLoader {
        final Set<String> own;

        Selfish(String... own) {
            super(LoaderConstraints.class.getClassLoader());
            this.own = Set.of(own);
        }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!own.contains(name.substring(name.indexOf('$') + 1))) return super.loadClass(name, resolve);
            if (findLoadedClass(name) != null) return findLoadedClass(name);
            try (InputStream in = getParent().getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Source.make();
        for (String name : new String[] {"Caller", "EagerCaller", "Overrider", "Upcaster"}) {
            for (Selfish loader : new Selfish[] {new Selfish(name), new Selfish(name, "Token")}) {
                try {
                    ((Runnable) loader.loadClass("LoaderConstraints$" + name).getConstructor().newInstance()).run();
                } catch (LinkageError e) {
                    System.out.println(name + " " + e.getClass().getName() + " " + e.getMessage().startsWith("loader constraint violation"));
                }
            }
        }
    }
}
