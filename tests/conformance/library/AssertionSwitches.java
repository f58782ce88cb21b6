// options: -ea -da:AssertionSwitches$Quiet -Dgreeting=a=b -Dempty
public final class AssertionSwitches {
    static final class Quiet {}

    static final class Later {
        static void check() {
            assert false : "switched off before it was initialised";
        }
    }

    public static void main(String[] args) {
        Outcome.show("own", () -> { assert args.length > 0 : "fails"; return null; });
        System.out.println(Quiet.class.desiredAssertionStatus() + " " + String.class.desiredAssertionStatus());
        ClassLoader.getSystemClassLoader().setClassAssertionStatus(Later.class.getName(), false);
        Outcome.showClass("later", Later::check);
        System.out.println(Quiet.class.desiredAssertionStatus() + " " + Outcome.class.desiredAssertionStatus());
        System.out.println(System.getProperty("greeting") + " [" + System.getProperty("empty") + "]");
    }
}
