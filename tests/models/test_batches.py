"""What makes a large forest quick to ask changes no answer. The probe's code runs on 1.3.2."""

from tests.support.cli import REPOSITORY

CODE = """
    import sys
    sys.path.insert(0, {package!r})
    from scipy.sparse import csr_matrix
    from sklearn.ensemble import RandomForestClassifier
    from probe.models import questions, splits

    forest = RandomForestClassifier(3, random_state=0).fit(X, np.c_[y, y == 1])
    rows = X.mean(axis=0) + X.std(axis=0) * np.random.RandomState(0).randn(20_000, 13)
    expected = {{
        "predict": forest.predict(rows),
        "predict_proba": np.hstack(forest.predict_proba(rows)),
        "apply": forest.apply(rows),
        "decision_path": np.ravel(forest.decision_path(rows)[0].sum(axis=1)),
    }}
    with questions.asking(forest) as ask:
        for question, answer in expected.items():
            for data in (rows, csr_matrix(rows)):
                assert np.array_equal(ask(question, data), answer), question

    tree = forest.estimators_[0]
    narrow = splits.trees_of(tree)
    (dense,), (sparse,) = map(splits.rows_to_leaves, [narrow, narrow._replace(width=2000)])
    assert np.array_equal(tree.apply(dense), np.flatnonzero(tree.tree_.children_left < 0))
    assert np.array_equal(sparse[:, :13].toarray(), dense)
    print("checked")
"""


def test_rows_in_another_order_and_in_parts_get_their_own_answers(make, tmp_path):
    code = CODE.format(package=str(REPOSITORY / "harness"))
    assert make("1.3.2", tmp_path, code) == "checked\n"
