import java.util.concurrent.Callable;

/** Prints what an action gives or throws. */
final class Attempt {
    interface Action {
        void run() throws Exception;
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception e) {
            outcome = e;
        }
        System.out.println(label + ": " + outcome);
    }

    static void run(String label, Action action) {
        show(label, () -> {
            action.run();
            return "done";
        });
    }
}
