version: "2"
linters:
  enable: [errorlint, gocritic, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling, common-false-positives]
  settings:
    staticcheck:
      # Rewriting conditions by De Morgan's law does not make them clearer.
      checks: [all, -QF1001, -QF1008]
formatters:
  enable: [gofmt]
