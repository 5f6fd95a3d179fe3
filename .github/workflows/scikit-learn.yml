# Fails when the newest scikit-learn changes this project's results.
# To let a change pass, run `harness check` and `harness accept --reason "..."`, and commit.
name: scikit-learn

on:
  schedule:
    # Twice a week, because GitHub drops a cache that was not used for seven days.
    - cron: "23 5 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          lfs: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the harness
        env:
          SOURCE: '.'
        run: python -m pip install -- "$SOURCE"
      # Only environments are kept: a pull request can read this cache, and results hold data.
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: |
            ~/.cache/sklearn-harness/environments
            ~/.cache/sklearn-harness/interpreters
            ~/.cache/sklearn-harness/libraries
            ~/.cache/sklearn-harness/packages
            ~/.cache/sklearn-harness/pool
            ~/.cache/sklearn-harness/resolutions
            ~/.cache/sklearn-harness/wheels
          key: harness-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: harness-${{ runner.os }}-${{ runner.arch }}-
      # CREDENTIALS: fetch private data and models in a step of their own, so that the code under
      # test sees no secret. Forks get no secrets, and Dependabot has its own.
      # - name: Fetch data and models
      #   env:
      #     AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
      #     AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      #   run: pipx run --spec 'dvc[s3]' dvc pull
      - name: Check the newest release
        run: 'harness check --bundled --accepted .github/harness-accepted.toml --out "$RUNNER_TEMP/check"'
      # The environments are worth keeping after a failed check too.
      - name: Drop what is no longer used
        id: prune
        if: ${{ !cancelled() && steps.cache.outcome == 'success' }}
        run: harness cache prune
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.prune.outcome == 'success' }}
        with:
          path: |
            ~/.cache/sklearn-harness/environments
            ~/.cache/sklearn-harness/interpreters
            ~/.cache/sklearn-harness/libraries
            ~/.cache/sklearn-harness/packages
            ~/.cache/sklearn-harness/pool
            ~/.cache/sklearn-harness/resolutions
            ~/.cache/sklearn-harness/wheels
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: scikit-learn-check
          path: ${{ runner.temp }}/check
