// Measures sorting, small collections and dynamic programming: planning tasks for a team.
// An op sorts 600 tasks three ways, groups them, runs them through a cache, and solves a knapsack and edit distances.
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

public final class Scheduling {
    private static final int TASKS = 600;
    private static final int HOURS = 500;
    private static final List<String> OWNERS = List.of("Ada", "Brian", "Barbara", "Edsger", "Grace", "Niklaus");

    record Task(String name, String owner, int start, int hours, int value) {}

    record Slot(String owner, int week) {}

    static final class RecentlyUsed<K, V> extends LinkedHashMap<K, V> {
        private static final long serialVersionUID = 1;

        RecentlyUsed() {
            super(16, 0.75f, true);
        }

        @Override
        protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
            return size() > 20;
        }
    }

    static int bestValue(List<Task> tasks) {
        int[] best = new int[HOURS + 1];
        for (Task task : tasks) {
            for (int hours = HOURS; hours >= task.hours(); hours--) {
                best[hours] = Math.max(best[hours], best[hours - task.hours()] + task.value());
            }
        }
        return best[HOURS];
    }

    static int editDistance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                } else {
                    int change = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                    cost[i][j] = Math.min(change, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
                }
            }
        }
        return cost[a.length()][b.length()];
    }

    static long plan(long seed) {
        Harness.Rng rng = new Harness.Rng(seed);
        List<Task> tasks = new ArrayList<>();
        for (int i = 0; i < TASKS; i++) {
            String owner = OWNERS.get(rng.next(OWNERS.size()));
            tasks.add(new Task("task-" + rng.next(100_000), owner, rng.next(HOURS), 1 + rng.next(30), rng.next(1000)));
        }
        long total = bestValue(tasks.subList(0, 100));

        Map<Slot, List<Task>> bySlot = new HashMap<>();
        Map<Slot, Integer> recent = new RecentlyUsed<>();
        for (Task task : tasks) {
            Slot slot = new Slot(task.owner(), task.start() / 40);
            bySlot.computeIfAbsent(slot, key -> new ArrayList<>()).add(task);
            total += recent.computeIfAbsent(slot, key -> bySlot.get(key).size());
        }

        String[] names = tasks.stream().map(Task::name).toArray(String[]::new);
        Arrays.sort(names);
        for (int i = 1; i < 100; i++) {
            total += editDistance(names[i - 1], names[i]) + Arrays.binarySearch(names, tasks.get(i).name());
        }

        tasks.sort(Comparator.comparing(Task::owner).thenComparing(Task::value, Comparator.reverseOrder()));
        BitSet busy = new BitSet();
        for (Task task : tasks.subList(0, 20)) {
            busy.set(task.start(), task.start() + task.hours());
        }
        long[] ends = tasks.stream().mapToLong(task -> task.start() + task.hours()).toArray();
        Arrays.sort(ends);
        Task longest = Collections.max(tasks, Comparator.comparingInt(Task::hours));
        return (total * 31 + busy.cardinality()) * 31 + ends[TASKS / 2] + longest.name().hashCode();
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("scheduling", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + plan(121 + r % 8);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
