# Copy this to .github/workflows/. It shows each finding in the pull request, at its BUILD call.
name: elfcheck

on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  elfcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      # --github annotates the BUILD call, also where the pull request did not change it, and writes the job's summary.
      - name: Check that every binary loads
        id: check
        run: |
          status=0
          bazel run @rules_elfcheck//:presubmit -- --github --sarif elfcheck.sarif //... || status=$?
          echo "status=$status" >>"$GITHUB_OUTPUT"
          exit "$status"
      # Delete this step if the repository has no code scanning. Status 2 means that some targets were not
      # checked, and uploading then would close their alerts as fixed.
      - name: Track the findings as code scanning alerts
        if: ${{ !cancelled() && steps.check.outputs.status != '2' && hashFiles('elfcheck.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: elfcheck.sarif
          category: elfcheck
