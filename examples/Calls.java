// One small method for each optimisation of calls and values. Try: cortado explain --method 'Calls.*' examples/Calls.java
public class Calls {
    interface Shape {
        int area();
    }

    record Square(int side) implements Shape {
        public int area() { return side * side; }
    }

    record Oblong(int width, int height) implements Shape {
        public int area() { return width * height; }
    }

    record Triangle(int base, int height) implements Shape {
        public int area() { return base * height / 2; }
    }

    static final int SCALE = Integer.parseInt("12");

    static int area(Shape shape) {
        return shape.area();
    }

    static int triangular(int n) {
        return n == 0 ? 0 : n + triangular(n - 1);
    }

    static int checked(int x) {
        if (x < 0) {
            throw new IllegalArgumentException("negative: " + x);
        }
        return x;
    }

    static int bits(long x) {
        return Long.bitCount(x) + Long.numberOfTrailingZeros(x);
    }

    static int scaled(int x) {
        return SCALE > 1 ? x * (SCALE * SCALE) : x;
    }

    static int twice(int x, int y) {
        return (x * y) ^ (y * x) >> 3;
    }

    static int elementOrZero(int[] values, int i) {
        return i >= 0 && i < values.length ? values[i] : 0;
    }

    static int collatz(int x) {
        return (x & 1) == 0 ? x >> 1 : 3 * x + 1;
    }

    static int lastDigit(int x) {
        return x % 10;
    }

    static int width(int character) {
        return switch (character) {
            case '\t' -> 8;
            case '\n', '\r' -> 0;
            case ' ' -> 1;
            default -> 2;
        };
    }

    public static void main(String[] args) {
        Shape[] shapes = {new Square(3), new Oblong(2, 5), new Triangle(4, 7)};
        int[] values = {3, 1, 4, 1, 5};
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            sum += area(shapes[i % 3]) + triangular(i & 7) + checked(i) + bits(i) + scaled(i) + twice(i, 7);
            sum += elementOrZero(values, i % 9 - 2) + collatz(i) + lastDigit(i) + width(i % 8 == 0 ? i & 127 : ' ');
        }
        System.out.println(sum);
    }
}
