// Measures throwing and catching: a bank that validates transfers, with resources, finally blocks and wrapped causes.
// An op applies 600 commands, of which about a third fail.
public final class Exceptions {
    private static final int ACCOUNTS = 20;

    static String[][] batches = {commands(101), commands(102), commands(103), commands(104)};

    static class BankException extends Exception {
        private static final long serialVersionUID = 1;

        BankException(String message, Throwable cause) {
            super(message, cause);
        }
    }

    static final class Overdrawn extends BankException {
        private static final long serialVersionUID = 1;

        final long shortfall;

        Overdrawn(long shortfall) {
            super("short by " + shortfall, null);
            this.shortfall = shortfall;
        }
    }

    final class Transaction implements AutoCloseable {
        private final long[] before = balances.clone();
        boolean committed;

        @Override
        public void close() {
            if (!committed) {
                balances = before;
            }
        }
    }

    private long[] balances = new long[ACCOUNTS];
    private int attempts;

    static String[] commands(long seed) {
        Harness.Rng rng = new Harness.Rng(seed);
        String[] commands = new String[600];
        for (int i = 0; i < commands.length; i++) {
            String amount = rng.next(10) == 0 ? "lots" : String.valueOf(rng.next(500));
            commands[i] = rng.next(ACCOUNTS) + " " + rng.next(ACCOUNTS + 1) + " " + amount;
        }
        return commands;
    }

    static int parse(String field) throws BankException {
        try {
            return Integer.parseInt(field);
        } catch (NumberFormatException e) {
            throw new BankException("not a number: " + field, e);
        }
    }

    synchronized void withdraw(int account, long amount) throws Overdrawn {
        if (balances[account] + 400 < amount) {
            throw new Overdrawn(amount - balances[account]);
        }
        balances[account] -= amount;
    }

    void transfer(int from, int to, long amount) throws BankException {
        try (Transaction transaction = new Transaction()) {
            balances[to] += amount;
            withdraw(from, amount);
            transaction.committed = true;
        }
    }

    void apply(String command) throws BankException {
        String[] fields = command.split(" ");
        try {
            transfer(parse(fields[0]), parse(fields[1]), parse(fields[2]));
        } finally {
            attempts++;
        }
    }

    static long process(String[] commands) {
        Exceptions bank = new Exceptions();
        long total = 0;
        for (String command : commands) {
            try {
                bank.apply(command);
            } catch (Overdrawn e) {
                total += e.shortfall;
            } catch (BankException e) {
                total += e.getMessage().length() + e.getCause().getMessage().length();
            } catch (IndexOutOfBoundsException e) {
                total += 7;
            }
        }
        return (total * 31 + bank.attempts) * 31 + bank.balances[0];
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("exceptions", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + process(batches[r % batches.length]);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
