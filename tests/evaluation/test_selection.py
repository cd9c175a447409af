import pandas as pd

from tsclab.evaluation.selection import best_on_test, best_on_validation


def test_ties_go_to_the_first_setting_or_the_quickest():
    fits = pd.DataFrame({"dataset": "d", "model": "m", "fold": [0, 0, 0]}).assign(
        validation=[0.5, 0.3 + 0.6, 0.9], accuracy=[0.8, 0.7, 0.8], fit_seconds=[3, 1, 2]
    )
    assert list(best_on_validation(fits)) == [False, True, False]
    assert list(best_on_test(fits)) == [False, False, True]
