"""What is put out counts as it is, and what is no result raises no alarm.

The scripts stand in for a release that changes one thing: they look at the version.
"""

import runpy
from types import SimpleNamespace

import pytest

from harness.probe.observing.capture import failures
from harness.probe.places import Places
from tests.gate.projects import check, outcomes
from tests.support.cli import write
from tests.verdict.scripts import checked, write_notebooks

RELEASES = "1.3.1,1.3.2"
PRELUDE = """\
import collections, io, json, logging, os, sys
import joblib, matplotlib.pyplot as plt, numpy as np, pandas as pd, sklearn
from sklearn.linear_model import Ridge
from sklearn.preprocessing import LabelEncoder, OneHotEncoder
from sklearn.svm import SVC

X, y = np.arange(24.0).reshape(12, 2) ** 2, np.arange(12) % 2
model = Ridge().fit(X, y)


def pick(old, new):
    return new if sklearn.__version__ == "1.3.2" else old


"""
# Each figure is shown and not saved, so that no pixel can give the change away.
FIGURES = {
    "bar_colours": "plt.bar([1, 2], [3, 4], color=pick(['r', 'g'], ['g', 'r']))",
    "place_of_a_word": "plt.text(pick(0.1, 0.9), 0.5, 'cat')",
    "place_of_an_arrow": "plt.annotate('best', (pick(2, 3), 1), (1, 1), arrowprops={})",
    "series_of_a_point": "for part in np.split(X, [pick(3, 8)]): plt.scatter(*part.T)",
    "direction": "plt.barh([1, 2], [3, 4]); pick(int, plt.gca().invert_yaxis)()",
    "edge_colours": "plt.scatter(*X.T, edgecolors=['r'] * pick(6, 9) + ['b'] * pick(6, 3))",
    "cell_colours": "plt.table([['a']], cellColours=[[pick('r', 'g')]])",
    "title_of_a_legend": "plt.plot([1], label='a'); plt.legend(title=pick('up', 'down'))",
    "label_of_a_colour_bar": "plt.imshow(X); plt.colorbar(label=pick('up', 'down'))",
    "marked_tick": "plt.bar(list('abc'), 1); plt.xticks()[1][pick(0, 1)].set_color('r')",
    "arrow": "from matplotlib.patches import FancyArrowPatch\n"
    "plt.gca().add_patch(FancyArrowPatch((0, 0), (pick(0.2, 0.9), 1)))",
    "boxed_words": "from matplotlib.offsetbox import AnchoredText\n"
    "plt.gca().add_artist(AnchoredText(pick('up', 'down'), 2))",
    "contour_levels": "plt.contour(X, levels=[pick(50, 200)])",
}
CHANGED = {
    **{name: f"{code}\nplt.show()" for name, code in FIGURES.items()},
    "pixels": "plt.plot([1, 2]); plt.minorticks_on() if pick(0, 1) else 0; plt.savefig('a.png')",
    "picture_beside_a_buffer": "plt.plot([1]); plt.savefig(io.BytesIO())\n"
    "plt.imsave('mask.png', np.eye(4, k=pick(0, 1)))",
    "picture_named_like_a_figure": "plt.plot([1]); plt.savefig('a.pdf')\n"
    "plt.imsave('a.png', np.eye(4, k=pick(0, 1)))",
    "score_beside_a_figure": "print((pick(0.9, 0.5), plt.figure()))",
    "groups": "print(f'{pick([[1, 2], [3]], [[1], [2, 3]])}')",
    "bar_of_signs": "print('age', '|' * pick(30, 3))",
    "line_end": "print(pick('ann bob\\ncy', 'ann\\nbob cy'))",
    "end_of_a_print": "print('accuracy', end=' = %s\\n' % pick(0.5, 0.6))",
    "ranking": "print(collections.OrderedDict.fromkeys(pick('abc', 'cab'), 1))",
    "ranking_beside_a_set": "print(f\"{set('abcdef')} best: {pick(['x', 'y'], ['y', 'x'])}\")",
    "order_of_categories": "print(pd.Series(pd.Categorical(['a'], list(pick('ab', 'ba')), True)))",
    "count_in_info": "pd.DataFrame({'a': [1.0, pick(2, None)]}).info()",
    "printed_model": "print('chosen:', SVC(C=pick(0.1, 100)))",
    "logged_model": "logging.error('chosen: %s', SVC(C=pick(1.0, 100)))",
    "printed_parameters": "print(SVC(C=pick(0.1, 100)).get_params())",
    "tiny_in_a_column": "pd.Series([0.4, pick(1e-30, 9e-8)]).to_csv('p.csv')",
    "tiny_in_decimals": "print(f'p = {pick(1e-6, 2e-6):.6f}')",
    "tiny_for_zero": "print(f'p = {pick(0, 9e-8):g}')",
    "digits_as_text": "import openpyxl\npd.DataFrame({'a': [pick(1, '1')]}).to_excel('a.xlsx')",
    "coloured_cell": "import openpyxl\nbook = openpyxl.Workbook()\n"
    "book.active['A1'].fill = openpyxl.styles.PatternFill('solid', pick('FF0000', '00FF00'))\n"
    "book.save('a.xlsx')",
    "view": "import sqlite3\n"
    "sqlite3.connect('a.db').execute(f'create view v as select {pick(1, 2)}')",
    "identifier_as_float": "pd.Series([pick(123456789, 123456790.0)]).to_csv('a.csv')",
    "count_as_float": "print(f'{pick(123456789, 123456790.0)} rows')",
    "own_fit_time": "json.dump({'params': pick(1, 2), 'fit_time': 1, 'score_time': 1},"
    " open('a.json', 'w'))",
    "saved_attribute": "model.cutoff = pick(0.1, 0.9)\njoblib.dump(model, 'a.pkl')",
    "saved_setting": "joblib.dump(OneHotEncoder(handle_unknown=pick('ignore', 'error')).fit(X),"
    " 'a.pkl')",
    "log_beside_a_bar": "import tqdm.contrib.logging\n"
    "with tqdm.contrib.logging.logging_redirect_tqdm(): logging.warning(pick(0.1, 0.9))",
    "caption_of_a_bar": "import tqdm\ntqdm.tqdm().set_postfix(loss=pick(0.1, 0.9))",
    "name_of_a_bar": "import tqdm\nlist(tqdm.trange(2, desc=f'auc {pick(0.9, 0.5)}'))",
    "fold_of_a_worker": "os.system(f'echo [CV 1] auc={pick(0.9, 0.5)}')",
    "warning_in_a_thread": "import threading, warnings\n"
    "threading.Thread(target=lambda: pick(0, 1) and warnings.warn('drift')).start()",
    "variable_of_one_side": "if pick(0, 1):\n    drifted = [0.4, 0.5]",
    "own_object": "class Result: pass\nresult = Result(); result.auc = pick(0.9, 0.5)",
    "set": "chosen = set(pick('ab', 'ac'))",
    "variable": "forecast = np.polyfit(X[:, 0], y, pick(1, 2))[0]",
    "gap_left_in_a_large_table": "table = pd.DataFrame({'a': np.zeros(10**6)})\n"
    "table.loc[7, 'a'] = pick(0, None)\nprint(len(table))",
    "tied_splits": "from sklearn.ensemble import ExtraTreesClassifier as Forest\n"
    "np.random.seed(pick(0, 1)); forest = Forest(3).fit(X, y)\n"
    "print(forest.score(X, y)); joblib.dump(forest, 'a.pkl')",
    "result_of_a_thread": "from concurrent.futures import ThreadPoolExecutor\nscores = {}\n"
    "def job(n):\n    scores[n] = Ridge(pick(1, 900)).fit(X, y).score(X, y)\n    return n\n"
    "print(list(ThreadPoolExecutor(1).map(job, [1])))",
    "error_that_skips_a_check": "try:\n    pick(int, len)(1)\n    assert X.any()\n"
    "except TypeError:\n    pass",
}
UNSEEN = {
    "stored_predictions": "if not os.path.exists('stored.txt'):\n"
    "    np.savetxt('stored.txt', model.predict(X))\nprint(np.loadtxt('stored.txt'))",
    "stored_clusters": "from sklearn.cluster import k_means\nif not os.path.exists('stored.txt'):\n"
    "    np.savetxt('stored.txt', k_means(X, 2)[1])\nprint(np.loadtxt('stored.txt'))",
}
SAME = {
    "other_keyword": "try:\n    encoder = OneHotEncoder(**{pick('drop', 'gone'): None})\n"
    "except TypeError:\n    encoder = OneHotEncoder()\nprint(encoder.fit_transform(X).sum())",
    "other_way_to_fit": "try:\n    model.fit(X, y, **pick({}, {'gone': 1}))\n"
    "except TypeError:\n    model.fit(X, y)\nprint(model.predict(X))",
    "optional_style": "try:\n    plt.style.use(pick('default', 'gone'))\nexcept OSError:\n    pass",
    "reloaded_model": "joblib.dump(model, 'a.pkl')\nprint(joblib.load('a.pkl').predict(X))\n"
    "if '--again' in sys.argv:\n    Ridge().fit(X, y)",
    "saved_encoders": "joblib.dump({'town': LabelEncoder().fit(['north', 'south'])}, 'a.pkl')",
    "figures_in_pages": "import base64\nfrom matplotlib.backends.backend_pdf import PdfPages\n"
    "plt.hist(y); held = io.BytesIO(); plt.savefig(held)\n"
    "open('a.html', 'wb').write(b'data:image/png;base64,' + base64.b64encode(held.getvalue()))\n"
    "with PdfPages('a.pdf') as pages: pages.savefig()\nplt.savefig('b.svg'); plt.savefig('c')",
    "rounding_beside_signs": "print(np.array([-1, 1, pick(3.1e-17, -7.7e-18)]))",
}
EXPECTED = (
    dict.fromkeys(CHANGED, "changed")
    | dict.fromkeys(UNSEEN, "incomplete")
    | dict.fromkeys(SAME, "same")
)


