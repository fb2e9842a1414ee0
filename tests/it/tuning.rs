use crate::support::*;

#[test]
fn random_labels_give_an_auc_near_one_half_with_everything_tuned() {
    let lab = Lab::with_spec(
        "datasets: ['*.csv']
tune: {metric: roc_auc, folds: 3}
samplers: [smote: {k: [1, 5]}, ros]
classifiers:
  - svm: {gamma: [0.3, 3], threshold: tuned, calibrate: platt}
  - knn: {k: [1, 3, 9], threshold: tuned, calibrate: isotonic}
  - tree: {max_depth: [2, auto], threshold: tuned, calibrate: prior}",
    );
    (0..4).for_each(|seed| lab.write(&format!("{seed}.csv"), two_classes(300, 5, 0.0, seed)));
    let rows = lab.run("out", "");
    // The inner score is the best of a grid, and so a little high even on noise.
    for (metric, slack) in [("roc_auc", 0.07), ("balanced_accuracy", 0.07), ("inner_score", 0.1)] {
        let scores = means(&rows, &["sampler", "classifier"], metric);
        assert!(scores.len() == 6 && scores.values().all(|score| (score - 0.5).abs() < slack), "{metric}: {scores:?}");
    }
}

#[test]
fn a_search_gives_one_row_per_method_with_the_scores_of_the_values_that_won() {
    let lab = Lab::with_spec(
        "{datasets: [vowel0], samplers: [smote: {k: [3, 5]}], classifiers: [svm: {gamma: [1000, 0.1, 1e-9]}]}",
    );
    let (grid, tuned) = (lab.run("grid", ""), lab.run("tuned", "--set tune.folds=3"));
    assert_eq!((grid.len(), tuned.len()), (30, 5));
    for row in &tuned {
        assert!(row["sampler"] == "smote(k=3|5)" && row["tuned"].ends_with("; svm(gamma=0.1)"), "{row:?}");
        let is_winner = |other: &&Row| {
            other["fold"] == row["fold"] && row["tuned"] == format!("{}; {}", other["sampler"], other["classifier"])
        };
        assert_eq!(grid.iter().find(is_winner).unwrap()["brier"], row["brier"]);
        assert_eq!(grid.iter().find(is_winner).unwrap()["roc_auc"], row["roc_auc"]);
    }
}

#[test]
fn a_tuned_threshold_and_each_calibration_repair_what_they_should() {
    let lab = Lab::with_spec(
        "datasets: [yeast4]
samplers: [none, smote]
classifiers: [logistic: {calibrate: [none, prior, platt, isotonic]}, logistic: {threshold: tuned}, balanced_bagging: {calibrate: [none, prior]}]
metrics: [g_mean]",
    );
    let rows = lab.run("out", "");
    let (g_mean, brier) =
        (means(&rows, &["sampler", "classifier"], "g_mean"), means(&rows, &["sampler", "classifier"], "brier"));
    assert!(g_mean["none logistic(threshold=tuned)"] > g_mean["none logistic(calibrate=none)"] + 0.3, "{g_mean:?}");
    for repaired in ["prior", "platt", "isotonic"] {
        assert!(
            brier[&format!("smote logistic(calibrate={repaired})")] < brier["smote logistic(calibrate=none)"] / 2.0,
            "{brier:?}"
        );
    }
    assert!(
        brier["none balanced_bagging(calibrate=prior)"] < brier["none balanced_bagging(calibrate=none)"] * 0.75,
        "{brier:?}"
    );
}

#[test]
fn a_search_is_redone_under_another_time_limit_and_a_plain_cell_is_not() {
    let lab = Lab::with_spec(
        "{datasets: [iris0], samplers: [none], classifiers: [tree, {knn: {k: [1, 3]}}], tune: true, time_limit: 1000}",
    );
    lab.evenkeel("run spec.yaml").expect(0, &["10 to compute"]);
    lab.evenkeel("run spec.yaml --set time_limit=2000").expect(0, &["5 done already, 5 to compute"]);
}

#[test]
fn the_plan_leaves_out_tuning_where_a_class_is_too_small_for_inner_folds() {
    let lab = Lab::with_spec(
        "datasets: ['*.csv']
protocol: {folds: 2}
samplers: [none]
classifiers: [tree, tree: {calibrate: platt}]",
    );
    for rows in [3, 4] {
        lab.write(&format!("has-{rows}.csv"), two_classes(100, 2, 1.0, 0).replacen("common", "third", rows));
    }
    lab.evenkeel("plan spec.yaml").expect(0, &["left out tuning", "class `third` has 1 row", "6 cells"]);
    let rows = lab.run("out", "");
    assert!(rows.iter().all(|row| row["status"] == "ok" && (row["dataset"] == "has-4" || row["classifier"] == "tree")));
}

#[test]
fn a_metric_that_a_useless_classifier_wins_can_be_shown_but_not_aimed_for() {
    let lab = Lab::with_spec("{datasets: [iris0], samplers: [none], classifiers: [knn: {k: [1, 3]}]}");
    for metric in ["recall", "specificity", "precision"] {
        let refusal = [&format!("{metric} cannot be the aim"), "aim for"];
        let plan = |more: &str| lab.evenkeel(&format!("plan spec.yaml --set metrics={metric} {more}"));
        plan("").expect(0, &[]);
        plan("--set tune=true").expect(2, &refusal);
        plan("--set classifiers.knn.threshold=tuned").expect(2, &refusal);
        plan("--set classifiers.knn.threshold=tuned --set tune.metric=mcc").expect(0, &[]);
        lab.evenkeel(&format!("compare iris0 --metric {metric}")).expect(2, &refusal);
    }
    lab.evenkeel("plan spec.yaml --set tune.metric=accuracy").expect(0, &[]);
    lab.evenkeel("compare yeast4 --metric accuracy").expect(2, &["accuracy cannot be the aim", "0.966"]);
}
