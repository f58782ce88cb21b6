import java.util.List;

/** What a NullPointerException says was null, from cold code and from hot. */
public class NullCauses {
    static NullCauses shared;
    static int[][] table = new int[3][];
    NullCauses next;
    int count;
    long[] longs;
    Object[] objects = new Object[200];

    interface Action {
        void run(NullCauses self, String text, int index) throws Throwable;
    }

    static NullCauses nothing(Object any, StringBuilder builder, String[] texts, List<?> list, long wide) {
        return null;
    }

    NullCauses link() {
        return next;
    }

    void own() {
        next.count++;
    }

    static NullCauses chain(int length) {
        NullCauses head = new NullCauses();
        head.next = length == 1 ? null : chain(length - 1);
        return head;
    }

    static final Action[] ACTIONS = {
        (self, text, index) -> text.length(),
        (self, text, index) -> text.regionMatches(true, 0, "", 0, 0),
        (self, text, index) -> ((Object) text).equals(self),
        (self, text, index) -> ((Comparable<String>) text).compareTo(""),
        (self, text, index) -> self.own(),
        (self, text, index) -> self.next.count = 1,
        (self, text, index) -> self.longs[index] = 1,
        (self, text, index) -> index = self.longs.length,
        (self, text, index) -> index = table[index][0],
        (self, text, index) -> index = table[index + 1][0],
        (self, text, index) -> self.objects[130].hashCode(),
        (self, text, index) -> self.objects[new int[] {1}[0]].hashCode(),
        (self, text, index) -> self.objects[self.count].hashCode(),
        (self, text, index) -> self.objects[self.objects.length - 1].hashCode(),
        (self, text, index) -> self.objects["".length()].hashCode(),
        (self, text, index) -> index = ((boolean[]) self.objects[0])[0] ? 1 : 0,
        (self, text, index) -> ((Object[]) self.objects[0])[0] = null,
        (self, text, index) -> index = shared.count,
        (self, text, index) -> nothing(null, null, null, null, 0).link(),
        (self, text, index) -> chain(1).next.link(),
        (self, text, index) -> chain(3).next.next.next.link(),
        (self, text, index) -> chain(7).next.next.next.next.next.next.next.link(),
        (self, text, index) -> (index > 0 ? text : null).length(),
        (self, text, index) -> new NullCauses().next.link(),
        (self, text, index) -> index = (Integer) self.objects[0],
        (self, text, index) -> ((String) null).length(),
        (self, text, index) -> {
            throw (Error) self.objects[0];
        },
        (self, text, index) -> {
            synchronized (text) {
                index++;
            }
        },
        (self, text, index) -> {
            throw new NullPointerException();
        },
        (self, text, index) -> System.arraycopy(null, 0, table, 0, 1),
        (self, text, index) -> self.longs.clone(),
    };

    public static void main(String[] args) throws Throwable {
        NullCauses self = new NullCauses();
        for (Action action : ACTIONS) {
            for (int round = 0; round <= 3000; round++) {
                try {
                    action.run(self, null, 1);
                } catch (NullPointerException thrown) {
                    if (round % 3000 == 0) System.out.println(thrown.getMessage());
                }
            }
        }
    }
}
