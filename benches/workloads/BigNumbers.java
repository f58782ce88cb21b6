// Measures BigInteger and BigDecimal: products, quotients, modular powers, printing and money.
// An op makes 50 digits of pi, a factorial, a Fibonacci number, a 512-bit power and a loan's 120 payments.
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Random;

public final class BigNumbers {
    /** The spigot algorithm, on a linear fractional transformation. */
    static long digitsOfPi(int count) {
        BigInteger q = BigInteger.ONE;
        BigInteger r = BigInteger.ZERO;
        BigInteger t = BigInteger.ONE;
        long digits = 0;
        for (int k = 1; count > 0; ) {
            BigInteger digit = q.multiply(BigInteger.valueOf(3)).add(r).divide(t);
            if (k > 1 && digit.equals(q.shiftLeft(2).add(r).divide(t))) {
                digits = digits * 10 + digit.intValue();
                r = r.subtract(digit.multiply(t)).multiply(BigInteger.TEN);
                q = q.multiply(BigInteger.TEN);
                count--;
            } else {
                BigInteger odd = BigInteger.valueOf(2 * k + 1);
                r = q.shiftLeft(1).add(r).multiply(odd);
                t = t.multiply(odd);
                q = q.multiply(BigInteger.valueOf(k++));
            }
        }
        return digits;
    }

    static BigInteger product(int from, int to) {
        int middle = (from + to) / 2;
        return from == to ? BigInteger.valueOf(from) : product(from, middle).multiply(product(middle + 1, to));
    }

    static BigInteger fibonacci(int n) {
        BigInteger a = BigInteger.ZERO;
        BigInteger b = BigInteger.ONE;
        for (int bit = Integer.highestOneBit(n); bit != 0; bit >>= 1) {
            BigInteger even = a.multiply(b.shiftLeft(1).subtract(a));
            BigInteger odd = a.multiply(a).add(b.multiply(b));
            a = (n & bit) == 0 ? even : odd;
            b = (n & bit) == 0 ? odd : even.add(odd);
        }
        return a;
    }

    static BigDecimal interestPaid(BigDecimal loan, BigDecimal yearlyRate, int months) {
        BigDecimal rate = yearlyRate.divide(BigDecimal.valueOf(12), MathContext.DECIMAL64);
        BigDecimal growth = BigDecimal.ONE.add(rate).pow(months, MathContext.DECIMAL128);
        BigDecimal payment =
                loan.multiply(rate).multiply(growth).divide(growth.subtract(BigDecimal.ONE), 2, RoundingMode.UP);
        BigDecimal total = BigDecimal.ZERO;
        while (loan.signum() > 0) {
            BigDecimal interest = loan.multiply(rate).setScale(2, RoundingMode.HALF_EVEN);
            total = total.add(interest);
            loan = loan.add(interest).subtract(payment);
        }
        return total;
    }

    static long calculate(int seed) {
        Random random = new Random(seed);
        BigInteger modulus = new BigInteger(512, random).setBit(0);
        long total = digitsOfPi(50) + product(1, 500 + seed).toString().hashCode();
        total = total * 31 + fibonacci(20_000 + seed).bitCount();
        total = total * 31 + new BigInteger(500, random).modPow(new BigInteger(512, random), modulus).longValue();
        return total + interestPaid(BigDecimal.valueOf(250_000 + seed), new BigDecimal("0.0475"), 120).hashCode();
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("bigNumbers", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + calculate(81 + r % 8);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
