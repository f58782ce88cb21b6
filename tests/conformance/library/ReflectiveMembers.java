// Reflection: what classes say of themselves, and calls and accesses with every kind of wrong argument.
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

public final class ReflectiveMembers {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE, ElementType.METHOD, ElementType.PARAMETER, ElementType.TYPE_USE,
        ElementType.RECORD_COMPONENT, ElementType.FIELD})
    @Inherited
    @interface Tag {
        String value() default "é\u0000😀";
        long big() default 1L << 40;
        double ratio() default 0.5;
        Class<?>[] types() default {int.class, String[].class};
        Thread.State state() default Thread.State.NEW;
    }

    @Tag("base")
    static class Base<T extends Comparable<T>> {
        protected static int counter = 3;
        private final long fixed = 7L + counter;
        @Tag List<@Tag("element") T> items;

        public T pick(@Tag("first") T first, double... rest) throws IllegalStateException {
            return first;
        }

        String who() {
            return "base";
        }
    }

    static final class Derived extends Base<String> implements Cloneable {
        @Override
        String who() {
            return "derived";
        }

        static double widen(long a, float b, double c, int d) {
            return a + b + c + d;
        }

        static void fail() {
            throw new IllegalStateException("inside");
        }
    }

    sealed interface Shape permits Circle, Square {}

    record Circle(@Tag("radius") double radius, List<String> names) implements Shape {}

    record Square() implements Shape {}

    enum Colour { RED, GREEN { } }

    static class Broken {
        static int value = Integer.parseInt("x");

        static void touch() {}
    }

    static String sorted(Object[] items) {
        return Arrays.stream(items).map(String::valueOf).sorted().toList().toString();
    }

    static void describe(Class<?> type) {
        System.out.println(String.join(" | ", type.getName(), type.getSimpleName(), type.getCanonicalName(),
            Modifier.toString(type.getModifiers()), "" + type.getGenericSuperclass(), sorted(type.getInterfaces()),
            "" + type.getDeclaringClass(), "" + type.getEnclosingMethod(), "" + type.getNestHost(),
            type.getPackageName(), "" + type.getModule().getName(), type.isRecord() + " " + type.isSealed()));
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        for (Class<?> type : List.of(int.class, void.class, int[][].class, Map.Entry.class, Derived[].class,
                Derived.class, Local.class, new Object() {}.getClass(), Circle.class, Shape.class, Tag.class)) {
            describe(type);
        }
        System.out.println(sorted(ReflectiveMembers.class.getDeclaredClasses()));
        System.out.println(sorted(Derived.class.getNestMembers()) + sorted(Shape.class.getPermittedSubclasses()));
        System.out.println(sorted(Base.class.getDeclaredFields()) + sorted(Derived.class.getMethods()));
        System.out.println(Colour.valueOf("GREEN").getDeclaringClass() + " " + EnumSet.allOf(Colour.class));

        Method pick = Base.class.getMethod("pick", Comparable.class, double[].class);
        Field items = Base.class.getDeclaredField("items");
        Tag tag = items.getAnnotation(Tag.class);
        System.out.println(pick.toGenericString() + " " + ((Tag) pick.getParameterAnnotations()[0][0]).value());
        System.out.println(tag.value().chars().sum() + " " + tag.big() + tag.ratio() + sorted(tag.types()) + tag.state());
        AnnotatedType element = ((AnnotatedParameterizedType) items.getAnnotatedType()).getAnnotatedActualTypeArguments()[0];
        System.out.println(element.getAnnotation(Tag.class).value() + " " + Derived.class.getAnnotation(Tag.class).value());
        for (RecordComponent part : Circle.class.getRecordComponents()) {
            Object value = part.getAccessor().invoke(new Circle(2, List.of("a")));
            System.out.println(part + " " + part.getGenericType() + " " + part.getAnnotations().length + " " + value);
        }
        System.out.println(Arrays.toString(Circle.class.getDeclaredConstructors()[0].getParameters()));

        Method who = Base.class.getDeclaredMethod("who");
        Method widen = Derived.class.getDeclaredMethod("widen", long.class, float.class, double.class, int.class);
        Outcome.show("virtual", () -> who.invoke(new Derived()));
        Outcome.show("widening", () -> widen.invoke(null, 'a', 1L << 40, 0.5f, (byte) -1));
        Outcome.show("count", () -> widen.invoke(null, 1));
        Outcome.show("receiver", () -> who.invoke("text"));
        Outcome.show("thrown", () -> Derived.class.getDeclaredMethod("fail").invoke(null));
        Outcome.showClass("narrowing", () -> widen.invoke(null, 1, 1.0, 1, 1));
        Outcome.showClass("boolean", () -> widen.invoke(null, 1, 1, 1, true));
        Outcome.showClass("null argument", () -> widen.invoke(null, 1, 1, 1, null));
        Outcome.showClass("null receiver", () -> who.invoke(null));
        Outcome.showClass("initialiser", () -> Broken.class.getDeclaredMethod("touch").invoke(null));
        Outcome.show("abstract", () -> AbstractList.class.getDeclaredConstructor().newInstance());
        Outcome.show("constructed", () -> StringBuilder.class.getConstructor(String.class).newInstance("made"));
        Outcome.show("caller", () -> Class.class.getMethod("forName", String.class).invoke(null, "ReflectiveMembers"));

        Field counter = Base.class.getDeclaredField("counter");
        Field fixed = Base.class.getDeclaredField("fixed");
        Derived derived = new Derived();
        counter.setShort(null, (short) 9);
        fixed.setAccessible(true);
        fixed.set(derived, 'x');
        Outcome.show("fields", () -> counter.get(null) + " " + fixed.getDouble(derived));
        Outcome.show("narrow field", () -> fixed.getInt(derived));
        Outcome.showClass("record field", () -> {
            Field radius = Circle.class.getDeclaredField("radius");
            radius.setAccessible(true);
            radius.set(new Circle(1, null), 2.0);
        });
        Outcome.show("encapsulated", () -> {
            String.class.getDeclaredField("value").setAccessible(true);
            return null;
        });

        Outcome.show("array", () -> Arrays.deepToString((Object[]) Array.newInstance(char.class, 2, 0)));
        Outcome.show("array get", () -> Array.getDouble(new char[] {'a'}, 0) + " " + Array.get(new byte[] {-2}, 0));
        Outcome.show("array narrow", () -> Array.getShort(new char[1], 0));
        Outcome.show("array of objects", () -> Array.getInt(new Integer[1], 0));
        Outcome.show("array bounds", () -> Array.get(new int[1], 1));
        Outcome.show("not an array", () -> Array.getLength(""));
        Outcome.show("negative", () -> Array.newInstance(int.class, -1));
        Outcome.show("void array", () -> Array.newInstance(void.class, 1));
        Outcome.showClass("array store", () -> Array.set(new String[1], 0, 1));
        Outcome.showClass("array null", () -> Array.set(new int[1], 0, null));
        for (String name : List.of("[[I", "[Ljava.util.List;", "[LNone;", "java/util/List", "int", "", "[V")) {
            Outcome.show("forName " + name, () -> Class.forName(name));
        }
    }
}
