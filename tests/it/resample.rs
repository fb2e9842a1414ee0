use crate::support::*;

/// All but the one that takes no numbers.
fn samplers() -> Vec<String> {
    sampler_entries().into_iter().filter(|sampler| sampler != "smote_n").collect()
}

fn resample(lab: &Lab, file: &str, sampler: &str, flags: &[&str]) -> Vec<Row> {
    Output::of(lab.command(&format!("resample {file} -o out.csv")).args(["--sampler", sampler]).args(flags))
        .expect(0, &["positive class"]);
    lab.table("out.csv")
}

#[test]
fn every_sampler_and_filter_writes_rows_in_the_input_s_own_terms() {
    let lab = Lab::new();
    let line = |row: usize| {
        let (class, shift) = if row.is_multiple_of(5) { ("\"Crohn's, acute\"", 12) } else { ("healthy", 0) };
        let weight = if row % 10 < 2 { String::new() } else { format!("{}.25", 50 + row * 7 % 31 + shift) };
        format!(
            "{},{weight},{},0.1,{},{class}\n",
            20 + row * 11 % 37 + shift,
            row / 3 % 2,
            ["red", "green", "blue"][row % 3]
        )
    };
    lab.write("in.csv", "age,weight,smokes,dose,colour,class\n".to_owned() + &(0..120).map(line).collect::<String>());
    let input = lab.table("in.csv");

    let filtered = registered("filter").into_iter().map(|filter| ("smote".to_owned(), filter));
    for (sampler, filter) in samplers().into_iter().map(|sampler| (sampler, "none".to_owned())).chain(filtered) {
        let rows = resample(&lab, "in.csv", &sampler, &["--provenance", "--filter", &filter]);
        assert_eq!(rows[0].contains_key("_weight"), sampler.ends_with("_weights"));
        for row in rows {
            let place = format!("{sampler} with {filter}: {row:?}");
            if row["_origin"] == "original" {
                assert!(
                    input[row["_row"].parse::<usize>().unwrap()].iter().all(|(column, value)| row[column] == *value),
                    "{place}"
                );
            } else {
                assert!((20..=68).contains(&row["age"].parse::<i64>().unwrap()), "{place}");
                assert!(
                    row["weight"].is_empty() || (50.25..=92.25).contains(&row["weight"].parse::<f64>().unwrap()),
                    "{place}"
                );
                assert!(["0", "1"].contains(&row["smokes"].as_str()) && row["dose"] == "0.1", "{place}");
                assert!(
                    input.iter().any(|real| real["colour"] == row["colour"] && real["class"] == row["class"]),
                    "{place}"
                );
            }
        }
    }
    let rows = resample(&lab, "in.csv", "smote: {counts: {\"Crohn's, acute\": 50}}", &[]);
    assert_eq!(rows.iter().filter(|row| row["class"] == "Crohn's, acute").count(), 50);
}

#[test]
fn whole_numbers_are_rounded_to_the_nearest_and_never_truncated() {
    let lab = Lab::new();
    lab.write("in.csv", format!("count,class\n10,a\n11,a\n{}", "0,b\n".repeat(1002)));
    let elevens = resample(&lab, "in.csv", "smote", &[]).iter().filter(|row| row["count"] == "11").count();
    assert!((450..550).contains(&elevens));
}

#[test]
fn a_sparse_file_with_an_all_zero_minority_row_gives_what_the_dense_file_gives() {
    let (lab, mut dense, mut sparse) = (Lab::new(), "x1,x2,class\n0,0,1\n".to_owned(), "1\n".to_owned());
    for row in 1..60 {
        let (a, b, class) = (f64::from(row % 7) + 0.5, f64::from(row % 11) + 0.5, u8::from(row % 4 == 0));
        dense += &format!("{a},{b},{class}\n");
        sparse += &format!("{class} 1:{a} 2:{b}\n");
    }
    lab.write("dense.csv", dense);
    lab.write("sparse.txt", sparse);
    for sampler in samplers().iter().filter(|&sampler| sampler != "smote_nc") {
        assert_eq!(resample(&lab, "dense.csv", sampler, &[]), resample(&lab, "sparse.txt", sampler, &[]), "{sampler}");
    }
}

#[test]
fn inspect_gives_the_documented_keys_and_resample_never_overwrites_its_input() {
    let lab = Lab::new();
    lab.write("in.csv", two_classes(50, 3, 0.3, 0) + "?,0.5,,rare\n");
    let summary: serde_json::Value = serde_json::from_str(&lab.evenkeel("inspect in.csv --json").stdout).unwrap();
    let expected = serde_json::json!({
        "rows": 51, "features": 3, "target": "class", "classes": {"common": 40, "rare": 11}, "positive": "rare", "missing": 2,
    });
    assert!(expected.as_object().unwrap().iter().all(|(key, value)| summary[key] == *value), "{summary}");

    let before = lab.read("in.csv");
    lab.evenkeel("resample in.csv --sampler smote -o ./in.csv").expect(2, &["in.csv"]);
    lab.evenkeel("resample in.csv --sampler 'smote: {k: [3, 5]}' -o out.csv").expect(2, &["one value"]);
    lab.evenkeel("resample in.csv --sampler rus --filter mmd -o out.csv").expect(2, &["no random rows"]);
    assert!(lab.read("in.csv") == before && !lab.path("out.csv").exists());
}

