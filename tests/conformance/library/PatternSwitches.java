// since: 21

/** Pattern switches on types, constants and enums, with guards that fail. */
public class PatternSwitches {
    sealed interface Piece permits Suit, Joker {}

    enum Suit implements Piece {
        CLUBS,
        HEARTS {},
        SPADES
    }

    record Joker(int rank) implements Piece {}

    static String ofObject(Object value) {
        return switch (value) {
            case null -> "null";
            case Integer i when i > 9 -> "large";
            case Integer i -> "small";
            case int[] array -> "array";
            case Joker(int rank) when rank == 0 -> "blank";
            case CharSequence text -> "text";
            default -> "other";
        };
    }

    static String ofPiece(Piece piece) {
        return switch (piece) {
            case Suit.CLUBS -> "clubs";
            case Suit.HEARTS -> "hearts";
            case Suit suit -> "suit";
            case Joker joker -> "joker";
        };
    }

    static String ofSuit(Suit suit) {
        return switch (suit) {
            case HEARTS -> "hearts";
            case Suit other when other.ordinal() == 0 -> "first";
            case Suit other -> "rest";
        };
    }

    static String ofConstants(String text, Character letter, Integer number) {
        return switch (text) {
            case "a", "b" -> "early ";
            case String other -> "late ";
        } + switch (letter) {
            case 'x' -> "x ";
            case Character other -> "letter ";
        } + switch (number) {
            case 1, 1000 -> "round";
            case Integer other -> "odd";
        };
    }

    public static void main(String[] args) {
        for (Object value : new Object[] {null, 10, 1, new int[0], new Joker(0), new Joker(1), "s"}) {
            System.out.println(ofObject(value));
        }
        for (Suit suit : Suit.values()) System.out.println(ofPiece(suit) + " " + ofSuit(suit));
        System.out.println(ofPiece(new Joker(2)));
        System.out.println(ofConstants("b", 'x', 1000) + ", " + ofConstants("c", 'y', 2));
    }
}
