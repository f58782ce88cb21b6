// Measures regular expressions: matching with groups, searching, splitting and replacing, and String.format.
// An op scans 150 lines of a web server's log and writes a summary.
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public final class LogScanner {
    private static final Pattern LINE = Pattern.compile(
            "(\\d{1,3}(?:\\.\\d{1,3}){3}) \\[([^\\]]+)] \"(GET|POST|PUT) (\\S+)\" (?<status>\\d{3}) (\\d+) (.*)");
    private static final Pattern EMAIL = Pattern.compile("[\\w.]+@\\w+\\.(com|org)\\b", Pattern.CASE_INSENSITIVE);
    private static final Pattern SEPARATOR = Pattern.compile("[/?&=]+");
    private static final Pattern NUMBER = Pattern.compile("\\d+");

    static String[] logs = {log(91), log(92), log(93), log(94)};

    static String log(long seed) {
        String[] verbs = {"GET", "GET", "POST", "PUT", "BREW"};
        String[] pages = {"users", "orders", "search", "static/images", "api/items"};
        String[] notes = {"ok", "sent to ada.l@Example.ORG today", "cache miss, retrying", "by bob@mail.com"};
        Harness.Rng rng = new Harness.Rng(seed);
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < 150; i++) {
            out.append("10.0.").append(rng.next(256)).append('.').append(rng.next(256));
            out.append(" [12/Mar/2021:10:").append(10 + rng.next(50)).append("] \"").append(verbs[rng.next(5)]);
            out.append(" /").append(pages[rng.next(5)]).append('/').append(rng.next(9000)).append("?page=2\" ");
            out.append(rng.next(8) == 0 ? 404 : 200).append(' ').append(rng.next(50_000));
            out.append(' ').append(notes[rng.next(4)]).append('\n');
        }
        return out.toString();
    }

    static long scan(String log) {
        Map<String, Long> bytesByPage = new TreeMap<>();
        long total = 0;
        for (String line : log.split("\n")) {
            Matcher match = LINE.matcher(line);
            if (!match.matches() || match.group("status").equals("404")) {
                continue;
            }
            total += SEPARATOR.split(match.group(4)).length;
            String page = match.group(3) + " " + NUMBER.matcher(match.group(4)).replaceAll("#");
            bytesByPage.merge(page, Long.parseLong(match.group(6)), Long::sum);
            for (Matcher email = EMAIL.matcher(match.group(7)); email.find(); ) {
                total += email.group().toLowerCase(Locale.ROOT).hashCode();
            }
        }
        StringBuilder summary = new StringBuilder();
        bytesByPage.forEach((page, bytes) -> summary.append(String.format(Locale.ROOT, "%-32s %8d%n", page, bytes)));
        return total * 31 + summary.toString().hashCode();
    }

    public static void main(String[] args) {
        Harness h = new Harness(3);
        h.add("logScanner", new Harness.Case() {
            @Override
            long run(int reps) {
                long checksum = 0;
                for (int r = 0; r < reps; r++) {
                    checksum = checksum * 31 + scan(logs[r % logs.length]);
                }
                return checksum;
            }
        });
        h.run(args);
    }
}
