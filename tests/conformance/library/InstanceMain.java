// An instance main method with no arguments, and scoped values.
// since: 25
final class InstanceMain {
    static final ScopedValue<String> USER = ScopedValue.newInstance();

    void main() {
        ScopedValue.where(USER, "outer").run(() -> {
            ScopedValue.where(USER, "inner").run(() -> IO.println(USER.get()));
            IO.println(USER.get());
        });
        IO.println(USER.isBound());
    }
}
