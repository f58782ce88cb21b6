//! Programs whose one hot method, `Large.work`, repeats a statement as often as wanted.

/// The name of each shape of code, and its statement, in which `#` stands for the number of the copy.
pub const SHAPES: [(&str, &str); 7] = [
    ("arithmetic", "sum = sum * 31 + (x ^ #) / 7;"),
    ("arrays", "cells[# & 63] += cells[x + # & 63];"),
    ("branches", "if ((x + # & 3) == 0) { sum += #; count++; }"),
    ("calls", "sum = mix(sum, #);"),
    ("loops", "for (int i = 0; i < (x & 7); i++) { sum += cells[i] ^ #; }"),
    ("objects", "box = new Box(box.value + #); sum += box.value;"),
    ("handlers", "try { sum += 99 / (x + # & 15); } catch (ArithmeticException e) { sum++; }"),
];

/// The source of `Large.java`.
pub fn program(statement: &str, copies: usize) -> String {
    let body = String::from_iter((0..copies).map(|copy| statement.replace('#', &copy.to_string()) + "\n"));
    format!(
        "public class Large {{
            record Box(int value) {{}}
            static int count;
            static int mix(int sum, int x) {{ return sum * 31 + x; }}

            static int work(int[] cells, int x) {{
                int sum = x;
                Box box = new Box(x);
                {body}
                return sum;
            }}

            public static void main(String[] args) {{
                int[] cells = new int[64];
                for (int x = 0; x < 5000; x++) {{
                    cells[x & 63] ^= work(cells, x) + x;
                }}
                System.out.println(cells[0]);
            }}
        }}"
    )
}
