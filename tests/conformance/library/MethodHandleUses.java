// Method handles: each kind of member, the combinators, call sites, and the errors of each step.
import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.*;
import java.util.function.*;

public class MethodHandleUses {
    interface Shape {
        double area();
        default String describe() { return "shape of " + area(); }
    }

    static class Square implements Shape {
        static int made;
        final double side;
        Square(double side) { this.side = side; made++; }
        public double area() { return side * side; }
        @Override public String toString() { return "Square"; }
    }

    static class Tile extends Square {
        private long serial = 7;
        Tile(double side) { super(side); }
        @Override public double area() { return -1; }
        @Override public String toString() { return "Tile"; }
        static Lookup own() { return lookup(); }
    }

    static class Lazy {
        static { System.out.println("Lazy initialised"); }
        static int answer() { return 42; }
    }

    static long mix(byte b, long l, char c, double d, boolean z, float f, short s, String t) {
        return b + l + c + (long) d + (z ? 1 : 0) + (long) f + s + t.length();
    }

    static int add(int a, int b) { return a + b; }
    static boolean below(int i, int limit) { return i < limit; }
    static int fail(int code) { throw new IllegalStateException("code " + code); }
    static String caller() { return new Throwable().getStackTrace()[1].getMethodName(); }

    static final MethodHandle ADD = find("add", methodType(int.class, int.class, int.class));
    static final MutableCallSite SITE = new MutableCallSite(constant(int.class, 1));
    static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();

    static MethodHandle find(String name, MethodType type) {
        try {
            return lookup().findStatic(MethodHandleUses.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    interface Step { void run() throws Throwable; }

    static void expectFailure(Step step) {
        try {
            step.run();
            System.out.println("no failure");
        } catch (Throwable t) {
            System.out.println(t.getClass().getName());
        }
    }

    public static void main(String[] args) throws Throwable {
        Lookup lookup = lookup();
        MethodHandle area = lookup.findVirtual(Shape.class, "area", methodType(double.class));
        Square square = (Square) lookup.findConstructor(Square.class, methodType(void.class, double.class)).invokeExact(3.0);
        Tile tile = new Tile(2);
        System.out.println((double) area.invokeExact((Shape) square) + " " + area.invoke(tile));
        System.out.println(lookup.findVirtual(Square.class, "describe", methodType(String.class)).invoke(tile));
        System.out.println(lookup.findVirtual(Shape.class, "toString", methodType(String.class)).invoke(tile));
        System.out.println(Tile.own().findSpecial(Square.class, "area", methodType(double.class), Tile.class).invoke(tile));
        System.out.println(lookup.unreflect(Square.class.getMethod("area")).invoke(tile));
        System.out.println(lookup.unreflectConstructor(Tile.class.getDeclaredConstructor(double.class)).invoke(1));

        lookup.findSetter(Tile.class, "serial", long.class).invoke(tile, 1L << 40);
        System.out.println(lookup.unreflectGetter(Tile.class.getDeclaredField("serial")).invoke(tile));
        lookup.findStaticSetter(Square.class, "made", int.class).invoke(Square.made + 100);
        System.out.println(lookup.findStaticGetter(Square.class, "made", int.class).invoke());

        MethodHandle answer = lookup.findStatic(Lazy.class, "answer", methodType(int.class));
        System.out.println("found " + answer);
        System.out.println(answer.invoke());

        MethodHandle mix = find("mix", methodType(long.class, byte.class, long.class, char.class, double.class,
                boolean.class, float.class, short.class, String.class));
        System.out.println((long) mix.invokeExact((byte) -1, 1L << 33, 'a', 2.5, true, 3.5f, (short) -300, "four"));
        System.out.println(mix.invokeWithArguments((byte) 1, 2, 'b', 3f, false, 4, (byte) 5, ""));
        System.out.println(insertArguments(mix, 1, 5L, 'c', 1.0).invoke((byte) 1, true, 1f, (short) 1, "x"));

        MethodHandle fail = find("fail", methodType(int.class, int.class));
        MethodHandle below = find("below", methodType(boolean.class, int.class, int.class));
        MethodHandle length = lookup.findVirtual(String.class, "length", methodType(int.class));
        MethodHandle message = lookup.findVirtual(Throwable.class, "getMessage", methodType(String.class));
        System.out.println(guardWithTest(below, ADD, dropArguments(fail, 0, int.class)).invoke(1, 2));
        System.out.println(catchException(fail, IllegalStateException.class, filterReturnValue(message, length)).invoke(123));
        System.out.println(filterArguments(ADD, 0, length, length).invoke("ab", "cde"));
        System.out.println(permuteArguments(below, below.type(), 1, 0).invoke(1, 2));
        System.out.println(countedLoop(constant(int.class, 10), constant(int.class, 0), ADD).invoke());
        System.out.println(ADD.asSpreader(int[].class, 2).invoke(new int[] {20, 22}));
        System.out.println(lookup.findStatic(Arrays.class, "asList", methodType(List.class, Object[].class)).invoke(1, "b", 3.0));
        System.out.println(exactInvoker(ADD.type()).invoke(ADD, 3, 4));
        System.out.println(lookup.revealDirect(ADD));
        System.out.println(find("caller", methodType(String.class)).invoke());
        System.out.println(lookup.findStatic(Class.class, "forName", methodType(Class.class, String.class)).invoke("MethodHandleUses"));

        MethodType unary = methodType(int.class, int.class);
        CallSite factory = LambdaMetafactory.metafactory(lookup, "applyAsInt", methodType(IntUnaryOperator.class, int.class), unary, ADD, unary);
        System.out.println(((IntUnaryOperator) factory.getTarget().invokeExact(40)).applyAsInt(2));

        int sum = 0;
        for (int i = 0; i < 300_000; i++) {
            if (i == 250_000) SITE.setTarget(constant(int.class, 1000));
            sum = (int) ADD.invokeExact(sum, (int) THROUGH_SITE.invokeExact());
        }
        System.out.println(sum);

        expectFailure(() -> lookup.findVirtual(Square.class, "missing", methodType(void.class)));
        expectFailure(() -> lookup.findStatic(Square.class, "area", methodType(double.class)));
        expectFailure(() -> lookup.findGetter(Square.class, "side", int.class));
        expectFailure(() -> lookup.findGetter(Square.class, "made", int.class));
        expectFailure(() -> lookup.findSetter(Square.class, "side", double.class));
        expectFailure(() -> lookup.findGetter(String.class, "value", byte[].class));
        expectFailure(() -> { long wrong = (long) ADD.invokeExact(1, 2); });
        expectFailure(() -> area.invoke("not a shape"));
        expectFailure(() -> area.invoke((Shape) null));
        expectFailure(() -> ((MethodHandle) null).invokeExact());
        expectFailure(() -> fail.invoke(1));
    }
}
