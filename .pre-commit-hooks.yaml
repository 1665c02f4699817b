- id: elfcheck
  name: binaries will load
  description: Fails when a Bazel target's ELF file will not load. The args are target patterns.
  entry: bazel run @rules_elfcheck//:presubmit --
  language: system
  pass_filenames: false
  require_serial: true
  files: '(^|/)(BUILD|WORKSPACE|\.bazelrc)$|\.(BUILD|bazel|bzl|c|cc|cpp|cxx|h|hh|hpp|inc|s|S|a|so)$'
