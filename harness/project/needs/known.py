"""Well-known packages: the only ones that are installed without being declared."""

import re
import sys

_NAMED_AS_IMPORTED = """
    altair anndata arrow bokeh boto3 catboost category_encoders click cloudpickle cvxpy dask dill
    duckdb eli5 fairlearn fastparquet feature_engine fire flask folium gensim geopandas graphviz
    h5py hdbscan hyperopt hypothesis imageio ipywidgets jinja2 joblib keras lifelines lightgbm lime
    loguru lxml mapie matplotlib mglearn missingno mlflow mlxtend mne networkx ngboost nibabel
    nilearn nltk numba numexpr onnx onnxruntime openpyxl optuna packaging pandas patsy plotly
    plotnine polars psutil pyarrow pydantic pydot pydotplus pyod pytest pytz regex requests rich
    scikeras seaborn setuptools shap shapely six skl2onnx sklearn_pandas skops skorch skrub sktime
    spacy sqlalchemy statsmodels sympy tables tabulate tensorflow threadpoolctl toml tomli torch
    torchvision tqdm tslearn typer typing_extensions wordcloud xarray xgboost xlrd xlsxwriter
    yellowbrick
    dash django docopt fastapi flask_cors freezegun gradio httpx ipykernel mock mpmath nose
    marimo parameterized pickle5 prettytable streamlit streamlit_option_menu termcolor uvicorn wandb
"""

# Import name -> the distributions that provide it, the default first.
PROVIDERS: dict[str, tuple[str, ...]] = {
    **{name: (name.replace("_", "-"),) for name in _NAMED_AS_IMPORTED.split()},
    "IPython": ("ipython",),
    "PIL": ("pillow",),
    "attr": ("attrs",),
    "bs4": ("beautifulsoup4",),
    "cv2": ("opencv-python-headless", "opencv-python", "opencv-contrib-python"),
    "dateutil": ("python-dateutil",),
    "dotenv": ("python-dotenv",),
    "imblearn": ("imbalanced-learn",),
    "mpl_toolkits": ("matplotlib",),
    "pkg_resources": ("setuptools",),
    "psycopg2": ("psycopg2-binary", "psycopg2"),
    "pylab": ("matplotlib",),
    "scikitplot": ("scikit-plot",),
    "skimage": ("scikit-image",),
    "sklearn_extra": ("scikit-learn-extra",),
    "skopt": ("scikit-optimize",),
    "sksurv": ("scikit-survival",),
    "umap": ("umap-learn",),
    "yaml": ("pyyaml",),
}

WELL_KNOWN = frozenset({"scikit-learn", "numpy", "scipy"}).union(*PROVIDERS.values())

# Compiled packages that the standard library has absorbed, with the first Python that has their
# contents. From there the probe's shim stands in, for as long as the package could be built.
BACKPORTS = {"pickle5": "3.8"}

# Every environment has these; `harness` comes from the probe.
SUPPLIED = frozenset({"sklearn", "numpy", "scipy", "harness", "__main__"})

# With the modules that only Pythons older or newer than the host's have.
STANDARD_LIBRARY = sys.stdlib_module_names | {
    *("aifc", "annotationlib", "asynchat", "asyncore", "audioop", "cgi", "cgitb", "chunk"),
    *("compression", "crypt", "distutils", "dummy_threading", "formatter", "imghdr", "imp"),
    *("lib2to3", "mailcap", "nntplib", "parser", "pipes", "smtpd", "sndhdr", "sunau", "symbol"),
    *("telnetlib", "uu", "xdrlib"),
}

# Calls that import a package behind the script's back: a pattern for the name, and the module.
IMPLIED = (
    (re.compile(r"plot|plot_\w+|hist|boxplot|scatter_matrix|dendrogram|[A-Z]\w+Display"), "pylab"),
    (re.compile(r"fetch_openml"), "pandas"),
    (re.compile(r"(XGB|LGBM)\w*(Classifier|Regressor|Ranker|Model)"), "sklearn"),
    (re.compile(r"load_sample_images?|fetch_lfw_\w+"), "PIL"),
    (re.compile(r"to_markdown"), "tabulate"),
    (re.compile(r"set_matplotlib_(formats|close)"), "ipykernel"),  # which Jupyter always has
    (re.compile(r"set_matplotlib_(formats|close)|(background|text)_gradient"), "pylab"),
)

# pandas picks among several engines, so these are installed only when the project declares them.
ENGINES = (
    (re.compile(r"(read|to)_excel|Excel(File|Writer)"), ("openpyxl", "xlrd", "xlsxwriter")),
    (re.compile(r"(read|to)_(parquet|feather|orc)|to_pandas"), ("pyarrow", "fastparquet")),
    (re.compile(r"(read|to)_hdf|HDFStore"), ("tables",)),
    (re.compile(r"read_(html|xml)"), ("lxml", "html5lib", "beautifulsoup4")),
    (re.compile(r"(read|to)_sql\w*"), ("sqlalchemy",)),
    (re.compile(r"style|to_latex"), ("jinja2",)),
)

# With these installed, a library works in other ways, though no code of the user's imports them.
HELPERS = {"pandas": ("bottleneck", "numexpr", "pyarrow"), "plotly": ("kaleido", "nbformat")}


def distribution_name(name: str) -> str:
    """Return the canonical (PEP 503) name, with `sklearn` read as scikit-learn."""
    name = re.sub(r"[-_.]+", "-", name).lower()
    return "scikit-learn" if name == "sklearn" else name
