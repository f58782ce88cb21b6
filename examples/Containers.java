// A Segment's constructor makes its two ends, so all three are allocated as one, and `from.x` is a single load.
// Nothing but that constructor sets `weight`, so the loop reads it once, whatever `report` does.
//
//     cortado explain --dont-inline report examples/Containers.java
public class Containers {
    static final class Point {
        final int x, y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }
    }

    static final class Segment {
        final Point from, to;
        int weight;

        Segment(int length) {
            from = new Point(0, 0);
            to = new Point(length, length);
            weight = length % 3;
        }
    }

    static long reported;

    static void report(int length) { reported += length; }

    static void measure(Segment[] segments, Segment unit) {
        for (Segment segment : segments) {
            report(unit.weight * (segment.to.x - segment.from.x));
        }
    }

    public static void main(String[] args) {
        Segment[] segments = new Segment[1000];
        for (int round = 0; round < 300; round++) {
            for (int i = 0; i < segments.length; i++) {
                segments[i] = new Segment(i + round);
            }
            measure(segments, segments[1]);
        }
        System.out.println(reported);
    }
}
