# Copy this to .github/workflows/. It shows each finding in the pull request, at its BUILD call.
name: elfcheck

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  elfcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Check that every binary loads
        run: bazel run @rules_elfcheck//:presubmit -- --sarif elfcheck.sarif //...
      - name: Show the findings in code review
        if: ${{ !cancelled() && hashFiles('elfcheck.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: elfcheck.sarif
          category: elfcheck
