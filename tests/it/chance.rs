//! Labels that are pure noise score at chance, by whatever route the rows came in.

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::*;

const SPEC: &str = "{datasets: [data.csv], samplers: [none], classifiers: [forest: {n_estimators: 30}]}";

/// Lines of `features` cells from `cell`, and a label that has nothing to do with them.
fn noise(rows: usize, features: usize, cell: impl Fn(&mut Xoshiro256PlusPlus) -> String) -> Vec<String> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    let line = |_| {
        let cells: Vec<String> = (0..features).map(|_| cell(&mut rng)).collect();
        format!("{},{}\n", cells.join(","), if rng.gen_bool(0.25) { "rare" } else { "common" })
    };
    (0..rows).map(line).collect()
}

fn real(rng: &mut Xoshiro256PlusPlus) -> String {
    format!("{:.4}", rng.gen_range(-2.0..2.0))
}

fn word(rng: &mut Xoshiro256PlusPlus) -> String {
    ["red", "green", "blue"][rng.gen_range(0..3)].to_owned()
}

fn file(lines: &[String]) -> String {
    let names: String = (1..lines[0].split(',').count()).map(|column| format!("x{column},")).collect();
    format!("{names}class\n{}", lines.concat())
}

fn auc(lab: &Lab, out: &str, arguments: &str) -> f64 {
    means(&lab.run(out, arguments), &[], "roc_auc")[""]
}

fn shuffled(text: &str) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    lines[1..].shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
    lines.concat()
}

#[test]
fn copies_stay_on_one_side_of_outer_and_inner_splits() {
    let lab = Lab::with_spec(SPEC);
    for (case, lines) in [noise(400, 4, real), noise(400, 7, word)].into_iter().enumerate() {
        lab.write("data.csv", shuffled(&file(&[lines.clone(), lines.clone(), lines].concat())));
        lab.evenkeel("plan spec.yaml").expect(0, &["copies stay on one side"]);
        assert!((auc(&lab, &format!("together{case}"), "") - 0.5).abs() < 0.08);
        assert!(auc(&lab, &format!("split{case}"), "--set datasets.0.duplicates=split") > 0.9);
        let tuned = lab.run(&format!("tuned{case}"), "--set 'tune={metric: roc_auc, pipelines: true}'");
        assert!((means(&tuned, &[], "inner_score")[""] - 0.5).abs() < 0.08);
    }
}

#[test]
fn a_test_row_s_copies_are_not_trained_on_where_groups_or_a_given_split_part_them() {
    let lab = Lab::with_spec(SPEC);
    let lines = noise(600, 4, real);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let sited = lines.iter().chain(&lines).map(|line| format!("site{},{line}", rng.gen_range(0..5)));
    lab.write("data.csv", file(&sited.collect::<Vec<_>>()));
    for key in ["group", "fold"] {
        assert!((auc(&lab, key, &format!("--set datasets.0.{key}=x1")) - 0.5).abs() < 0.08, "{key}");
    }
    lab.write("data.csv", file(&lines));
    lab.write("test.csv", file(&lines[..300]));
    let rows = lab.run("fixed", "--set datasets.0.test=test.csv");
    assert!(rows[0]["train_rows"] == "300" && (means(&rows, &[], "roc_auc")[""] - 0.5).abs() < 0.1);
}

#[test]
fn a_minority_that_another_tool_has_copied_stays_at_chance() {
    let lab = Lab::with_spec(SPEC);
    let mut lines = noise(800, 7, word);
    let rare: Vec<String> = lines.iter().filter(|line| line.contains("rare")).cloned().collect();
    lines.extend([rare.clone(), rare].concat());
    lab.write("data.csv", shuffled(&file(&lines)));
    assert!((auc(&lab, "out", "") - 0.5).abs() < 0.08);
}

#[test]
fn the_repeats_of_a_few_nominal_columns_are_split_like_any_rows() {
    let lab = Lab::with_spec(SPEC);
    lab.write("data.csv", file(&noise(2000, 4, word)));
    lab.evenkeel("plan spec.yaml").expect(0, &["natural"]);
    assert_eq!(lab.run("auto", ""), lab.run("split", "--set datasets.0.duplicates=split"));
}

