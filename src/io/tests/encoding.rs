use ndarray::{Array2, Axis, array, concatenate};

use super::*;
use crate::preprocess::{Origin, Scale};

/// The oracle's last four rows are far from the first ten, so fitting on all rows gives other numbers.
#[test]
fn imputing_and_scaling_match_scikit_learn_fitted_on_the_training_rows_only() {
    let oracle: serde_json::Value = serde_json::from_str(include_str!("../../../tests/oracles/data.json")).unwrap();
    let matrix = |key: &str| Array2::from_shape_fn((14, 4), |(i, j)| oracle[key][i][j].as_f64().unwrap_or(f64::NAN));
    let data = Dataset::from_arrays("set", matrix("x").view(), &[0, 1].repeat(7)).unwrap();
    let split = Split { training: (0..10).collect(), validation: vec![10], test: (11..14).collect() };
    for scale in Scale::ALL {
        let fold = Fold::new(&data, &split, scale).unwrap();
        let found = concatenate![
            Axis(0),
            fold.training.x(),
            fold.validation.unwrap().x,
            TestRows::new(&data, &split.test, &fold.encoder).x
        ];
        let (found, indicator) = found.view().split_at(Axis(1), 4);
        assert_eq!(indicator.column(0), matrix("x").column(1).mapv(|value| f64::from(value.is_nan())));
        assert!((&found - matrix(scale.name())).iter().all(|error| error.abs() < 1e-12), "{scale:?}");
    }
}

#[test]
fn categories_and_their_mode_come_from_the_training_rows_only() {
    let text = "kind,x,y\na,9,p\nc,1,p\nc,2,q\nb,3,q\n?,4,q\na,5,p\na,6,p\n";
    let split = Split { training: vec![1, 2, 3, 4], validation: vec![], test: vec![0, 5, 6] };
    let indicated = Fold::new(&read(text), &split, Scale::None).unwrap().training;
    assert_eq!(indicated.x(), array![[0., 1., 0., 1.], [0., 1., 0., 2.], [1., 0., 0., 3.], [0., 0., 1., 4.]]);

    let data = read_with(text, |o| o.safeguards.indicate_missing = false);
    let fold = Fold::new(&data, &split, Scale::None).unwrap();
    assert_eq!(fold.training.x(), array![[0., 1., 1.], [0., 1., 2.], [1., 0., 3.], [0., 1., 4.]]);
    assert_eq!(TestRows::new(&data, &split.test, &fold.encoder).x, array![[0., 0., 9.], [0., 0., 5.], [0., 0., 6.]]);
    assert_eq!((fold.training.layout().numeric(), data.encoded_width()), (vec![2], 4));
    assert_eq!(fold.training.origins()[0], Origin::Original(1));
    let scaled = Fold::new(&data, &split, Scale::Standard).unwrap();
    assert_eq!(scaled.training.x().column(0), fold.training.x().column(0));
}

#[test]
fn arrays_of_the_wrong_shape_or_with_infinities_are_refused() {
    assert_refused(Dataset::from_arrays("set", array![[1.], [2.]].view(), &[0]), &["2 × 1 values and 1 labels"]);
    assert_refused(Dataset::from_arrays("set", array![[1.], [f64::INFINITY]].view(), &[0, 1]), &["x[1, 0]"]);
}

#[test]
fn dummies_are_one_nominal_feature_in_any_order_spelling_and_with_a_baseline_left_out() {
    let blocks = |text: &str| {
        let data = read(text);
        let fold = Fold::new(&data, &Split::whole(&data), Scale::Standard).unwrap();
        let columns: Vec<_> = data.features().map(|column| column.values.clone()).collect();
        for row in 0..data.len() {
            let decoded = |feature: usize| fold.encoder.decode(feature, fold.training.row(row), columns[feature][row]);
            assert!((0..columns.len()).all(|feature| decoded(feature) == columns[feature][row]));
        }
        let one_hot = |block: &std::ops::Range<usize>| {
            (0..data.len()).all(|row| fold.training.row(row)[block.clone()].iter().sum::<f64>() == 1.0)
        };
        assert!(fold.training.layout().nominal.iter().all(one_hot));
        fold.training.layout().nominal.iter().map(|block| block.len()).collect::<Vec<_>>()
    };
    assert_eq!(blocks("a,smokes,b,x,c,y\n1,1,0,5,0,p\n0,1,1,6,0,q\n0,0,0,7,1,p\n1,0,0,8,0,q\n"), [3]);
    assert_eq!(blocks("m,f,x,y\nTrue,False,5,p\nFalse,True,6,q\n"), [2]);
    assert_eq!(blocks("in_a,in_b,x,y\n1,0,5,p\n0,1,6,q\n0,0,7,p\n"), [3]);
    assert!(blocks("smokes,drinks,x,y\n1,0,5,p\n0,1,6,q\n0,0,7,p\n").is_empty());
}
