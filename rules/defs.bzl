"""The public interface of rules_elfcheck. docs/rules.md is its reference."""

load("//rules/private:config.bzl", _elfcheck_config = "elfcheck_config")
load("//rules/private:elfcheck.bzl", _elfcheck = "elfcheck")
load("//rules/private:elfcheck_test.bzl", _elfcheck_test = "elfcheck_test")
load("//rules/private:py_import_test.bzl", _py_import_test = "py_import_test")
load("//rules/private:runtime_library.bzl", _runtime_library = "runtime_library")

elfcheck = _elfcheck
elfcheck_config = _elfcheck_config
elfcheck_test = _elfcheck_test
py_import_test = _py_import_test
runtime_library = _runtime_library
