use std::collections::HashSet;

use rand::Rng;

use super::*;
use crate::split::Protocol;

fn with_sizes(sizes: &[usize]) -> Dataset {
    let labels: Vec<usize> = sizes.iter().enumerate().flat_map(|(class, &size)| vec![class; size]).collect();
    Dataset::from_arrays("set", ndarray::Array2::zeros((labels.len(), 1)).view(), &labels).unwrap()
}

fn counts(data: &Dataset, rows: &[u32]) -> Vec<usize> {
    let of = |class| rows.iter().filter(|&&row| data.labels()[row as usize] == class).count();
    (0..data.classes().len()).map(of).collect()
}

/// Each of `rows` is tested once, and is on exactly one side of each split.
fn assert_partition(splits: &[Split], rows: &[u32]) {
    let sorted = |mut rows: Vec<u32>| {
        rows.sort_unstable();
        rows
    };
    assert_eq!(sorted(splits.iter().flat_map(|split| split.test.clone()).collect()), rows);
    for split in splits {
        assert_eq!(sorted([&split.training[..], &split.test].concat()), rows);
    }
}

#[test]
fn folds_partition_the_rows_and_share_each_class_evenly() {
    let mut rng = Seed(0).rng();
    for seed in 0..30 {
        let folds = rng.gen_range(2..8);
        let data = with_sizes(&[(); 3].map(|()| rng.gen_range(folds..60)));
        let draw = |seed| Splitter(&data).outer(&Protocol { folds, ..Protocol::default() }, Seed(seed)).unwrap();
        assert_partition(&draw(seed), &Split::whole(&data).training);
        for split in draw(seed) {
            let mut shares = counts(&data, &split.test).into_iter().zip(data.class_sizes());
            assert!(shares.all(|(count, size)| count == size / folds || count == size.div_ceil(folds)));
        }
        assert_eq!(draw(seed), draw(seed));
        assert_ne!(draw(seed), draw(seed + 1));
    }
}

#[test]
fn a_class_of_six_cannot_fill_ten_folds() {
    let count = |folds| Splitter(&with_sizes(&[50, 6])).fold_count(&Protocol { folds, ..Protocol::default() });
    assert_refused(count(10), &["class `1` has 6 rows", "10 folds", "`folds: 6`"]);
    assert_eq!(count(6), Ok(6));
}

#[test]
fn holdout_and_validation_take_their_shares_of_each_class() {
    let data = with_sizes(&[100, 20]);
    let protocol = Protocol { holdout: Some(0.2), validation: Some(0.25), ..Protocol::default() };
    let [split] = &Splitter(&data).outer(&protocol, Seed(0)).unwrap()[..] else { panic!("a hold-out is one split") };
    let sides = [&split.training, &split.validation, &split.test];
    assert_eq!(sides.map(|rows| counts(&data, rows)), [[60, 12], [20, 4], [20, 4]]);
    assert_eq!(sides.into_iter().flatten().collect::<HashSet<_>>().len(), 120);
}

#[test]
fn inner_folds_stay_within_the_training_rows_and_shrink_to_a_small_class() {
    let data = with_sizes(&[40, 5]);
    let outer =
        &Splitter(&data).outer(&Protocol { validation: Some(0.25), ..Protocol::default() }, Seed(0)).unwrap()[0];
    let inner = Splitter(&data).inner(outer, 5, Seed(1)).unwrap();
    assert_eq!(inner.len(), 3);
    assert_partition(&inner, &outer.training);
    assert!(inner.iter().all(|split| split.validation == outer.validation));
    let tiny = with_sizes(&[9, 1]);
    assert_refused(Splitter(&tiny).inner(&Split::whole(&tiny), 3, Seed(0)), &["class `1` has 1 row", "inner folds"]);
}

#[test]
fn groups_are_never_divided_and_classes_stay_balanced() {
    for seed in 0..20 {
        let mut rng = Seed(seed).rng();
        let groups: Vec<usize> = (0..600).map(|_| rng.gen_range(0..60)).collect();
        let line = |row: usize| format!("{row},g{},{}", groups[row], groups[row] < 20 && row.is_multiple_of(2));
        let data = read_with(lines("x,g,class", 600, line), |o| o.group = Some("g".into()));
        assert_partition(
            &Splitter(&data).outer(&Protocol::default(), Seed(seed)).unwrap(),
            &Split::whole(&data).training,
        );
        for holdout in [None, Some(0.2)] {
            let protocol = Protocol { holdout, validation: Some(0.25), ..Protocol::default() };
            let outer = Splitter(&data).outer(&protocol, Seed(seed)).unwrap();
            for split in outer.iter().chain(&Splitter(&data).inner(&outer[0], 3, Seed(seed)).unwrap()) {
                let sides = [&split.training, &split.validation, &split.test];
                let sides = sides.map(|rows| rows.iter().map(|&row| groups[row as usize]).collect::<HashSet<_>>());
                assert!((0..3).all(|side| sides[side].is_disjoint(&sides[(side + 1) % 3])));
            }
            for split in outer {
                let mut shares = counts(&data, &split.test).into_iter().zip(data.class_sizes());
                assert!(shares.all(|(count, size)| (count as f64 / size as f64 - 0.2).abs() < 0.06));
            }
        }
    }
}

#[test]
fn a_class_in_too_few_groups_is_refused() {
    let data =
        read_with(lines("x,g,y", 60, |row| format!("{row},{},{}", row / 6, row < 18)), |o| o.group = Some("g".into()));
    assert_refused(Splitter(&data).fold_count(&Protocol::default()), &["`true` is in 3 groups", "`folds: 3`"]);
}

#[test]
fn given_folds_and_test_files_are_used_as_they_are() {
    let by_column =
        |text: &str| Splitter(&read_with(text, |o| o.fold = Some("f".into()))).outer(&Protocol::default(), Seed(0));
    let splits = by_column("x,f,y\n1,10,p\n2,9,p\n3,9,q\n4,10,q\n").unwrap();
    assert_eq!(splits.iter().map(|split| split.test.clone()).collect::<Vec<_>>(), [[1, 2], [0, 3]]);
    assert_refused(by_column("x,f,y\n1,0,p\n2,1,q\n3,0,q\n"), &["fold 0 has no training row of class `p`"]);

    let folder = tempfile::tempdir().unwrap();
    let test = save(&folder, "b.csv", "x,y\n3,q\n4,p\n");
    let data = load(&save(&folder, "a.csv", "x,y\n1,p\n0,\n2,q\n"), |o| o.test = Some(test)).unwrap();
    assert_eq!(Splitter(&data).fold_count(&Protocol::default()), Ok(1));
    assert_eq!(Splitter(&data).outer(&Protocol::default(), Seed(0)).unwrap()[0].test, [2, 3]);
    assert_eq!(data.file_row(2), 3);
}
