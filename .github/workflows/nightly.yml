name: Nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      time:
        description: How long each shard generates programs (it ends after five and a half hours at the latest)
        default: 4h

permissions:
  contents: read

jobs:
  campaign:
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - run: pip install -r requirements.lock && pip install --no-deps .
      - name: Run this shard
        # The campaign ends by its deadline, with its reports. This limit is a second guard, and is shorter
        # than the job's so that the folder is uploaded whatever happens.
        timeout-minutes: 340
        env:
          TIME: ${{ inputs.time || '4h' }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # The run's number is a seed that is new each night and the same for every shard.
        run: >-
          exec mica-fuzz run --time "$TIME" --deadline 5h30m
          --seed "$GITHUB_RUN_ID" --shard "$SHARD" --out shard
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          overwrite: true
          retention-days: 7

  against:
    name: code against yesterday's
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - run: pip install -r requirements.lock && pip install --no-deps -e .
      - name: Compare with the last commit of more than a day ago, if Mica has changed since
        run: |
          old=$(git rev-list -1 --first-parent --before="25 hours ago" HEAD)
          git diff --quiet "${old:-HEAD}" -- mica ||
            mica-fuzz run --against "$old" --time 1h --deadline 80m --out against
      - if: ${{ !cancelled() && hashFiles('against/summary.md') != '' }}
        run: cat against/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && hashFiles('against/summary.md') != '' }}
        with:
          name: against
          path: against
          overwrite: true

  suite:
    name: corpus and long Hypothesis profile
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends clang fp-compiler tcc
      - run: pip install -r requirements.lock && pip install --no-deps -e .
      - run: pytest -n auto --hypothesis-profile long

  found:
    name: found bugs in the newest compilers
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends lld qemu-user
      - run: pip install -r requirements.lock && pip install --no-deps -e .
      - uses: mamba-org/setup-micromamba@v3
      - name: Install the compilers that the cases are marked for
        # A mark holds the whole version, which names the package's build too.
        run: |
          for package in 'gcc_impl_linux-aarch64=15.2.0=*_18' 'go=1.26.3' 'clang=23.1.3=*_1' 'gcc=16.2.0=*_7'; do
            prefix=$RUNNER_TEMP/${package%%=*}
            "$MAMBA_EXE" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$package"
            echo "$prefix/bin" >> "$GITHUB_PATH"
          done
      - name: Check that each case still shows its bug, and that none of theirs was skipped
        shell: bash
        run: |
          pytest tests/fuzz/targets/test_found.py -rs | tee found.log
          if grep -E '^SKIPPED.*(conda|go1\.26)' found.log; then exit 1; fi

  report:
    needs: campaign
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - run: pip install -r requirements.lock && pip install --no-deps .
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - name: Fetch the last night, as the baseline
        uses: actions/cache/restore@v6
        with:
          path: baseline
          key: baseline-${{ hashFiles('fuzz/checkout/version.py') }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: baseline-${{ hashFiles('fuzz/checkout/version.py') }}-
      - name: Merge the shards
        run: |
          options=(--out night)
          if [ -f baseline/journal.sqlite ]; then options+=(--baseline baseline); fi
          mapfile -t shards < <(find shards -name journal.sqlite -printf '%h\n')
          mica-fuzz merge "${shards[@]}" "${options[@]}"
      - name: Show the summary, and make this night the next baseline
        if: ${{ !cancelled() && hashFiles('night/summary.md') != '' }}
        run: |
          cat night/summary.md >> "$GITHUB_STEP_SUMMARY"
          mkdir -p baseline && cp night/journal.sqlite baseline/
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() && hashFiles('night/summary.md') != '' }}
        with:
          path: baseline
          key: baseline-${{ hashFiles('fuzz/checkout/version.py') }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: night
          overwrite: true
