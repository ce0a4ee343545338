# Copy to .github/workflows/benchmark.yml, and set the repository variable STEADYBENCH_URL to the
# address of a release archive for Linux.
name: benchmark

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

# Builds of one branch take turns, so that each starts from the store that the last one saved.
concurrency: benchmark-${{ github.ref }}

env:
  SUITE: suite.yaml

jobs:
  benchmark:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the base is built too, and history is put in commit order

      - name: Install steadybench
        env:
          STEADYBENCH_URL: ${{ vars.STEADYBENCH_URL }}
        run: |
          curl -fsSL "${STEADYBENCH_URL:?set this repository variable}" | tar -xz -C "$RUNNER_TEMP" steadybench
          echo "$RUNNER_TEMP" >> "$GITHUB_PATH"

      - name: Restore the store
        uses: actions/cache/restore@v4
        with:
          path: .steadybench
          key: steadybench-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: steadybench-

      # HEAD is the pull request merged into its base, so its first parent is that base.
      - name: Compare the pull request with its base
        if: github.event_name == 'pull_request'
        run: |
          steadybench run "$SUITE" --commits HEAD^1,HEAD --runs auto --budget 30m --gate \
            --report report.html --format md >> "$GITHUB_STEP_SUMMARY"

      - name: Add to the history, and check it
        if: github.event_name == 'push'
        run: |
          steadybench run "$SUITE" --report report.html --format md >> "$GITHUB_STEP_SUMMARY"
          echo >> "$GITHUB_STEP_SUMMARY"
          steadybench check --format md >> "$GITHUB_STEP_SUMMARY"

      - name: Save the store
        if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: .steadybench
          key: steadybench-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Upload the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: benchmark-report
          path: report.html
