//! Default settings on awkward data: few rows, a model that is too sure, an outlier.

use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Lab, means, two_classes};

#[test]
fn boosting_learns_from_a_small_under_sample_and_a_constant_model_is_marked() {
    let lab = Lab::with_spec(
        "datasets: [few.csv]\nsamplers: [rus]\nclassifiers: [boosted_trees, boosted_trees: {min_samples_leaf: 20}]\n",
    );
    lab.write("few.csv", two_classes(60, 2, 3.0, 1));
    let rows = lab.run("out", "");
    assert!(!rows.is_empty());
    for row in rows {
        let is_default = row["classifier"] == "boosted_trees";
        assert_eq!(row["roc_auc"].parse::<f64>().unwrap(), if is_default { 1.0 } else { 0.5 });
        assert_eq!(row["note"].contains("the model gave every row the same score"), !is_default);
    }
}

/// Overlapping classes along one feature, which is written `copies` times.
fn repeated_feature(copies: usize, classes: usize) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text: String = (0..copies).map(|copy| format!("x{copy},")).chain(["class\n".into()]).collect();
    for row in 0..600 {
        let class = row % classes;
        let value = 1.5 * class as f64 + rng.sample::<f64, _>(StandardNormal);
        text += &format!("{}c{class}\n", format!("{value:.6},").repeat(copies));
    }
    text
}

#[test]
fn a_model_that_is_too_sure_still_ranks_the_rows() {
    // With classes of one size, copies multiply the log odds of naive Bayes, and so leave their order as it is.
    let lab = Lab::with_spec(
        "datasets: [once.csv, often.csv]\nsamplers: [none]\n\
         classifiers: [naive_bayes, naive_bayes: {calibrate: prior}, naive_bayes: {calibrate: platt}, \
         naive_bayes: {calibrate: isotonic}]\n",
    );
    lab.write("once.csv", repeated_feature(1, 2));
    lab.write("often.csv", repeated_feature(300, 2));
    let rows = lab.run("out", "");
    for metric in ["roc_auc", "average_precision"] {
        let means = means(&rows, &["dataset", "classifier"], metric);
        assert_eq!(means.len(), 8);
        for dataset in ["once", "often"] {
            let plain = means[&format!("{dataset} naive_bayes")];
            assert!(
                means.iter().all(|(name, mean)| !name.starts_with(dataset) || (mean - plain).abs() < 1e-9),
                "{means:?}"
            );
            assert!((plain - means["once naive_bayes"]).abs() < 0.01, "{means:?}");
        }
    }
}

#[test]
fn a_model_that_is_too_sure_ranks_many_classes_too() {
    let lab = Lab::with_spec("datasets: [once.csv, often.csv]\nsamplers: [none]\nclassifiers: [naive_bayes]\n");
    lab.write("once.csv", repeated_feature(1, 3));
    lab.write("often.csv", repeated_feature(300, 3));
    let means = means(&lab.run("out", ""), &["dataset"], "average_precision");
    assert!((means["once"] - means["often"]).abs() < 0.02, "{means:?}");
}

#[test]
fn one_majority_outlier_neither_widens_nor_narrows_what_is_made() {
    let lab = Lab::new();
    let mut lines: Vec<String> = two_classes(300, 4, 0.5, 1).lines().map(String::from).collect();
    lines[2] = "50000,0.5,0.5,0.5,common".into();
    lab.write("outlier.csv", lines.join("\n"));
    let mut samplers = vec!["ccr", "geometric_smote", "smote"];
    if cfg!(feature = "neural") {
        samplers.extend(["bidc1", "bidc2", "elm_ae", "ac_gan", "mfc_gan", "wgan_gp", "vae"]);
    }
    for sampler in samplers {
        lab.evenkeel(&format!("resample outlier.csv --sampler {sampler} -o {sampler}.csv")).expect(0, &[]);
        let rare = lab.table(&format!("{sampler}.csv")).into_iter().filter(|row| row["class"] == "rare");
        let made: Vec<f64> = rare.skip(60).map(|row| row["x0"].parse().unwrap()).collect();
        // The minority is uniform from 0.5 to 1.5: its mean is 1 and its deviation 0.29.
        let deviation = (made.iter().map(|value| (value - 1.0).powi(2)).sum::<f64>() / made.len() as f64).sqrt();
        assert!(made.len() == 180 && (0.18..0.42).contains(&deviation), "{sampler}: {deviation}");
    }
}