/// A fifth of the rows are rare. `lab` is missing in half of the rows, and the three `in_` columns are one-hot.
fn clinic() -> String {
    let line = |row: usize| {
        let lab = if row % 4 < 2 { "NA".to_owned() } else { format!("{}.50", row * 13 % 40) };
        let (region, wing) = (["EU", "NA", "APAC"][row % 3], ["1,0,0", "0,1,0", "0,0,1"][row * 7 % 11 % 3]);
        let class = if row.is_multiple_of(5) { "rare" } else { "common" };
        format!("v{row},{},{},{lab},{region},{wing},{class}\n", row * row % 47, row * 5 % 12 + 1)
    };
    "visit,age,month,lab,region,in_east,in_west,in_north,class\n".to_owned() + &(0..200).map(line).collect::<String>()
}

#[test]
fn new_rows_could_be_real_and_original_rows_are_written_as_they_came() {
    let lab = Lab::new();
    lab.write("in.csv", clinic());
    let input = lab.table("in.csv");
    let generators = samplers().into_iter().filter(|entry| entry.contains("gan") || entry.contains("bidc"));
    for sampler in generators.chain(["smote", "smote_nc", "geometric_smote"].map(String::from)) {
        let rows = resample(&lab, "in.csv", &sampler, &["--drop", "visit"]);
        assert!(lab.read("out.csv").starts_with(&clinic()), "{sampler}");
        let new_rows = &rows[input.len()..];
        for row in new_rows {
            let number = |column: &str| row[column].parse::<i64>().unwrap();
            assert!((0..47).contains(&number("age")) && (1..=12).contains(&number("month")), "{sampler}: {row:?}");
            assert_eq!(number("in_east") + number("in_west") + number("in_north"), 1, "{sampler}: {row:?}");
            assert!(input.iter().any(|real| real["visit"] == row["visit"] && real["class"] == "rare"), "{sampler}");
        }
        let missing = new_rows.iter().filter(|row| row["lab"] == "NA").count();
        assert!((35..=85).contains(&missing), "{sampler} leaves {missing} of 120 missing");
    }
    let copies = resample(&lab, "in.csv", "ros", &["--drop", "visit"]);
    assert!(copies.iter().all(|row| input.contains(row)));
}

#[test]
fn dummies_that_are_declared_nominal_are_still_one_feature() {
    let lab = Lab::new();
    lab.write("in.csv", clinic());
    let flags = ["--drop", "visit", "--nominal", "in_east,in_west,in_north", "--join-dummies"];
    let is_valid = |row: &Row| ["in_east", "in_west", "in_north"].iter().filter(|c| row[**c] == "1").count() == 1;
    assert!(resample(&lab, "in.csv", "smote_nc", &flags).iter().all(is_valid));
    assert!(!resample(&lab, "in.csv", "smote_nc", &[&flags[..], &["false"]].concat()).iter().all(is_valid));
}

#[test]
fn clipping_can_be_turned_off() {
    let lab = Lab::new();
    lab.write("in.csv", clinic());
    let has_negative_age = |flags: &[&str]| {
        resample(&lab, "in.csv", "ros: {shrinkage: 3}", flags).iter().any(|row| row["age"].starts_with('-'))
    };
    assert!(!has_negative_age(&["--drop", "visit"]) && has_negative_age(&["--drop", "visit", "--clip", "false"]));
}

#[test]
fn resample_gives_the_warnings_that_inspect_gives() {
    let lab = Lab::new();
    lab.write("in.csv", two_classes(60, 2, 5.0, 0));
    lab.evenkeel("resample in.csv --sampler smote -o out.csv").expect(0, &["label away"]);
}

#[test]
fn what_is_missing_can_be_learned_from() {
    let lab = Lab::with_spec("{datasets: [data.csv], samplers: [none], classifiers: [logistic]}");
    for (case, present) in [["clerk", "cook", "clerk"], ["1.5", "2.5", "3.5"]].into_iter().enumerate() {
        let line = |row: usize| {
            let is_rare = row.is_multiple_of(5);
            format!("{},{},{}\n", if is_rare { "" } else { present[row % 3] }, row * 37 % 101, u8::from(is_rare))
        };
        lab.write("data.csv", "job,x,y\n".to_owned() + &(0..100).map(line).collect::<String>());
        let auc = |out: &str, arguments| means(&lab.run(&format!("{out}{case}"), arguments), &[], "roc_auc")[""];
        assert!(auc("indicated", "") == 1.0 && auc("filled", "--set datasets.0.indicate_missing=false") < 0.8);
    }
}
