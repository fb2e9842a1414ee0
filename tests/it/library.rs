//! The library, as another crate calls it.

use std::sync::Arc;

use evenkeel::{
    Dataset, DatasetOptions, Error, Metric, Pipeline, Registry, Resampling, Result, RunOptions, Spec, Table, Values,
    extend::{Batch, Context, Description, Generator, OverSampler, Resampler, Rng, Training},
};
use serde_json::json;

use crate::support::*;

const ROWS: usize = 120;

fn age(row: usize) -> f64 {
    if row % 7 == 3 { f64::NAN } else { (20 + row * 11 % 37 + if row.is_multiple_of(5) { 15 } else { 0 }) as f64 }
}

fn region(row: usize) -> Option<&'static str> {
    [Some("north"), Some("south"), None, Some("east")][row * row % 11 % 4]
}

fn class(row: usize) -> &'static str {
    if row.is_multiple_of(5) { "ill" } else { "well" }
}

fn patients() -> Table {
    (Table::new().numeric("age", (0..ROWS).map(age)).unwrap())
        .nominal_with_missing("region", (0..ROWS).map(region))
        .unwrap()
        .numeric("ward", (0..ROWS).map(|row| (row * 13 % 4) as f64))
        .unwrap()
        .nominal("class", (0..ROWS).map(class))
        .unwrap()
}

fn options() -> DatasetOptions {
    DatasetOptions::default().with("nominal", "ward").unwrap()
}

fn dataset() -> Dataset {
    Dataset::from_table("patients", &patients(), &options()).unwrap()
}

fn scores(run: &evenkeel::Run) -> Vec<Option<f64>> {
    run.cells().map(|cell| cell.metric(Metric::AveragePrecision)).collect()
}

#[test]
fn unscaled_rows_are_resampled_alike_with_and_without_an_encoder() {
    use evenkeel::{LabelledMatrix, Resampling, Scale, Values, ndarray::Array2};

    let x = Array2::from_shape_fn((90, 3), |(row, column)| ((row * row + 7 * column) as f64).sin() * 10.0);
    let labels: Vec<usize> = (0..90).map(|row| usize::from(row % 6 == 0)).collect();
    let classes = ["a".to_owned(), "b".to_owned()];
    let matrix = LabelledMatrix { x: x.view(), nominal: &[], labels: &labels, classes: &classes, join_dummies: true };
    // Its noise reaches past the columns' ranges.
    let mut resampling = Resampling::new("ros: {shrinkage: 2}").unwrap();
    resampling.scale = Scale::None;
    let direct = resampling.apply_to_matrix(matrix).unwrap().x;
    let encoded = resampling.apply_to(&evenkeel::Dataset::from_matrix("set", matrix).unwrap()).unwrap().table;
    assert_eq!(direct.nrows(), 150);
    for (column, (_, values)) in direct.columns().into_iter().zip(encoded.columns()) {
        assert_eq!(Values::Numeric(&column.to_vec()), values);
    }
}

#[test]
fn a_table_in_memory_scores_as_the_same_file_does() {
    let lab = Lab::new();
    let line = |row| format!("{},{},{},{}\n", age(row), region(row).unwrap_or(""), row * 13 % 4, class(row));
    lab.write("patients.csv", "age,region,ward,class\n".to_owned() + &(0..ROWS).map(line).collect::<String>());
    let from_file = Dataset::read(lab.path("patients.csv"), &options()).unwrap();

    let keys = json!({"samplers": ["none", "smote_nc"], "classifiers": ["logistic", "tree"]});
    let run = |dataset, out| {
        let spec = Spec::from_value(&keys, vec![Arc::new(dataset)], &Registry::default()).unwrap();
        scores(&evenkeel::run(&spec, &lab.path(out), &RunOptions::default()).unwrap())
    };
    let in_memory = run(dataset(), "memory");
    assert!(in_memory.iter().all(Option::is_some) && in_memory == run(from_file, "file"));
    lab.evenkeel("run file/spec.yaml --out file").expect(0, &["20 done already"]);
}

