version: "2"
linters:
  enable: [errorlint, gocritic, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling, common-false-positives]
    rules:
      # Gazelle's v1 packages point to those of v2, which is still a beta.
      - path: ^gazelle/
        text: "^inline: .* (rule|config|resolve|label)[.]|^SA1019: .*bazelbuild/bazel-gazelle"
  settings:
    staticcheck:
      # Rewriting conditions by De Morgan's law does not make them clearer.
      checks: [all, -QF1001, -QF1008]
formatters:
  enable: [gofmt]
