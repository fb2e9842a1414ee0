import pickle
from collections import Counter

import imblearn
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestNeighbors

import evenkeel
from evenkeel import combine, over_sampling, under_sampling
from evenkeel.over_sampling import SMOTE, SMOTENC, RandomOverSampler
from evenkeel.under_sampling import RandomUnderSampler

CLEANERS = ["TomekLinks", "EditedNearestNeighbours", "RepeatedEditedNearestNeighbours", "AllKNN"]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [(name, {"sampling_strategy": s}) for name in CLEANERS for s in ("auto", "majority", "not majority", "all", [2])]
    + [
        ("EditedNearestNeighbours", {"n_neighbors": NearestNeighbors(n_neighbors=6), "kind_sel": "mode"}),
        # Without its second rule, in which imbalanced-learn lets a row vote on itself.
        ("NeighbourhoodCleaningRule", {"threshold_cleaning": 100}),
        ("NearMiss", {"version": 1, "sampling_strategy": {0: 70}}),
        ("NearMiss", {"version": 2, "n_neighbors": NearestNeighbors(n_neighbors=2)}),
        ("NearMiss", {"version": 3}),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_samplers_without_chance_keep_imbalanced_learns_rows(three_classes, name, parameters):
    x, y = three_classes
    x = x * [1, 10, 0.1, 1, 5, 1]
    ours, theirs = getattr(under_sampling, name)(**parameters), getattr(imblearn.under_sampling, name)(**parameters)
    kept, labels = ours.fit_resample(x, y)
    theirs.fit_resample(x, y)
    assert sorted(ours.sample_indices_) == sorted(theirs.sample_indices_)
    assert len(kept) < len(x)
    assert np.array_equal(kept, x[ours.sample_indices_]) and np.array_equal(labels, y[ours.sample_indices_])


WORDS = ["auto", "all", "not minority", "not majority"]


@pytest.mark.parametrize(
    ("module", "name", "strategy"),
    [("over_sampling", "SMOTE", s) for s in [*WORDS, "minority", {1: 99}, lambda y: {2: len(y)}]]
    + [("under_sampling", "RandomUnderSampler", s) for s in [*WORDS, "majority", {0: 7}]],
)
def test_every_form_of_strategy_gives_imbalanced_learns_sizes(three_classes, module, name, strategy):
    ours, theirs = (getattr(getattr(p, module), name)(sampling_strategy=strategy) for p in (evenkeel, imblearn))
    assert Counter(ours.fit_resample(*three_classes)[1]) == Counter(theirs.fit_resample(*three_classes)[1])
    assert ours.sampling_strategy_ == theirs.sampling_strategy_


@pytest.mark.parametrize("ratio", [0.33, 0.5, 0.77, 1])
def test_a_ratio_is_rounded_as_imbalanced_learn_rounds_it(binary, ratio):
    for ours, theirs in [
        (SMOTE, imblearn.over_sampling.SMOTE),
        (RandomUnderSampler, imblearn.under_sampling.RandomUnderSampler),
    ]:
        sizes = [Counter(kind(sampling_strategy=ratio).fit_resample(*binary)[1]) for kind in (ours, theirs)]
        assert sizes[0] == sizes[1]


def test_smote_rows_lie_between_unscaled_neighbours(binary):
    x, y = binary
    x = x * [100, 1, 1, 0.01, 1, 1]
    resampled, _ = SMOTE(k_neighbors=1, random_state=0).fit_resample(x, y)
    assert np.array_equal(resampled[: len(x)], x)
    starts = x[y == 1]
    steps = starts[NearestNeighbors(n_neighbors=1).fit(starts).kneighbors()[1][:, 0]] - starts
    for row in resampled[len(x) :]:
        shares = np.clip(((row - starts) * steps).sum(1) / (steps**2).sum(1), 0, 1)
        assert np.abs(starts + shares[:, None] * steps - row).sum(1).min() < 1e-9


def test_the_seed_decides_the_rows_whatever_the_container_or_threads(binary):
    x, y = binary
    expected = SMOTE(random_state=3).fit_resample(x, y)[0]
    padded = np.repeat(x, 2, axis=1)[:, ::2]
    for given in (np.asfortranarray(x), padded, x.tolist(), pd.DataFrame(x), pl.DataFrame(x), x.astype(object)):
        resampled = SMOTE(random_state=3).fit_resample(given, y)[0]
        assert type(resampled) is type(given)
        assert np.array_equal(np.asarray(resampled), expected)
    assert not np.array_equal(SMOTE(random_state=4).fit_resample(x, y)[0], expected)
    one, two = (evenkeel.Sampler("adasyn", random_state=1, n_jobs=n).fit_resample(x, y)[0] for n in (1, 2))
    assert np.array_equal(one, two)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_matrix, sparse.csr_array, sparse.coo_array])