#[test]
fn a_fitted_pipeline_predicts_a_sweep_s_test_rows_as_its_cell_did() {
    let lab = Lab::with_spec("{datasets: [{path: a.csv, test: b.csv}], samplers: [tomek], classifiers: [logistic]}");
    lab.write("a.csv", two_classes(200, 3, 0.2, 1));
    lab.write("b.csv", two_classes(100, 3, 0.2, 2));
    let cell = &lab.run("out", "")[0];

    let training = Dataset::read(lab.path("a.csv"), &DatasetOptions::default()).unwrap();
    let model = Pipeline::new("tomek", "none", "logistic", &Registry::default()).unwrap().fit(&training, 0).unwrap();
    let rows = lab.table("b.csv");
    let mut table = Table::new();
    for name in ["x2", "x0", "x1"] {
        table = table.numeric(name, rows.iter().map(|row| row[name].parse().unwrap())).unwrap();
    }
    let scores = model.predict(&table).unwrap().scores;
    let errors =
        rows.iter().zip(scores.column(1)).map(|(row, score)| (score - f64::from(row["class"] == "rare")).powi(2));
    assert!((errors.sum::<f64>() / 100.0 - cell["brier"].parse::<f64>().unwrap()).abs() < 1e-12);
}

#[test]
fn every_classifier_scores_a_row_alike_alone_and_among_others_and_names_a_missing_column() {
    let (data, registry) = (dataset(), Registry::default());
    let only_row_4 = (Table::new().numeric("ward", [0.0]).unwrap())
        .nominal_with_missing("region", [region(4)])
        .unwrap()
        .numeric("age", [age(4)])
        .unwrap();
    for classifier in registered("classifier") {
        let model = Pipeline::new("smote_nc", "none", &classifier, &registry).unwrap().fit(&data, 0).unwrap();
        let (all, one) = (model.predict(&patients()).unwrap(), model.predict(&only_row_4).unwrap());
        assert!((all.scores[[4, 1]] - one.scores[[0, 1]]).abs() < 1e-5, "{classifier}");
        let error = model.predict(&Table::new().numeric("age", [1.0]).unwrap()).unwrap_err();
        assert!(matches!(error, Error::Input(message) if message.contains("`region`, `ward`")));
    }
}

/// Copies the second row of the class, by way of its features.
struct SecondRow;

impl OverSampler for SecondRow {
    fn fit(&self, train: &Training, class: usize, _: &mut Context) -> Result<Box<dyn Generator>> {
        let features = &train.layout().features;
        assert_eq!(features.iter().map(|feature| feature.name.as_str()).collect::<Vec<_>>(), ["age", "region", "ward"]);
        assert_eq!(features[1].categories.as_deref().unwrap(), ["east", "north", "south"]);
        let by_feature = train.by_feature();
        for row in 0..ROWS {
            assert_eq!(
                [by_feature[[row, 0]].is_nan(), by_feature[[row, 1]].is_nan()],
                [age(row).is_nan(), region(row).is_none()]
            );
        }
        let row = train.layout().one_hot(&by_feature.row(train.members(class)[1]).to_vec());
        Ok(Box::new(move |count, _: &mut Rng| {
            let mut batch = Batch::with_capacity(row.len(), count);
            for _ in 0..count {
                batch.push(row.iter().copied(), None, None);
            }
            batch
        }))
    }
}

#[test]
fn a_method_can_work_with_categories_and_missing_cells() {
    let mut registry = Registry::default();
    registry.register_over_sampler(Description::new("second_row", "1"), |_| Ok(SecondRow));
    let table = Resampling::with_filter("second_row", "none", &registry).unwrap().apply_to(&dataset()).unwrap().table;
    let (Some(Values::Numeric(ages)), Some(Values::Nominal(regions))) = (table.column("age"), table.column("region"))
    else {
        panic!("the columns keep their types")
    };
    assert_eq!((table.len(), ages[ROWS], regions[ROWS]), (192, age(5), region(5)));
}

struct KeepAll;

impl Resampler for KeepAll {
    fn resample(&self, train: &Training, _: &mut Context) -> Result<Training> {
        Ok(train.clone())
    }
}

#[test]
fn a_registered_method_s_cells_are_reused_only_under_the_same_fingerprint() {
    let lab = Lab::new();
    let computed = |fingerprint: &str| {
        let mut registry = Registry::default();
        registry.register_filter(Description::new("mine", fingerprint), |_| Ok(KeepAll));
        let yaml = "{datasets: [iris0], samplers: [none], filters: [none, mine], classifiers: [tree]}";
        let total = Arc::new(std::sync::OnceLock::new());
        let (mut options, reported) = (RunOptions::default(), total.clone());
        options.on_progress = Some(Box::new(move |progress| _ = reported.set(progress.total)));
        evenkeel::run(&Spec::from_yaml(yaml, &registry).unwrap(), &lab.path("run"), &options).unwrap();
        total.get().copied().unwrap_or(0)
    };
    assert_eq!([computed("first"), computed("first"), computed("edited")], [10, 0, 5]);
}
