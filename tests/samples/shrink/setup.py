from setuptools import setup

setup(
    name="shrink-sample",
    version="0.1",
    package_dir={"": "src"},
    packages=["shrink"],
    install_requires=["scikit-learn>=0.22", "six"],
    extras_require={"test": ["pytest>=8", "pytest-cov", "flake8"]},
)