@pytest.fixture(scope="module")
def rulings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("equality")
    write(folder, "stored.txt", "1\n2\n")
    flags = "-j", "1", "--with", "matplotlib==3.8.0"
    return checked(folder, PRELUDE, CHANGED | UNSEEN | SAME, RELEASES, *flags)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_script_gets_its_outcome(rulings, name):
    assert rulings[name]["outcome"] == EXPECTED[name], rulings[name]["summary"]


def test_what_a_notebook_shows_as_a_page_or_a_picture_is_compared(tmp_path):
    shown = {
        "page": "class Card:\n    def _repr_html_(self): return f'<b>{pick(1, 2)}</b>'\nCard()",
        "picture": "from PIL import Image\nImage.fromarray(np.eye(4, k=pick(0, 1), dtype='uint8'))",
    }
    files = write_notebooks(tmp_path, PRELUDE, shown)
    result = check(tmp_path, *files, "-r", RELEASES, "--with", "matplotlib==3.8.0", status=1)
    assert outcomes(result) == dict.fromkeys(shown, "changed")


@pytest.mark.long
def test_plotly_figures_are_compared_and_leave_no_file_of_their_own(tmp_path):
    drawn = "import plotly.graph_objects as go\nfigure = go.Figure(go.Scatter(y={}))\n{}".format
    moved = "np.arange(500) == pick(250, 251)"  # a figure's text leaves the middle out
    exports = "figure.write_image('a.svg'); figure.write_html('a.html'); figure.show()"
    cells = {
        "last_line": drawn(moved, "figure"),
        "shown": drawn(moved, "figure.show()"),
        "displayed": drawn(moved, "from IPython.display import display\ndisplay(figure)"),
        "exported": drawn("y", exports),
    }
    packages = "--with", "plotly==6.0.0", "--with", "kaleido==0.2.1"
    files = write_notebooks(tmp_path, PRELUDE, cells)
    result = check(tmp_path, *files, "-r", RELEASES, *packages, status=1)
    assert outcomes(result) == dict.fromkeys(cells, "changed") | {"exported": "same"}