@pytest.mark.parametrize("sampler", [SMOTE(random_state=0), RandomUnderSampler(random_state=0)])
def test_a_sparse_matrix_comes_back_in_its_format(binary, kind, sampler):
    x, y = np.maximum(binary[0], 0).astype(np.float32), binary[1]
    resampled = sampler.fit_resample(kind(x), y)[0]
    assert type(resampled) is kind and resampled.dtype == np.float32
    assert np.array_equal(resampled.toarray(), sampler.fit_resample(x, y)[0])


MIXED = [
    SMOTENC("auto"),
    SMOTENC(["plan", "region", "age"]),
    RandomOverSampler(),
    under_sampling.ClusterCentroids(),
    combine.SMOTEENN(),
    evenkeel.Sampler("bidc2: {steps: 20}"),
]


@pytest.mark.parametrize("sampler", MIXED, ids=repr)
def test_a_pandas_frame_keeps_its_types_and_categories(customers, sampler):
    x, y = customers.drop(columns="status"), customers["status"]
    before = x.copy()
    resampled, labels = clone(sampler).set_params(random_state=0).fit_resample(x, y)
    pd.testing.assert_frame_equal(x, before)
    pd.testing.assert_series_equal(resampled.dtypes, x.dtypes)
    assert labels.name == "status" and labels.index.equals(resampled.index)
    assert set(resampled["region"]) == {"NA", "EU", "Asia"} and set(resampled["plan"]) == {"basic", "plus"}
    assert resampled["age"].between(18, 79).all() and resampled["visits"].isna().any()
    assert resampled["spend"][labels == "left"].mean() > resampled["spend"][labels == "stayed"].mean() + 1


def test_a_polars_frame_gives_the_rows_that_a_pandas_frame_does(customers):
    frame = pl.from_pandas(customers)
    resampled, labels = SMOTENC("auto", random_state=0).fit_resample(frame.drop("status"), frame["status"])
    expected = SMOTENC("auto", random_state=0).fit_resample(customers.drop(columns="status"), customers["status"])
    assert resampled.schema == frame.drop("status").schema and labels.name == "status"
    assert resampled.rows() == pl.from_pandas(expected[0]).rows()
    assert labels.to_list() == expected[1].tolist()


def test_picked_rows_are_the_users_own_whatever_they_hold(customers):
    customers["id"] = 2**60 + np.arange(len(customers))
    customers["joined"] = pd.Timestamp("2020-01-01")
    kept, labels = RandomUnderSampler(random_state=0).fit_resample(customers, customers["status"])
    pd.testing.assert_frame_equal(kept, customers.loc[kept.index])
    assert labels.equals(kept["status"])
    for column, problem in [("id", "beyond 2"), ("joined", "dates")]:
        with pytest.raises(ValueError, match=f"'{column}'.*{problem}"):
            SMOTE().fit_resample(customers[["age", column]], customers["status"])


def test_a_large_array_is_gathered_rightly():
    x = np.arange(600_000, dtype=np.float32).reshape(-1, 6)
    sampler = RandomOverSampler(random_state=0)
    resampled, _ = sampler.fit_resample(x, np.arange(len(x)) % 10 == 0)
    assert len(resampled) == 180_000 and np.array_equal(resampled, x[sampler.sample_indices_])


