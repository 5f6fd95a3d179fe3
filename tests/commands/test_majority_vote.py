"""The book's own classifier, run where it lives: on real releases."""

import shutil

from tests.support.cli import REPOSITORY, harness, write


def test_votes_checks_its_arguments_and_can_be_searched(tmp_path):
    shutil.copy(REPOSITORY / "scenarios" / "_majority_vote.py", tmp_path)
    script = """
        from _majority_vote import MajorityVoteClassifier as Vote
        from sklearn.datasets import load_wine
        from sklearn.model_selection import GridSearchCV, KFold
        from sklearn.tree import DecisionTreeClassifier as Tree

        from harness import record

        X, y = load_wine(return_X_y=True)
        members = [Tree(max_depth=1, random_state=0), Tree(random_state=0)]
        for vote in ("classlabel", "probability"):
            record(vote, Vote(members, vote, weights=[1, 3]).fit(X, y + 5).score(X, y + 5))
        record("outvoted", Vote(members, weights=[3, 1]).fit(X, y).score(X, y))
        record("stump", members[0].fit(X, y).score(X, y))
        grid = {"decisiontreeclassifier-1__max_depth": [1, 4]}
        folds = KFold(3, shuffle=True, random_state=0)
        search = GridSearchCV(Vote(members, weights=[3, 1]), grid, cv=folds).fit(X, y)
        record("depth", search.best_estimator_.classifiers_[0].max_depth)
        for wrong in ({"vote": "loudest"}, {"weights": [1]}):
            try:
                Vote(members, **wrong).fit(X, y)
            except ValueError as error:
                record("refused", str(error))
    """
    write(tmp_path, "vote.py", script)
    result = harness("run", "vote.py", "-r", "0.19.2,1.10.0", "--no-explain", cwd=tmp_path)
    for release in ("0.19.2", "1.10.0"):
        values = result.values(release)
        assert values["classlabel"] == values["probability"] == 1
        assert values["outvoted"] == values["stump"] < 1
        assert values["depth"] == 4
        assert "loudest" in values["refused"]
        assert values["refused#2"] == "1 weights for 2 classifiers"
