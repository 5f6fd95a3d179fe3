{% if is_for_pull_requests %}
# Fails when a pull request changes this project's results or what its saved models answer.
# It needs no secret and no right to write, so it also runs for Dependabot and Renovate.
# To let a change pass, run `harness check --base main` and `harness accept --reason "..."`.
name: dependencies

# There is no filter on paths: any file may hold a pin, a model or its code, and a required check
# that does not start keeps a pull request waiting.
on:
  pull_request:
  merge_group:
{% else %}
# Fails when the newest scikit-learn changes this project's results.
# To let a change pass, run `harness check` and `harness accept --reason "..."`, and commit.
name: scikit-learn

on:
  schedule:
    # Twice a week, because GitHub drops a cache that was not used for seven days.
    - cron: "23 5 * * 1,4"
  workflow_dispatch:
{% endif %}

permissions:
  contents: read

jobs:
  check:
{% if is_for_pull_requests %}
    # Make this name a required check.
    name: results
{% endif %}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          lfs: true
{% if is_for_pull_requests %}
          # HEAD is the pull request merged into its base, which is HEAD's first parent.
          fetch-depth: 2
      - name: Fetch the base's files from Git LFS
        env:
          GH_TOKEN: ${{ github.token }}
        run: git -c 'credential.helper=!gh auth git-credential' lfs fetch origin "$(git rev-parse HEAD^1)"
{% endif %}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the harness
        env:
{% if origin %}
          SOURCE: << origin | scalar >>
        run: python -m pip install -- "$SOURCE"
{% else %}
          # A pull request from a fork gets no variables. For those, write the address here.
          SOURCE: ${{ vars.<< variable >> }}
        run: |
          if [[ "$SOURCE" != *://* && "$SOURCE" != ./* ]]; then
            echo "::error::Write the harness's address as SOURCE in this workflow. The repository" \
              "variable << variable >> does too, but not for a pull request from a fork."
            exit 1
          fi
          python -m pip install -- "$SOURCE"
{% endif %}
      # Only environments are kept: a pull request can read this cache, and results hold data.
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: |
{% for part in cached %}
            ~/.cache/sklearn-harness/<< part >>
{% endfor %}
          key: harness-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: harness-${{ runner.os }}-${{ runner.arch }}-
      # CREDENTIALS: fetch private data and models in a step of their own, so that the code under
      # test sees no secret. Forks get no secrets, and Dependabot has its own.
      # - name: Fetch data and models
      #   env:
      #     AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
      #     AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      #   run: pipx run --spec 'dvc[s3]' dvc pull<< " --all-commits" if is_for_pull_requests else "" >>
      - name: << "Compare with the base" if is_for_pull_requests else "Check the newest release" >>
{% if folder != "." %}
        working-directory: << folder | scalar >>
{% endif %}
        run: << command | scalar >>
      # The environments are worth keeping after a failed check too.
      - name: Drop what is no longer used
        id: prune
        if: ${{ !cancelled() && steps.cache.outcome == 'success' }}
        run: harness cache prune
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.prune.outcome == 'success' }}
        with:
          path: |
{% for part in cached %}
            ~/.cache/sklearn-harness/<< part >>
{% endfor %}
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: scikit-learn-check
          path: ${{ runner.temp }}/check