def test_truth_values_with_gaps_stay_truth_values(customers):
    x = customers[["spend"]].assign(agreed=[True, False, None] * 80)
    assert set(SMOTE().fit_resample(x, customers["status"])[0]["agreed"]) == {True, False, None}


def test_one_hot_columns_stay_one_hot(customers):
    x = pd.get_dummies(customers[["spend", "region"]], dtype=float).to_numpy()
    dummies = SMOTE(random_state=0).fit_resample(x, customers["status"])[0][:, 1:]
    assert np.isin(dummies, (0, 1)).all() and (dummies.sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        (SMOTE(k_neighbors=0), "^SMOTE: `k_neighbors` must be at least 1"),
        (SMOTE(k_neighbors=[1, 2]), "one value"),
        (SMOTE(k_neighbors=NearestNeighbors(metric="cosine")), "Euclidean"),
        (SMOTE(sampling_strategy=0.01), "removes none"),
        (SMOTE(sampling_strategy={5: 100}), "no class 5"),
        (SMOTE(sampling_strategy="majority"), "must be 'auto'"),
        (SMOTE(random_state="a"), "random_state"),
        (SMOTENC(["nowhere"]), "no column 'nowhere'"),
        (over_sampling.SVMSMOTE(svm_estimator=LogisticRegression()), "svm_estimator.*SVC"),
        (under_sampling.InstanceHardnessThreshold(estimator=LogisticRegression()), "RandomForestClassifier"),
        (under_sampling.TomekLinks(sampling_strategy=0.5), "cannot aim for a size"),
        (combine.SMOTEENN(smote=over_sampling.ADASYN()), "must be a SMOTE"),
        (evenkeel.Sampler("smot"), "did you mean `smote`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_honoured_is_an_error(binary, sampler, message):
    with pytest.raises(ValueError, match=message):
        sampler.fit_resample(*binary)


def test_an_infinite_cell_is_named(binary):
    binary[0][7, 2] = np.inf
    with pytest.raises(ValueError, match=r"x\[7, 2\] is inf"):
        SMOTE().fit_resample(*binary)


def test_a_fallback_is_a_warning():
    x = np.r_[np.arange(30.0), 1000 + np.arange(12.0)][:, None]
    with pytest.warns(UserWarning, match="no minority row is on the borderline"):
        over_sampling.BorderlineSMOTE().fit_resample(x, [0] * 30 + [1] * 12)


@pytest.mark.parametrize("name", [name for name in over_sampling.__all__ if name not in imblearn.over_sampling.__all__])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_our_own_over_samplers_reach_the_sizes_asked_for(binary, name):
    sampler = getattr(over_sampling, name)(sampling_strategy={1: 150}, random_state=0)
    if "steps" in sampler.get_params():
        sampler.set_params(steps=10)
    assert Counter(pickle.loads(pickle.dumps(sampler)).fit_resample(*binary)[1])[1] == 150


def test_cluster_weights_make_the_classes_weigh_the_same(binary):
    sampler = under_sampling.ClusterWeights(clusters=10, random_state=0)
    _, labels = sampler.fit_resample(*binary)
    assert Counter(labels) == {0: 10, 1: 10} and len(set(sampler.sample_weight_)) > 2
    assert sampler.sample_weight_[labels == 0].sum() == pytest.approx(sampler.sample_weight_[labels == 1].sum())


def test_a_search_over_a_pipeline_is_the_same_in_two_processes(binary):
    steps = [("sample", SMOTE(random_state=0)), ("model", evenkeel.Classifier("logistic", random_state=0))]
    grid = {"sample__k_neighbors": [1, 5], "sample__sampling_strategy": [0.3, 1.0]}
    searches = [GridSearchCV(imblearn.pipeline.Pipeline(steps), grid, scoring="recall", n_jobs=n) for n in (1, 2)]
    one, two = (search.fit(*binary).cv_results_["mean_test_score"] for search in searches)
    assert np.array_equal(one, two)
    assert searches[1].best_params_["sample__sampling_strategy"] == 1.0
