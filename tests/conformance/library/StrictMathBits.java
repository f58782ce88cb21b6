import java.util.*;
import java.util.function.*;

/** Digests StrictMath's results, bit for bit, over corner cases and random arguments of every size. */
public class StrictMathBits {
    static final double[] CORNERS = {
        0, 1, 2, 0.5, 22, 1e22, 709.9, 710.4758600739439, 710.475860073944, 0x1.6ac5b262ca1ffp849, Math.PI / 4,
        Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN,
    };

    public static void main(String[] args) {
        double[] values = arguments(args.length > 0 ? Integer.parseInt(args[0]) : 5000);
        var functions = new TreeMap<String, DoubleUnaryOperator>();
        functions.putAll(Map.of("sin", StrictMath::sin, "cos", StrictMath::cos, "tan", StrictMath::tan));
        functions.putAll(Map.of("asin", StrictMath::asin, "acos", StrictMath::acos, "atan", StrictMath::atan));
        functions.putAll(Map.of("sinh", StrictMath::sinh, "cosh", StrictMath::cosh, "tanh", StrictMath::tanh));
        functions.putAll(Map.of("log", StrictMath::log, "log10", StrictMath::log10, "log1p", StrictMath::log1p));
        functions.putAll(Map.of("exp", StrictMath::exp, "expm1", StrictMath::expm1, "sqrt", StrictMath::sqrt));
        functions.forEach((name, function) -> digest(name, values.length, i -> function.applyAsDouble(values[i])));

        int corners = 2 * CORNERS.length;
        var pairs = new TreeMap<String, DoubleBinaryOperator>();
        pairs.putAll(Map.of("atan2", StrictMath::atan2, "remainder", StrictMath::IEEEremainder));
        pairs.forEach((name, function) -> {
            digest(name, corners * corners, i -> function.applyAsDouble(values[i / corners], values[i % corners]));
            digest(name, values.length, i -> function.applyAsDouble(values[i], values[i * 7 % values.length]));
        });
    }

    static double[] arguments(int count) {
        var random = new Random(5);
        double[] values = new double[count];
        for (int i = 0; i < count; i++) {
            double size = i < 2 * CORNERS.length ? CORNERS[i / 2] : switch (random.nextInt(6)) {
                case 0 -> Math.abs(Double.longBitsToDouble(random.nextLong()));
                case 1 -> Math.scalb(random.nextDouble(), random.nextInt(140) - 70);
                case 2 -> Math.scalb(random.nextDouble(), random.nextInt(12));
                case 3 -> 1 + Math.scalb(random.nextDouble() - 0.5, -random.nextInt(50));
                case 4 -> random.nextInt(1 << random.nextInt(30)) * (Math.PI / 2) + Math.scalb(1.0, -random.nextInt(70));
                default -> random.nextDouble();
            };
            values[i] = i % 2 == 0 ? size : -size;
        }
        return values;
    }

    static void digest(String name, int count, IntToDoubleFunction result) {
        long digest = 0;
        for (int i = 0; i < count; i++) {
            digest = Long.rotateLeft(digest * 31, 7) + Double.doubleToLongBits(result.applyAsDouble(i));
        }
        System.out.println(name + " " + Long.toHexString(digest));
    }
}
