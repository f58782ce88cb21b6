// Measures simulations on grids and with events: the game of life, heat flow, and a queue at a bank.
// An op runs 8 generations and 20 steps on 48 by 48 cells, and serves 1500 customers.
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedList;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;

public final class Simulation {
    private static final int SIZE = 48;
    private static final int CUSTOMERS = 1500;
    private static final int TELLERS = 3;

    enum Kind { ARRIVAL, DEPARTURE }

    record Event(double time, Kind kind) {}

    static boolean[][] nextGeneration(boolean[][] cells) {
        boolean[][] next = new boolean[SIZE][SIZE];
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++) {
                int neighbours = 0;
                for (int dy = -1; dy <= 1; dy++) {
                    for (int dx = -1; dx <= 1; dx++) {
                        if ((dx != 0 || dy != 0) && cells[(y + dy + SIZE) % SIZE][(x + dx + SIZE) % SIZE]) {
                            neighbours++;
                        }
                    }
                }
                next[y][x] = neighbours == 3 || (neighbours == 2 && cells[y][x]);
            }
        }
        return next;
    }

    static double spreadHeat(boolean[][] sources) {
        double[][] heat = new double[SIZE][SIZE];
        double[][] next = new double[SIZE][SIZE];
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++) {
                heat[y][x] = sources[y][x] ? 100 : 0;
            }
        }
        for (int step = 0; step < 20; step++) {
            for (int y = 1; y < SIZE - 1; y++) {
                for (int x = 1; x < SIZE - 1; x++) {
                    next[y][x] = 0.25 * (heat[y - 1][x] + heat[y + 1][x] + heat[y][x - 1] + heat[y][x + 1]);
                }
            }
            double[][] spare = heat;
            heat = next;
            next = spare;
        }
        return heat[SIZE / 2][SIZE / 2];
    }

    static double delay(Random random, double mean) {
        return -mean * Math.log(1 - random.nextDouble());
    }

    static long serveCustomers(Random random) {
        Queue<Event> events = new PriorityQueue<>(Comparator.comparingDouble(Event::time));
        Queue<Double> waiting = new LinkedList<>();
        Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
        int idle = TELLERS;
        double waited = 0;
        events.add(new Event(0, Kind.ARRIVAL));
        while (!events.isEmpty()) {
            Event event = events.remove();
            int count = counts.merge(event.kind(), 1, Integer::sum);
            switch (event.kind()) {
                case ARRIVAL -> {
                    waiting.add(event.time());
                    if (count < CUSTOMERS) {
                        events.add(new Event(event.time() + delay(random, 1), Kind.ARRIVAL));
                    }
                }
                case DEPARTURE -> idle++;
            }
            if (idle > 0 && !waiting.isEmpty()) {
                idle--;
                waited += event.time() - waiting.remove();
                events.add(new Event(event.time() + delay(random, 2.7), Kind.DEPARTURE));
            }
        }
        return Math.round(waited);
    }

    static long simulate(long seed) {
        Random random = new Random(seed);
        boolean[][] cells = new boolean[SIZE][SIZE];
        for (boolean[] row : cells) {
            for (int x = 0; x < SIZE; x++) {
                row[x] = random.nextInt(3) == 0;
            }
        }
        for (int generation = 0; generation < 8; generation++) {
            cells = nextGeneration(cells);
        }
        return Double.doubleToLongBits(spreadHeat(cells)) + serveCustomers(random);
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("simulation", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + simulate(71 + r % 8);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
