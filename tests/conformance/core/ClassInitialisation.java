// The order of static initialisers, their failures, and threads that meet in one.
public class ClassInitialisation {
    static int note(String name) { System.out.println("init " + name); return name.length(); }

    interface Plain { int MARK = note("Plain"); }
    interface WithDefault extends Plain { int MARK = note("WithDefault"); default void run() {} }
    static class Base { static int mark = note("Base"); static final int CONSTANT = 4; }
    static class Derived extends Base implements WithDefault { static int own = note("Derived"); }

    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }

    static class Broken { static int value = 1 / Base.mark * (1 / (Base.mark - 4)); }
    static class BrokenChild extends Broken { static int own = note("BrokenChild"); }
    static class Fatal { static { if (Base.mark > 0) throw new AssertionError("as it is"); } static void touch() {} }

    static Thread waiter;
    static int peek() { return Busy.read(); }

    static class Busy {
        static int value;
        static int read() { return value; }
        static {
            for (int i = 0; i < 300_000; i++) value = peek() + 1;
            waiter = new Thread(new Peeker());
            waiter.start();
            try { Thread.sleep(50); } catch (InterruptedException e) { throw new AssertionError(e); }
            value = -1;
        }
    }

    static class Peeker implements Runnable {
        public void run() { System.out.println("other saw " + peek()); }
    }

    static void attempt(Runnable step) {
        try {
            step.run();
        } catch (Throwable t) {
            System.out.println(t + " / " + t.getCause());
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Derived.CONSTANT + " " + new Derived[1].length + " " + Derived.class.getSimpleName());
        System.out.println(Derived.mark);
        System.out.println(Derived.own);
        System.out.println(Ping.value + " " + Pong.value);
        attempt(() -> new BrokenChild());
        attempt(() -> System.out.println(Broken.value));
        attempt(() -> System.out.println(BrokenChild.own));
        attempt(Fatal::touch);
        attempt(Fatal::touch);
        int seen = peek();
        waiter.join();
        System.out.println(seen);
    }
}
