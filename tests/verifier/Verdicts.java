/** Initialises the classes Case0, Case1 and so on, and prints what becomes of each. */
public class Verdicts {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            try {
                Class.forName("Case" + i);
                System.out.println("accepted");
            } catch (LinkageError error) {
                System.out.println(error.getClass().getSimpleName());
            }
        }
    }
}
