//! The measures of synthetic rows that `quality: true` turns on.

use crate::support::*;

const MEASURES: [&str; 5] = ["detection_auc", "column_shapes", "pair_trends", "nearer_training", "closest_record"];

#[test]
fn quality_finds_copies_and_fakes_and_changes_no_other_result() {
    let lab = Lab::with_spec(
        "{datasets: [a.csv], protocol: {folds: 2}, classifiers: [naive_bayes, tree],
          samplers: [none, ros, arf: {name: <i>apart, min_samples_leaf: 1000}]}",
    );
    // The columns move together, which a forest with one leaf cannot learn.
    let line = |row: usize| {
        let kind = if row < 300 { "<b>low" } else { "high" };
        format!("{row}.5,{}.5,{kind},{}\n", row + row * 7 % 11, u8::from(row.is_multiple_of(3)))
    };
    lab.write("a.csv", "<u>x,y,kind,class\n".to_owned() + &(0..600).map(line).collect::<String>());
    let plain = lab.run("out", "");
    assert!(!plain[0].contains_key("detection_auc") && !lab.read("out/report.html").contains("lifelike"));

    let mut rows = lab.run("out", "--set quality=true");
    let (none, made): (Vec<Row>, Vec<Row>) = rows.iter().cloned().partition(|row| row["sampler"] == "none");
    assert!(none.iter().all(|row| row["detection_auc"].is_empty()));
    let of = |sampler: &str, column: &str| means(&made, &["sampler"], column)[sampler];
    assert!(of("ros", "closest_record") == 0.0 && of("ros", "closest_record_real") > 0.0);
    assert!(of("ros", "nearer_training") == 1.0 && of("ros", "nearer_training_real") < 0.75);
    assert!(of("<i>apart", "detection_auc") > 0.8 && of("<i>apart", "detection_auc_real") < 0.65);
    assert!(of("<i>apart", "pair_trends") < of("<i>apart", "pair_trends_real") - 0.2);

    let cell = format!("{:.3} <wbr>({:.3})", of("ros", "column_shapes"), of("ros", "column_shapes_real"));
    assert!(lab.read("out/report.html").contains(&cell) && lab.path("out/tables/quality-a.tex").exists());
    for file in ["out/report.html", "out/figures/quality-a-columns-1.svg"] {
        let text = lab.read(file);
        for name in ["<i>apart", "<b>low", "<u>x"] {
            assert!(!text.contains(name) && text.contains(&name.replace('<', "&lt;").replace('>', "&gt;")), "{name}");
        }
    }
    for row in &mut rows {
        row.retain(|column, _| !MEASURES.contains(&column.trim_end_matches("_real")));
    }
    assert_eq!(rows, plain);
}

#[test]
fn a_class_with_too_few_test_rows_is_not_measured_and_the_report_says_why() {
    let lab = Lab::with_spec("{datasets: [a.csv], samplers: [smote], classifiers: [tree], quality: true}");
    lab.write("a.csv", two_classes(100, 2, 0.3, 0));
    assert!(lab.run("out", "").iter().all(|row| row["status"] == "ok" && row["detection_auc"].is_empty()));
    assert!(lab.read("out/report.html").contains("Nothing was measured"));
}