def test_a_variable_is_named_with_its_line(rulings):
    assert "the variable forecast of line 15" in rulings["variable"]["summary"]


def test_equal_predictions_are_told_before_the_inside_of_a_model(rulings):
    told = rulings["tied_splits"]["summary"].partition(": ")[2].split("; ")
    assert told[0] == "all 12 predictions and 1 score are equal"
    assert told[1] == "3 of 3 trees of ExtraTreesClassifier are built another way"
    assert told[2].endswith("answers on made-up rows differ")


def test_a_command_that_only_loads_its_model_gets_a_verdict(tmp_path):
    # A pickle of a fitted `Ridge`, written out so that no release has to make it.
    pickled = (
        b"csklearn.linear_model\nRidge\n(tR(dVintercept_\nF1\nsVcoef_\ncnumpy\nones\n(I1\ntRsb."
    )
    (tmp_path / "model.pkl").write_bytes(pickled)
    code = """
        import pickle, sklearn

        def route(function):
            return function

        @route
        def train_again():
            model.fit([[0]], [0])

        model = pickle.load(open("model.pkl", "rb"))
        print(model.predict([[2.0]]))
        """
    write(tmp_path, "service.py", code)
    result = check(tmp_path, "--command", "python service.py", "-r", RELEASES, status=0)
    assert list(outcomes(result).values()) == ["same"]


@pytest.mark.parametrize(
    ("imports", "raises"),
    [
        ("import not_here", "ImportError('It requires {}.')"),
        ("__import__('not_here')", "ValueError('Run pip install {}')"),
    ],
)
def test_a_missing_package_is_found_by_its_name_in_an_error(tmp_path, imports, raises):
    code = f"try:\n    {imports}\nexcept ImportError:\n    pass\nraise {raises}"
    recorder = SimpleNamespace(
        places=Places(str(tmp_path), "", {}), call_that_raised=lambda _: None
    )
    for name, missing in (("not_here", "not_here"), ("another", None)):
        with pytest.raises((ImportError, ValueError)) as caught:
            runpy.run_path(str(write(tmp_path, f"{name}_user.py", code.format(name))))
        assert failures.describe(caught.value, recorder)["missing_module"] == missing
