//! `layout` and `heap`.

use cortado_library::sources::Jdk;
use serde_json::{Value, json};

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};

const SHAPES: &str = "
public class Shapes {
    static class Base { byte tag; long id; }
    static class Circle extends Base { short radius; Object owner; static int count; }
    record Point(int x, int y) {}
    interface Drawn {}
}";

const HOARD: &str = r#"
import java.util.ArrayList;
public class Hoard {
    record Order(String city, long id) {}
    static ArrayList<Order> orders = new ArrayList<>();
    public static void main(String[] args) {
        int count = Integer.parseInt(args[0]);
        for (int i = 0; i < count; i++) orders.add(new Order(new String("Zürich".toCharArray()), i));
        System.gc();
        orders = null;
        System.out.println("done");
    }
}"#;

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add: arrays_are_laid_out);
    add_functions!(plan.add_with_jdk: classes_are_laid_out, the_heap_is_reported_at_its_largest, the_heap_is_reported_when_full);
}

/// The offset, size and name of each part of a layout.
fn parts(layout: &Value) -> Value {
    layout["fields"]
        .as_array()
        .unwrap()
        .iter()
        .map(|part| json!([part["offset"], part["size"], part["name"]]))
        .collect()
}

fn arrays_are_laid_out() -> Outcome {
    let desk = Desk::new();
    let layouts = desk.json("layout --format json byte[5] long[2] String[][]");
    let sizes = Vec::from_iter(
        layouts["classes"].as_array().unwrap().iter().map(|it| json!([it["name"], it["size"], it["padding"]])),
    );
    assert_eq!(sizes, [json!(["byte[5]", 24, 7]), json!(["long[2]", 32, 4]), json!(["java.lang.String[1][]", 16, 0])]);
    desk.refuses("layout int[x]", 1, &["int[x] is not an array type"]);
    desk.refuses("layout %/examples/Hello.j Nothing", 1, &["no class Nothing"]);
    Ok(())
}

fn classes_are_laid_out(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    let text = desk.write("Shapes.java", SHAPES).output("layout Shapes.java");
    assert_mentions(
        &text,
        &["Shapes$Point: 16 bytes, 0 of them padding", "Shapes$Circle: 24 bytes, 1 of", "Cortado's layout"],
    );
    let layouts = desk.json("layout --format json Shapes.java Point java.util.HashMap.Node");
    let point =
        json!([[0, 4, "class"], [4, 4, "hash, age and lock bit"], [8, 4, "Shapes$Point.x"], [12, 4, "Shapes$Point.y"]]);
    assert_eq!(parts(&layouts["classes"][0]), point);
    assert_eq!(layouts["classes"][1]["size"], 24);
    desk.refuses("layout Shapes.java Drawn", 1, &["Shapes$Drawn has no instances"]);
    Ok(())
}

fn the_heap_is_reported_at_its_largest(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    let report = desk.write("Hoard.java", HOARD).json("heap --format json --disable string-dedup Hoard.java 100000");
    let peak = &report["peak"];
    let orders = peak["classes"].as_array().unwrap().iter().find(|class| class["name"] == "Hoard$Order").unwrap();
    assert!(
        orders["count"].as_u64() > Some(97_000) && orders["bytes"] == orders["count"].as_u64().unwrap() * 24,
        "{orders}"
    );
    let city = &peak["duplicate_strings"][0];
    assert_eq!((&city["text"], &city["saved_bytes"], &city["arrays"]), (&json!("Zürich"), &json!(0), &city["strings"]));
    assert!(report["out_of_memory"].is_null());

    let shared = &desk.json("heap --format json Hoard.java 100000")["peak"]["duplicate_strings"][0];
    let figure = |name: &str| shared[name].as_u64().unwrap();
    assert!(figure("arrays") < figure("strings") / 2, "{shared}");
    assert_eq!(figure("saved_bytes"), (figure("strings") - figure("arrays")) * 24);
    assert_eq!(figure("pool_bytes"), (figure("strings") - 1) * 24);
    Ok(())
}

fn the_heap_is_reported_when_full(jdk: &'static Jdk) -> Outcome {
    let run = Desk::with_jdk(jdk).write("Hoard.java", HOARD).run("heap -Xmx16m Hoard.java 100000000");
    assert_mentions(&run.stdout, &["at OutOfMemoryError", "Hoard$Order", "\"Zürich\""]);
    assert_mentions(&run.stderr, &["java.lang.OutOfMemoryError"]);
    assert_eq!(run.status.code(), Some(1));
    Ok(())
}
