//! `fields`.

use cortado_library::sources::Jdk;
use serde_json::Value;

use super::{Desk, assert_mentions};
use crate::plan::{Outcome, Plan, add_functions};

const INDIRECT: &str = "
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
public class Indirect implements Cloneable {
    Object cloned;
    static class Box {
        Object restored, refilled, left, right, reflected, copied, unused;
        volatile Object swapped;
    }
    public static void main(String[] args) throws Exception {
        Indirect original = new Indirect();
        original.cloned = new Object();
        original.clone();

        Box box = new Box();
        Object kept = box.restored = new Object();
        box.restored = null;
        box.refilled = new Object();
        box.refilled = null;
        System.gc();
        box.restored = kept;
        box.refilled = new Object();
        box.left = box.right = new Object();
        box.reflected = box.swapped = new Object();
        Box.class.getDeclaredField(\"reflected\").set(box, new Object());
        AtomicReferenceFieldUpdater.newUpdater(Box.class, Object.class, \"swapped\").set(box, new Object());
        new java.util.ArrayList<>().add(box.copied = new Object());
        box.unused = null;
    }
}";

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add_with_jdk: the_known_table_is_reproduced, stores_by_other_routes_are_seen, reports_say_why);
}

/// A field's four predicates, as `y` or `n`, and its reads and stores.
fn row(report: &Value, name: &str) -> (String, u64, u64) {
    let field = report["fields"].as_array().unwrap().iter().find(|field| field["name"] == name).expect(name);
    let predicates = [
        "contains_unique",
        "unique_container_same_field",
        "unique_container_different_field",
        "not_globally_reachable",
    ];
    let letters = predicates.map(|predicate| if field[predicate] == true { 'y' } else { 'n' });
    (String::from_iter(letters), field["reads"].as_u64().unwrap(), field["stores"].as_u64().unwrap())
}

fn the_known_table_is_reproduced(jdk: &'static Jdk) -> Outcome {
    let table = [
        ("Owner", "yyyy", 8000, 100),
        ("Replacer", "nyyy", 7000, 200),
        ("Sharer", "ynyy", 6000, 200),
        ("Lender", "yyny", 5000, 100),
        ("Borrower", "yyny", 4000, 200),
        ("Publisher", "yyyn", 3000, 100),
        ("Lister", "yyyn", 2000, 100),
        ("Tangler", "nnnn", 1000, 400),
    ];
    for stress in ["", "--stress gc"] {
        let report =
            Desk::with_jdk(jdk).json(&format!("fields --format json {stress} %/benches/experiments/FieldKinds.java"));
        assert_eq!(report["fields"].as_array().map(Vec::len), Some(table.len()));
        for (class, predicates, reads, stores) in table {
            assert_eq!(
                row(&report, &format!("FieldKinds${class}.part")),
                (predicates.into(), reads, stores),
                "{class}"
            );
        }
        assert_eq!(report["fields"][1]["kinds"], serde_json::json!(["unique-store"]));
        let summary = ["field_reads", "inlinable_reads", "fields_for_90_percent", "saved_objects", "saved_bytes"];
        assert_eq!(summary.map(|figure| &report["summary"][figure]), [72_000, 29_000, 5, 100, 1200]);
    }
    Ok(())
}

fn stores_by_other_routes_are_seen(jdk: &'static Jdk) -> Outcome {
    let report = Desk::with_jdk(jdk).write("Indirect.java", INDIRECT).json("fields --format json Indirect.java");
    assert_eq!(row(&report, "Indirect.cloned"), ("ynyy".into(), 1, 2));
    let expected = [
        ("restored", "yyyy"),
        ("refilled", "nyyy"),
        ("left", "yyyy"),
        ("reflected", "nyyy"),
        ("swapped", "nyyy"),
        ("copied", "yyyn"),
    ];
    for (field, predicates) in expected {
        assert_eq!(row(&report, &format!("Indirect$Box.{field}")).0, predicates, "{field}");
    }
    Ok(())
}

fn reports_say_why(jdk: &'static Jdk) -> Outcome {
    let desk = Desk::with_jdk(jdk);
    let text =
        desk.write("<Indirect>/Indirect.java", INDIRECT).output("fields --html page.html <Indirect>/Indirect.java");
    let reason = "its object is in an array, at Indirect.main(Indirect.java:26)";
    assert_mentions(&text, &[reason, "always null", "simply-one-to-one"]);
    assert!(!text.contains("java.lang.String.value"));
    assert_mentions(&std::fs::read_to_string(desk.path("page.html"))?, &[reason, "<svg", "&lt;Indirect&gt;"]);
    assert_mentions(&desk.output("fields --include-jdk <Indirect>/Indirect.java"), &["java.lang.String.value"]);
    desk.refuses("fields --html no/such/page.html <Indirect>/Indirect.java", 1, &["no/such/page.html"]);
    Ok(())
}
