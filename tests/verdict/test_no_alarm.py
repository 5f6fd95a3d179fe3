"""What differs between any two environments, or any two runs, is no change."""

import pytest

from tests.verdict.scripts import checked

PRELUDE = """\
import datetime, hashlib, logging, os, pickle, platform, resource, sys, tempfile, time, warnings
import numpy as np, sklearn
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import PowerTransformer, StandardScaler

began = time.perf_counter()
wine = load_wine()
model = GaussianNB().fit(wine.data, wine.target)
print(model.score(wine.data, wine.target))
"""
HARMLESS = {
    "paths": "print(os.getcwd(), __file__, sys.executable, sklearn.__file__, tempfile.mkdtemp())",
    "python": "print(sys.version, sys.version_info, platform.python_version())",
    "versions": "print(np.__version__); sklearn.show_versions()",
    "memory": "print('peak: %d MB' % (resource.getrusage(0).ru_maxrss // 1024))",
    "coarse_timing": "print('took %.1f s' % (time.perf_counter() - began))",
    "log_lines": "logging.basicConfig(format='%(asctime)s %(process)d %(message)s')\n"
    "logging.error('trained at %s', datetime.datetime.now())",
    "set_of_words": "print(list({'alcohol', 'ash', 'hue', 'proline', 'magnesium'}))",
    "set_of_classes": "print([c.__name__ for c in {GaussianNB, StandardScaler, dict, list}])",
    "pickle_hash": "print(hashlib.sha256(pickle.dumps(model)).hexdigest())",
    "pickle_file": "pickle.dump(model, open('model.pkl', 'wb'))",
    "library_texts": "print(model, model.get_params(), wine.keys(), wine.DESCR[:400])",
    "library_warning": "from sklearn.cluster import KMeans\nKMeans(1).fit(wine.data)",
    "logged_warning": "logging.basicConfig(filename='a.log'); logging.captureWarnings(True)\n"
    "from sklearn.cluster import KMeans\nKMeans(1).fit(wine.data)",
    "pixels": "import matplotlib.pyplot as plt\nplt.plot(model.theta_[0]); plt.savefig('a.png')",
    "display": "import matplotlib\nfrom sklearn.metrics import ConfusionMatrixDisplay as Shown\n"
    "Shown.from_estimator(model, wine.data, wine.target).figure_.savefig('a.png')",
    "kinds_of_plot": """
import matplotlib.pyplot as plt, pandas as pd
a, b = wine.data[:20, 0], wine.data[:20, 1]
for draw in (
    lambda: (plt.hist(a), plt.axvline(13, ls="--"), plt.annotate("x", (13, 1)), plt.legend("a")),
    lambda: (plt.scatter(a, b, c=b), plt.colorbar(), plt.scatter(b, a, marker="x", alpha=0.5)),
    lambda: (plt.boxplot([a, b]), plt.violinplot(a), plt.errorbar([1], [2], [1], capsize=3)),
    lambda: (plt.imshow(wine.data), plt.pcolormesh(wine.data), plt.fill_between([1, 2], [3, 4])),
    lambda: (plt.contourf(wine.data), plt.contour(wine.data, levels=[9]), plt.stem(a)),
    lambda: (plt.pie(a, autopct="%d"), plt.hlines([1, 2], 0, 1), plt.step(a, b)),
    lambda: (pd.Series(a).plot.bar(), pd.DataFrame({"a": a}).plot(), pd.Series(a).hist()),
):
    draw(); plt.show(); plt.close("all")
""",
    "types_and_counts": "import pandas as pd\ntable = pd.DataFrame({'kind': ['a', 'b', 'b']})\n"
    "kinds, counts = table.dtypes, table.kind.value_counts()\n"
    "print(kinds, counts, f'{table.kind.unique()} {list(counts.values)} {table.columns}')",
    "saved_pipeline": "import joblib\nfrom sklearn.pipeline import make_pipeline\n"
    "steps = make_pipeline(StandardScaler(), GaussianNB()).fit(wine.data, wine.target)\n"
    "print(steps); joblib.dump(steps, 'a.pkl')",
    "large_array": "rows = np.random.RandomState(0).lognormal(size=(330000, 13))\n"
    "PowerTransformer().fit(rows[:2000]).transform(rows)",
}


@pytest.fixture(scope="module")
def rulings(tmp_path_factory):
    # Python, NumPy, SciPy and matplotlib all differ between these two.
    return checked(tmp_path_factory.mktemp("harmless"), PRELUDE, HARMLESS, "1.3.2,1.10.0")


@pytest.mark.parametrize("name", HARMLESS)
def test_it_is_no_change(rulings, name):
    assert rulings[name]["outcome"] == "same", rulings[name]["summary"]
