import java.util.concurrent.Callable;

/** Prints what an action gives or throws. */
final class Outcome {
    interface Action {
        void run() throws Throwable;
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Throwable thrown) {
            outcome = thrown + (thrown.getCause() == null ? "" : " <- " + thrown.getCause());
        }
        // Identity hashes and the addresses in the names of hidden classes differ from run to run.
        System.out.println(label + ": " + String.valueOf(outcome).replaceAll("(@|/)(0x)?[0-9a-f]{4,}", "$1"));
    }

    /** For an exception whose message differs between releases. */
    static void showClass(String label, Action action) {
        try {
            action.run();
            System.out.println(label + ": done");
        } catch (Throwable thrown) {
            System.out.println(label + ": " + thrown.getClass().getName());
        }
    }
}
