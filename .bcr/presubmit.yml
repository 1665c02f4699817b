bcr_test_module:
  module_path: examples/smoke
  matrix:
    platform: [debian11, ubuntu2204, ubuntu2004_arm64, macos_arm64]
    bazel: [7.x, 8.x, 9.x]
  tasks:
    smoke:
      name: Check a library through the public labels
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      build_targets:
        - //...
        - "@rules_elfcheck//:presubmit"
      test_targets:
        - //...
