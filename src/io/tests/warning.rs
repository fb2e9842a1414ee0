use super::*;

/// The warnings about 100 rows with a plain feature, a fifth of them positive, and the column `extra`.
fn warnings(extra: impl Fn(usize, bool) -> String) -> Vec<String> {
    let line =
        |row: usize| format!("{}.5,{},{}", row * 37 % 101, extra(row, row.is_multiple_of(5)), row.is_multiple_of(5));
    read(lines("x,extra,class", 100, line)).summary().warnings
}

#[track_caller]
fn assert_only(warnings: Vec<String>, part: &str) {
    assert!(matches!(&warnings[..], [only] if only.contains(part)), "{warnings:?}");
}

#[test]
fn ordinary_columns_raise_no_warning() {
    assert_eq!(warnings(|row, _| (row * row * 7919 % 100_003).to_string()), [""; 0]);
    assert_eq!(warnings(|row, _| ["a", "b", "c"][row % 3].into()), [""; 0]);
}

#[test]
fn identifiers_are_pointed_out() {
    assert_only(warnings(|row, _| (row * 13 % 100).to_string()), "`extra` looks like an identifier");
    assert_only(warnings(|row, _| format!("patient {row}")), "`extra` looks like an identifier");
}

#[test]
fn columns_that_give_the_label_away_are_pointed_out() {
    let leak = "`extra` gives the label away";
    assert_only(warnings(|row, positive| format!("{}.5", row + 200 * usize::from(positive))), leak);
    assert_only(warnings(|row, positive| if positive { "m" } else { ["a", "z"][row % 2] }.into()), leak);
    assert_only(warnings(|row, positive| if positive { format!("{row}.5") } else { String::new() }), leak);
}

#[test]
fn a_column_that_repeats_another_in_other_units_is_not_taken_for_smote() {
    // Only the positive rows have the second reading, so the other class cannot show that the line is the data's own.
    let line = |row: usize| {
        let (celsius, positive) = (30.0 * (row as f64).powi(2).sin(), row.is_multiple_of(5));
        let fahrenheit = if positive { (1.8 * celsius + 32.0).to_string() } else { String::new() };
        format!("{celsius},{fahrenheit},{positive}")
    };
    let warnings = read(lines("celsius,fahrenheit,class", 300, line)).summary().warnings;
    assert!(!warnings.concat().contains("synthetic"), "{warnings:?}");
}

#[test]
fn a_group_on_both_sides_of_a_given_split_is_a_leak() {
    let summary = read_with("x,g,part,class\n1,a,0,p\n2,a,1,q\n3,b,1,p\n4,c,0,q\n", |options| {
        (options.group, options.fold) = (Some("g".into()), Some("part".into()));
    })
    .summary();
    assert_eq!(summary.leaks, [crate::Leak::GroupOnBothSides { group: "a".into() }]);
    assert_only(summary.warnings, "`a` is on both sides");
}

#[test]
fn a_class_or_category_spelled_twice_is_pointed_out() {
    assert_only(read("x,class\n1,yes\n2,Yes\n3,no\n").summary().warnings, "`Yes`, `yes` may be one class");
    let against_rest = read_with("x,class\n1,yes\n2,Yes\n3,no\n", |o| o.positive = Some("yes".into()));
    assert_only(against_rest.summary().warnings, "`yes`, `Yes` may be one class");
    assert_only(read("x,class\na b,p\na\u{a0}b,q\n").summary().warnings, "in column `x` may be one category");
}

#[test]
fn a_summary_is_json_with_classes_by_name() {
    let summary = read("x,kind,class\n1,?,z\n,a,z\n3,b,a\n").summary();
    let json = serde_json::to_value(&summary).unwrap();
    let picked = ["rows", "features", "target", "classes", "positive", "missing"].map(|key| json[key].to_string());
    assert_eq!(picked, ["3", "2", "\"class\"", r#"{"z":2,"a":1}"#, "\"a\"", "2"]);
    assert_eq!(serde_json::from_value::<crate::data::Summary>(json).unwrap(), summary);
}
