// Measures graph algorithms on the library's collections: shortest paths, breadth-first search and a spanning tree.
// An op builds a graph of 600 nodes and 2400 edges and runs all three, and Floyd-Warshall on 40 of the nodes.
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

public final class Graphs {
    private static final int NODES = 600;
    private static final int CORE = 40;
    private static final int FAR = 1_000_000;

    record Edge(int from, int to, int weight) {}

    record Visit(int node, int distance) implements Comparable<Visit> {
        @Override
        public int compareTo(Visit other) {
            return Integer.compare(distance, other.distance);
        }
    }

    private final List<Edge> edges = new ArrayList<>();
    private final List<List<Edge>> outgoing = new ArrayList<>();

    Graphs(Harness.Rng rng) {
        for (int node = 0; node < NODES; node++) {
            outgoing.add(new ArrayList<>());
        }
        for (int i = 0; i < 4 * NODES; i++) {
            Edge edge = new Edge(rng.next(NODES), rng.next(NODES), 1 + rng.next(100));
            edges.add(edge);
            outgoing.get(edge.from()).add(edge);
        }
    }

    int[] distancesFrom(int start) {
        int[] distances = new int[NODES];
        Arrays.fill(distances, FAR);
        distances[start] = 0;
        Queue<Visit> queue = new PriorityQueue<>(List.of(new Visit(start, 0)));
        while (!queue.isEmpty()) {
            Visit visit = queue.poll();
            if (visit.distance() > distances[visit.node()]) {
                continue;
            }
            for (Edge edge : outgoing.get(visit.node())) {
                int distance = visit.distance() + edge.weight();
                if (distance < distances[edge.to()]) {
                    distances[edge.to()] = distance;
                    queue.add(new Visit(edge.to(), distance));
                }
            }
        }
        return distances;
    }

    int reachableFrom(int start) {
        Set<Integer> seen = new HashSet<>(Set.of(start));
        Queue<Integer> queue = new ArrayDeque<>(seen);
        while (!queue.isEmpty()) {
            for (Edge edge : outgoing.get(queue.remove())) {
                if (seen.add(edge.to())) {
                    queue.add(edge.to());
                }
            }
        }
        return seen.size();
    }

    static int find(int[] parents, int node) {
        return parents[node] == node ? node : (parents[node] = find(parents, parents[node]));
    }

    int spanningWeight() {
        int[] parents = new int[NODES];
        Arrays.setAll(parents, node -> node);
        List<Edge> sorted = new ArrayList<>(edges);
        sorted.sort(Comparator.comparingInt(Edge::weight));
        int total = 0;
        for (Edge edge : sorted) {
            int a = find(parents, edge.from());
            int b = find(parents, edge.to());
            if (a != b) {
                parents[a] = b;
                total += edge.weight();
            }
        }
        return total;
    }

    int[][] coreDistances() {
        int[][] distances = new int[CORE][CORE];
        for (int[] row : distances) {
            Arrays.fill(row, FAR);
        }
        for (Edge edge : edges.subList(0, 5 * CORE)) {
            distances[edge.from() % CORE][edge.to() % CORE] = edge.weight();
        }
        for (int k = 0; k < CORE; k++) {
            for (int i = 0; i < CORE; i++) {
                for (int j = 0; j < CORE; j++) {
                    if (distances[i][k] + distances[k][j] < distances[i][j]) {
                        distances[i][j] = distances[i][k] + distances[k][j];
                    }
                }
            }
        }
        return distances;
    }

    static long analyse(long seed) {
        Graphs graph = new Graphs(new Harness.Rng(seed));
        long total = Arrays.hashCode(graph.distancesFrom(0)) + graph.reachableFrom(1);
        return (total * 31 + graph.spanningWeight()) * 31 + Arrays.deepHashCode(graph.coreDistances());
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("graphs", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + analyse(51 + r % 8);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