#[test]
fn a_file_from_any_of_our_samplers_is_not_scored() {
    let lab = Lab::with_spec(SPEC);
    let mixed: Vec<String> = noise(300, 3, real)
        .iter()
        .zip(noise(300, 1, word))
        .map(|(numbers, word)| format!("{},{numbers}", word.split(',').next().unwrap()))
        .collect();
    for (input, unsuited) in [(file(&mixed), vec!["smote_n"]), (file(&noise(300, 7, word)), vec!["smote_nc", "mgs"])] {
        lab.write("in.csv", input);
        for sampler in sampler_entries().into_iter().filter(|sampler| !unsuited.contains(&sampler.as_str())) {
            let resample = || lab.command("resample in.csv -o data.csv");
            Output::of(resample().args(["--sampler", &sampler])).expect(0, &[]);
            let is_unchanged = sampler == "class_weights" || lab.read("in.csv") == lab.read("data.csv");
            let planned = lab.evenkeel("plan spec.yaml");
            assert_eq!(planned.status, if is_unchanged { 0 } else { 2 }, "{sampler}: {planned:?}");
            assert!(is_unchanged || planned.stderr.contains("original file"), "{sampler}: {planned:?}");
        }
    }
}

#[test]
fn our_output_is_recognised_in_every_format_and_after_shuffling() {
    let lab = Lab::new();
    lab.write("in.csv", file(&noise(300, 4, real)));
    for out in ["out.parquet", "out.arff", "out.dat.gz", "out.tsv"] {
        lab.evenkeel(&format!("resample in.csv --sampler rus -o {out}")).expect(0, &[]);
        lab.evenkeel(&format!("compare {out} --drop x1")).expect(2, &[out, "`evenkeel resample`", "--allow-resampled"]);
    }
    lab.evenkeel("resample in.csv --sampler enn --provenance -o traced.csv").expect(0, &[]);
    lab.evenkeel("compare traced.csv").expect(2, &["`evenkeel resample`"]);

    lab.evenkeel("resample in.csv --sampler 'ros: {shrinkage: 1}' -o out.csv").expect(0, &[]);
    assert_eq!(lab.read("out.csv").lines().next(), lab.read("in.csv").lines().next());
    lab.write("shuffled.csv", shuffled(&lab.read("out.csv")));
    lab.evenkeel("compare shuffled.csv").expect(2, &["`evenkeel resample`"]);
    lab.evenkeel("inspect shuffled.csv").expect(0, &["warning: the file was written by `evenkeel resample`"]);
}

#[test]
fn a_shuffled_file_from_imbalanced_learn_s_smote_is_scored_only_on_request_or_against_real_test_rows() {
    let lab = Lab::with_spec(SPEC);
    lab.write("data.csv", std::fs::read(checkout().join("tests/files/smote-shuffled.csv")).unwrap());
    lab.evenkeel("compare data.csv").expect(2, &["data.csv", "synthetic rows", "class `1`"]);
    assert!(auc(&lab, "anyway", "--set datasets.0.allow_resampled=true") > 0.7);

    let fresh = noise(100, 4, real).concat().replace("rare", "1").replace("common", "0");
    lab.write("test.csv", format!("age,income,a,b,label\n{fresh}"));
    lab.evenkeel("plan spec.yaml --set datasets.0.test=test.csv").expect(0, &[]);
}

#[test]
fn real_rows_that_lie_along_lines_are_not_taken_for_resampled() {
    let lab = Lab::with_spec(SPEC);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut in_three_units = |row: usize| {
        let length: f64 = rng.r#gen();
        format!("{length},{},{},{}\n", length * 2.54, length / 12.0, row % 2)
    };
    let in_three_units: Vec<String> = (0..300).map(&mut in_three_units).collect();
    let steady_drift = |row: usize| match row {
        ..60 => format!("{},{},{},1\n", row as f64 * 0.1234567, 5.0 - row as f64 / 7.0, row as f64 * 1e3 / 3.0),
        _ => format!("{},{},{},0\n", real(&mut rng), real(&mut rng), real(&mut rng)),
    };
    let on_a_grid = noise(3000, 3, |rng| rng.gen_range(0..40).to_string());
    for lines in [in_three_units, (0..300).map(steady_drift).collect(), on_a_grid] {
        lab.write("data.csv", file(&lines));
        lab.evenkeel("plan spec.yaml").expect(0, &[]);
    }
    let shipped = "artificial, bupa, cm1, ecoli2, glass0, hepatitis, iris0, pc1, pima, segment0, vowel0, wine, yeast4";
    lab.evenkeel(&format!("plan spec.yaml --set 'datasets=[{shipped}]'")).expect(0, &[]);
}
