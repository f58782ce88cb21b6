// Measures a recursive-descent parser: JSON text into maps and lists, and back into text.
// An op parses a document of 120 records and prints it again.
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

public final class JsonParser {
    static String[] documents = {document(31), document(32), document(33), document(34)};

    private final String text;
    private int at;

    JsonParser(String text) {
        this.text = text;
    }

    static String document(long seed) {
        Harness.Rng rng = new Harness.Rng(seed);
        StringBuilder out = new StringBuilder("[");
        for (int id = 0; id < 120; id++) {
            out.append(id == 0 ? "\n" : ",\n").append("  {\"id\": ").append(id);
            out.append(", \"name\": \"user\\t").append(rng.next(100_000)).append("\", \"active\": ");
            out.append(rng.next(2) == 0).append(", \"score\": ").append(rng.next(400) / 4.0).append(", \"visits\": [");
            for (int n = rng.next(8); n > 0; n--) {
                out.append(rng.next(5000) - 100).append(n > 1 ? ", " : "");
            }
            out.append("], \"address\": ").append(rng.next(4) == 0 ? "null}" : "{\"city\": \"Lower Slaughter\"}}");
        }
        return out.append("\n]").toString();
    }

    private char peek() {
        while (Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        return text.charAt(at);
    }

    private boolean accept(char c) {
        if (peek() != c) {
            return false;
        }
        at++;
        return true;
    }

    private void expect(char c) {
        if (!accept(c)) {
            throw new IllegalArgumentException("expected " + c + " at " + at);
        }
    }

    Object value() {
        return switch (peek()) {
            case '{' -> object();
            case '[' -> array();
            case '"' -> string();
            case 't' -> word("true", true);
            case 'f' -> word("false", false);
            case 'n' -> word("null", null);
            default -> number();
        };
    }

    private Object word(String word, Object meaning) {
        if (!text.startsWith(word, at)) {
            throw new IllegalArgumentException("expected " + word + " at " + at);
        }
        at += word.length();
        return meaning;
    }

    private Map<String, Object> object() {
        Map<String, Object> members = new LinkedHashMap<>();
        expect('{');
        while (!accept('}')) {
            String name = string();
            expect(':');
            members.put(name, value());
            accept(',');
        }
        return members;
    }

    private List<Object> array() {
        List<Object> elements = new ArrayList<>();
        expect('[');
        while (!accept(']')) {
            elements.add(value());
            accept(',');
        }
        return elements;
    }

    private String string() {
        expect('"');
        StringBuilder out = new StringBuilder();
        for (char c; (c = text.charAt(at++)) != '"'; ) {
            if (c == '\\') {
                c = text.charAt(at++);
                c = c == 't' ? '\t' : c == 'n' ? '\n' : c;
            }
            out.append(c);
        }
        return out.toString();
    }

    private Object number() {
        int start = at;
        while ("+-.0123456789eE".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
        String digits = text.substring(start, at);
        if (digits.contains(".")) {
            return Double.parseDouble(digits);
        }
        return Long.parseLong(digits);
    }

    static void print(Object value, StringBuilder out) {
        if (value instanceof Map<?, ?> members) {
            out.append('{');
            for (Map.Entry<?, ?> member : members.entrySet()) {
                print(member.getKey(), out);
                print(member.getValue(), out.append(':'));
                out.append(',');
            }
            out.append('}');
        } else if (value instanceof List<?> elements) {
            out.append('[');
            for (Object element : elements) {
                print(element, out);
                out.append(',');
            }
            out.append(']');
        } else if (value instanceof String string) {
            out.append('"').append(string.replace("\t", "\\t")).append('"');
        } else {
            out.append(value);
        }
    }

    static long roundTrip(String document) {
        Object tree = new JsonParser(document).value();
        StringBuilder out = new StringBuilder();
        print(tree, out);
        return tree.hashCode() * 31L + out.toString().hashCode();
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("jsonParser", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + roundTrip(documents[r % documents.length]);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
