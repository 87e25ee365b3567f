"""The intervals, and the rule that turns them into verdicts."""

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from parity.checking.verdict import Finding, decide, growth_to_settle
from parity.evaluation.ceiling import blend_ceiling
from parity.evaluation.gain import Gain
from parity.evaluation.intervals import Pairing
from parity.evaluation.metrics import METRICS, Scored, mean_cost
from parity.evaluation.predictions import Predicted, Predictions


def repeated_folds(random):
    """Each entry's row and fold, for 300 rows in three repeats of ten folds."""
    return np.concatenate([random.permutation(300) for _ in range(3)]), np.arange(900) // 30


def test_the_error_is_nadeau_and_bengios_from_rows_groups_or_folds_and_has_a_floor():
    errors, rows = np.random.default_rng(0).exponential(size=60), np.arange(60)
    models = {"none": 0 * errors, "some": errors, "guess": 0 * errors + 0.6}
    made = {name: Predicted(values) for name, values in models.items()}
    table = Predictions(rows, rows * 0, rows // 20, np.zeros(60), np.ones(60), made)
    for units, count in [(rows, 60), (rows // 4, 15), (None, 3)]:
        paired = Pairing(table, METRICS["mae"], "guess", 0.5, units)
        variance = errors.reshape(count, -1).mean(axis=1).var(ddof=1) * 3 / count
        expected = (errors.mean(), np.sqrt((1 / 3 + 0.5) * variance), count - 1)
        assert paired.gain("none", "some")[:3] == pytest.approx(expected)
    assert paired.gain("some", "some").reach(0.025) == pytest.approx(4.30265 * 0.6 / 60)


def test_models_that_hang_on_their_training_rows_widen_the_error():
    random = np.random.default_rng(0)
    order, folds = repeated_folds(random)
    own = 9 + random.normal(size=300)[order]
    shifts = random.normal(0, 0.2, 30)  # no larger than what 30 rows make by chance

    def error(losses):
        made = {"none": Predicted(0 * own), "some": Predicted(losses)}
        table = Predictions(order, folds // 10, folds, 0 * own, 0 * own + 1, made)
        return Pairing(table, METRICS["mae"], "none", 1 / 9, order).gain("none", "some").error

    from_rows = (1 / 30 + 1 / 9) * 10 * own.var() / 300
    assert error(own) ** 2 == pytest.approx(from_rows, rel=0.01)
    assert error(own + shifts[folds]) ** 2 == pytest.approx(from_rows + 3 * shifts.var(), rel=0.15)


@pytest.mark.parametrize("metric", ["brier", "log-loss"])
@pytest.mark.parametrize(("unsteadiness", "least", "most"), [(0, 0, 0.1), (0.1, 0.9, 1)])
def test_folds_that_differ_in_boldness_widen_the_error_and_mere_jitter_does_not(
    metric, unsteadiness, least, most
):
    random, widened = np.random.default_rng(0), []
    for _ in range(30):
        rows, folds = repeated_folds(random)
        leads = random.choice([-0.3, 0.3], 300)
        real = (random.random(300) < 0.5 + leads)[rows].astype(int)
        boldness = {"steady": 0.5, "other": random.normal(0.5, unsteadiness, 30)[folds]}
        shares = {
            name: 0.5 + own * leads[rows] + random.normal(0, 0.04, 900)
            for name, own in boldness.items()
        }
        made = {name: Predicted(own.round(), np.c_[1 - own, own]) for name, own in shares.items()}
        table = Predictions(rows, folds // 10, folds, real, np.ones(900), made)
        gain = Pairing(table, METRICS[metric], "steady", 1 / 9, rows).gain("other", "steady")
        ours, theirs = (METRICS[metric].by_row(Scored(real, own, None)) for own in made.values())
        from_rows = (1 / 30 + 1 / 9) * 10 * np.bincount(rows, (ours - theirs) / 3).var() / 300
        widened.append(gain.error**2 > 1.25 * from_rows)
    assert least <= np.mean(widened) <= most


def blend_intervals(signal):
    """The second model adds a direction whose true weight is `signal` standard errors. The bounds
    are in units of what learning that weight costs, so the true gain is about signal² - 1."""
    random, bounds = np.random.default_rng(0), []
    for _ in range(300):
        rows, folds = repeated_folds(random)
        added, noise = random.normal(size=(2, 300))[:, rows]
        real = noise + signal / np.sqrt(270) * added
        sums = [np.bincount(folds, added * other) for other in (real, added)]
        weights = np.divide(*(own[:10].sum() - own for own in sums)).clip(0, 1)
        made = {"one": Predicted(0 * real), "blend": Predicted(weights[folds] * added)}
        table = Predictions(rows, folds // 10, folds, real, np.ones(900), made)
        gain = Pairing(table, METRICS["rmse"], "one", 1 / 9, rows).gain("blend", "one", True)
        difference = gain.difference(2)
        assert difference.low < gain.mean
        bounds.append([difference.low, difference.adjusted_high])
    return 2 * 270 * np.array(bounds).T


@pytest.mark.parametrize(("signal", "least", "most"), [(0.84, 0, 0.025), (5, 0.8, 1)])
def test_a_blend_is_seldom_said_to_help_where_learning_its_weight_costs_all_its_gain(
    signal, least, most
):
    """A weight that cannot fall under 0 breaks even at 0.84. At 1 it truly gains a little."""
    assert least <= np.mean(blend_intervals(signal)[0] > 0) <= most


def test_a_blend_with_a_small_gain_is_often_said_to_help_and_seldom_to_gain_less():
    low, high = blend_intervals(3)
    assert np.mean(low > 0) >= 0.4
    assert np.mean(high < 3**2 - 1) <= 0.05


@pytest.mark.parametrize("metric", ["rmse", "r2"])
@pytest.mark.parametrize("strays", [(0.3, 0.3), (0.2, 0.3, 0.4), (0.3, 0.3, 3)])
def test_the_ceiling_is_a_little_above_what_the_best_weights_truly_gain(metric, strays):
    """Models that stray independently are best weighted by their precisions."""
    random, rows = np.random.default_rng(0), np.arange(20_000)
    made = {own: Predicted(random.normal(0, strays[own], len(rows))) for own in range(len(strays))}
    table = Predictions(
        rows, 0 * rows, rows // 2000, random.normal(size=len(rows)), 0 * rows + 1, made
    )
    alone, blended = 1 + strays[0] ** 2, 1 + 1 / sum(own**-2 for own in strays)
    gain = alone**0.5 - blended**0.5 if metric == "rmse" else alone - blended
    ceiling = blend_ceiling(Pairing(table, METRICS[metric], 0, 1 / 9, rows), list(made))
    assert gain < ceiling < 2 * gain


def test_a_ceiling_under_the_margin_settles_it_unless_the_rows_are_too_few():
    wide = Gain(0.005, 0.02, 999, ceiling=0.015)
    found = decide({"one": wide}, 0.02)
    assert (found.verdict, found.differences["one"].adjusted_high) == ("no-gain", 0.015)
    assert decide({"one": wide._replace(floor=0.01)}, 0.02).verdict == "inconclusive"


def test_in_time_order_a_blend_gets_the_plain_interval():
    real, added = np.random.default_rng(0).normal(size=(2, 300))
    rows, made = np.arange(300), {"one": Predicted(0 * real), "blend": Predicted(0.5 * added)}
    table = Predictions(rows, 0 * rows, rows // 30, real + added, np.ones(300), made)
    paired = Pairing(table, METRICS["rmse"], "one", 0.1, None)
    assert paired.gain("blend", "one", True) == paired.gain("blend", "one")


@pytest.mark.parametrize(
    ("mean", "verdict"),
    [(0.021, "helps"), (-0.021, "hurts"), (-0.019, "no-gain"), (0.001, "inconclusive")],
)
def test_the_verdict_rule(mean, verdict):
    found = decide({"first": Gain(0.1, 0.01, 999), "second": Gain(mean, 0.01, 999)}, 0.02)
    assert (found.verdict, found.against) == (verdict, "second")


def test_an_open_verdict_quotes_the_comparison_that_is_open():
    found = decide({"clear": Gain(0.05, 0.01, 999), "open": Gain(0.1, 0.1, 999)}, 0.02)
    assert (found.verdict, found.against) == ("inconclusive", "open")


def test_no_size_is_promised_where_the_margin_is_only_rounding():
    level = Gain(-1e-16, 1e-17, 199, floor=0.01)
    assert growth_to_settle(Finding("inconclusive", "lm", {"lm": level}), 1e-17) is None


def test_fewer_false_alarms_settle_nothing_while_one_miss_would_cost_more():
    rows, real = np.arange(200), np.arange(200) % 2
    labels = {"bold": real, "wary": real | (rows % 17 == 0) | (rows % 17 == 1), "guess": real | 1}
    made = {name: Predicted(own * 1.0, np.eye(2)[own]) for name, own in labels.items()}
    table = Predictions(rows, 0 * rows, rows // 20, real, np.ones(200), made)
    gain = Pairing(table, mean_cost(20), "guess", 1 / 9, rows).gain("bold", "wary")
    assert gain.mean == pytest.approx(0.06)
    assert gain.difference().low < -0.1


def test_the_size_that_would_settle_it_does_so_four_times_in_five_at_the_worst_true_gain():
    random, now = np.random.default_rng(0), Gain(0.012, 0.015, 999)
    error = now.error_at(growth_to_settle(Finding("inconclusive", "one", {"one": now}), 0.02))

    def unsettled(truth):
        later = [Gain(mean, error, 999) for mean in random.normal(truth, error, 2000)]
        return np.mean([decide({"one": own}, 0.02).verdict == "inconclusive" for own in later])

    assert max(map(unsettled, [0, 0.005, 0.011, 0.015, 0.02])) == pytest.approx(0.2, abs=0.03)


def called_at(rows, places):
    labels = np.isin(rows, places) * 1
    return Predicted(1.0 * labels, np.eye(2)[labels])


def test_a_wary_models_precision_is_not_marked_down_for_the_folds_in_which_it_calls_nothing():
    rows = np.arange(3000)
    real = (rows % 10 == 0) * 1
    called = {"wary": rows[:600:10], "bold": rows[rows % 10 < 3], "guess": []}
    made = {name: called_at(rows, places) for name, places in called.items()}
    table = Predictions(rows, 0 * rows, rows // 300, real, 0 * rows + 1.0, made)
    paired = Pairing(table, METRICS["precision"], "guess", 1 / 9, rows)
    assert paired.scores["wary"].mean() < paired.scores["bold"].mean()
    assert paired.gain("wary", "bold").mean == pytest.approx(1 - 1 / 3)
    assert paired.gain("wary", "bold").difference().low > 0.6


@pytest.mark.parametrize("weight", [1, 1000])
@pytest.mark.parametrize("metric", ["precision", "recall", "macro-f1", "auc", "average-precision"])
def test_a_handful_of_positives_settles_nothing_however_many_rows_agree(metric, weight):
    rows = np.arange(3000)
    made = dict.fromkeys(["one", "other"], called_at(rows, rows[::300])) | {
        "guess": called_at(rows, [])
    }
    real = (rows % 300 == 0) * 1
    table = Predictions(rows, 0 * rows, rows // 300, real, np.where(real, weight, 1.0), made)
    gain = Pairing(table, METRICS[metric], "guess", 1 / 9, rows).gain("one", "other")
    assert decide({"other": gain}, 0.01).verdict == "inconclusive"


@pytest.mark.parametrize("metric", ["r2", "rmse", "mae"])
def test_gains_compare_scores_over_all_the_rows_with_their_weights(metric):
    random, rows = np.random.default_rng(0), np.arange(100)
    real, weights = random.lognormal(size=(2, 100))
    made = {"mean": Predicted(0 * real + real.mean()), "median": Predicted(0 * real + 1)}
    table = Predictions(rows, 0 * rows, rows // 10, real, weights, made)
    score = {"r2": r2_score, "rmse": root_mean_squared_error, "mae": mean_absolute_error}[metric]
    ours, theirs = (score(real, own.values, sample_weight=weights) for own in made.values())
    gain = Pairing(table, METRICS[metric], "mean", 1 / 9, rows).gain("mean", "median")
    assert gain.mean == pytest.approx(ours - theirs if metric == "r2" else theirs - ours)
    assert gain.freedom + 1 == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
