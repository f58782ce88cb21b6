/** A box that escape analysis removed everywhere is rebuilt at a trap, as the shared one if its value is small. */
public class BoxRebuiltFromCache {
    static Integer kept;

    static int boxed(int value, boolean keep) {
        Integer box = value;
        if (keep) kept = box;
        return box + 1;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 3_000_000; i > 0; i--) sum += boxed(i, i == 5);
        System.out.println(sum + " " + (kept == Integer.valueOf(5)));
    }
}
