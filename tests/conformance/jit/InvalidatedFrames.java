// A faulty VM lets a compiled frame go on with an inlined method after an override of it has been loaded: a frame
// that is not the newest, one that is waiting for a double, or one in another thread. Or it runs out of stack while an
// exception deoptimises one frame after another.
public class InvalidatedFrames {
    static class Deep { int sides() { return 3; } }
    static class DeepSquare extends Deep { @Override int sides() { return 4; } }
    static class Scale { double factor() { return 2; } }
    static class DoubleScale extends Scale { @Override double factor() { return 4; } }
    static class Spun { int sides() { return 3; } }
    static class SpunSquare extends Spun { @Override int sides() { return 4; } }

    static Deep deep = new Deep();
    static Scale scale = new Scale();
    static volatile Spun spun = new Spun();
    static volatile int seen;
    static volatile long turns;
    static int unwound;

    static Object load(String name) throws Exception {
        return Class.forName("InvalidatedFrames$" + name).getDeclaredConstructor().newInstance();
    }

    static int loadDeep(boolean now) throws Exception {
        if (now) deep = (Deep) load("DeepSquare");
        return 1;
    }
    static int first(boolean now, long kept) throws Exception { return loadDeep(now) * 10 + (int) (kept >> 40); }
    static int second(boolean now, long kept) throws Exception { return first(now, kept) * 10 + (int) (kept >> 41); }
    static String third(boolean now, long kept, String name) throws Exception {
        int before = deep.sides();
        return name + " " + before + " " + second(now, kept) + " " + deep.sides() + " " + kept;
    }

    static double loadScale(boolean now, double x) throws Exception {
        if (now) scale = (Scale) load("DoubleScale");
        return x + 0.125;
    }
    static double scaled(boolean now, double x, float y) throws Exception {
        return y + loadScale(now, x) * scale.factor() + x;
    }

    static void spin() {
        do {
            seen = spun.sides();
            turns++;
        } while (seen == 3);
    }

    static void parked() throws Exception {
        Thread spinner = new Thread(InvalidatedFrames::spin);
        spinner.start();
        while (turns < 200_000) Thread.sleep(1);
        spun = (Spun) load("SpunSquare");
        spinner.join();
    }

    static int descend(int depth) {
        try {
            return depth == 0 ? 0 : descend(depth - 1) + 1;
        } finally {
            unwound++;
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 10_000; i++) third(false, i, "warm");
        System.out.println(third(true, 6L << 40, "deep"));

        for (int i = 0; i < 10_000; i++) scaled(false, i, 1);
        System.out.println(scaled(true, 1.5, 0.25f));

        parked();
        System.out.println("spinner saw " + seen);

        for (int i = 0; i < 1000; i++) descend(20);
        try {
            descend(-1);
        } catch (StackOverflowError e) {
            System.out.println("unwound " + (unwound > 22_000));
        }
    }
}
