"""The aspect that walks the graph, and declares a check for each ELF file in it."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "check_data", "check_link")
load(":environment.bzl", "ENVIRONMENT_ATTRS", "environment_of")
load(":files.bzl", "is_library_name", "is_solib", "libraries_in")
load(":patterns.bzl", "matches")

visibility("private")

CollectedInfo = provider(
    doc = "What lies at and below a target.",
    fields = {
        "checks": "a _ChecksInfo, shared with a dependency wherever the target adds nothing",
        "graph": "a depset with a node for each C++ target that a link of this one would take in, or None",
        "has_data": "whether its runfiles may hold more than what C++ rules link",
    },
)

_ChecksInfo = provider(
    doc = "Each field is a depset.",
    fields = {
        "candidates": "files that no C++ rule linked, and that the target which holds them as data will check",
        "libraries": "shared objects that will be in runfiles",
        "linked": "the outputs of links",
        "reports": "the reports",
        "verdicts": "the outputs of the actions that fail on a report",
    },
)

_EMPTY = depset()
_NO_CHECKS = _ChecksInfo(candidates = _EMPTY, libraries = _EMPTY, linked = _EMPTY, reports = _EMPTY, verdicts = _EMPTY)
_NOTHING = [CollectedInfo(checks = _NO_CHECKS, graph = None, has_data = False)]

_LINKING_KINDS = ["cc_binary", "cc_shared_library", "cc_test"]
_CC_KINDS = _LINKING_KINDS + ["cc_library"]
_PYTHON_KINDS = ["py_binary", "py_library", "py_test"]

# The attributes to follow. Those of any other kind are found by looking at them all.
_ATTRIBUTES = {
    "_elfcheck_config": [],
    "cc_binary": ["deps", "srcs", "data", "dynamic_deps"],
    "cc_library": ["deps", "implementation_deps", "srcs", "data"],
    "cc_shared_library": ["deps", "roots", "dynamic_deps"],
    "cc_test": ["deps", "srcs", "data", "dynamic_deps"],
    "filegroup": ["srcs", "data"],
    "genrule": ["srcs"],
    "py_binary": ["deps", "data"],
    "py_library": ["deps", "data"],
    "py_test": ["deps", "data"],
    "test_suite": ["tests", "_implicit_tests"],
}
_CC_DEPS = ["deps", "implementation_deps", "roots"]

def _targets_in(value):
    kind = type(value)
    if kind == "Target":
        return [value]
    if kind == "dict":
        value = value.keys() + value.values()
    elif kind != "list":
        return []
    return [item for item in value if type(item) == "Target"]

def _dependencies(rule):
    """Returns the targets of each attribute that leads to what will be run or shipped."""
    if rule.kind in _ATTRIBUTES:
        return {name: getattr(rule.attr, name, []) for name in _ATTRIBUTES[rule.kind]}
    return {
        name: _targets_in(getattr(rule.attr, name))
        for name in dir(rule.attr)
        if not name.startswith("_") and name not in ["tools", "toolchains", "to_json", "to_proto"]
    }

def _merge(below, check = None, candidates = _EMPTY, libraries = [], linked = []):
    """Adds to what is below. `libraries` is a list of depsets."""
    if not check and not candidates and not libraries and not linked:
        if not below:
            return _NO_CHECKS
        if len(below) == 1 and not below[0].candidates:
            return below[0]
    return _ChecksInfo(
        candidates = candidates,
        libraries = depset(transitive = libraries + [each.libraries for each in below]),
        linked = depset(linked, transitive = [each.linked for each in below]),
        reports = depset([report for report, _ in check or []], transitive = [each.reports for each in below]),
        verdicts = depset([verdict for _, verdict in check or []], transitive = [each.verdicts for each in below]),
    )

def _graph(ctx, dependencies, call, is_exempt):
    deps = [dep for name in _CC_DEPS for dep in dependencies.get(name, [])]

    # A prebuilt archive is owned by its file's label, so that gets an edge too.
    prebuilt = ctx.rule.files.srcs if "srcs" in dependencies else []
    if ctx.rule.kind == "cc_import":
        prebuilt = [file for targets in dependencies.values() for target in targets for file in target[DefaultInfo].files.to_list()]
    edges = [dep.label for dep in deps] + [file.owner for file in prebuilt if file.extension in ["a", "lo", "o"]]
    return depset(
        [(ctx.label, call, is_exempt, tuple(edges))],
        transitive = [dep[CollectedInfo].graph for dep in deps if CollectedInfo in dep and dep[CollectedInfo].graph],
    )

def link_action(target, output):
    for action in target.actions:
        if action.mnemonic == "CppLink" and output in action.outputs.to_list():
            return action
    return None

def linked_file(target, kind):
    """Returns the program or shared object that the target links, if it does."""
    if kind in _LINKING_KINDS:
        return target[DefaultInfo].files.to_list()[0]
    if kind not in _ATTRIBUTES and CcInfo not in target and any([action.mnemonic == "CppLink" for action in target.actions]):
        for file in target[DefaultInfo].files.to_list():
            if link_action(target, file):
                return file
    return None

def _link(target, ctx, output, has_data):
    # A linker rejects the undefined symbols of a program, so only a shared object's need an owner.
    is_shared = getattr(ctx.rule.attr, "linkshared", False) or is_library_name(output.basename)
    action = link_action(target, output) if is_shared else None

    # Runfiles are flattened only to keep data out of the check's inputs.
    libraries, has_loose_libraries = target[DefaultInfo].default_runfiles.files, False
    if has_data:
        files = [file for file in libraries_in(libraries) if file != output]
        libraries, has_loose_libraries = depset(files), any([not file.is_source and not is_solib(file) for file in files])
    return struct(
        output = output,
        inputs = action.inputs if action else None,
        files = depset([output], transitive = [libraries]),
        has_loose_libraries = has_loose_libraries,
    )

def _offered_by(targets, use):
    """Returns the candidates of some targets, as a list for source files and one of depsets for rules."""
    files, nested = [], []
    for target in targets:
        if CollectedInfo in target:
            if target[CollectedInfo].checks.candidates:
                nested.append(target[CollectedInfo].checks.candidates)
        elif is_library_name(target.label.name):
            files += [struct(file = file, use = use, originals = _EMPTY) for file in target[DefaultInfo].files.to_list() if file.is_source]
    return depset(files, transitive = nested)

def _held(ctx, dependencies):
    """Returns the candidates that will be in the target's runfiles."""
    is_python = ctx.rule.kind in _PYTHON_KINDS
    held = _offered_by(dependencies["data"] + (dependencies["deps"] if is_python else []), "data").to_list()
    if not is_python:
        return held
    held += [struct(file = file, use = "data", originals = _EMPTY) for file in ctx.rule.files.data if file.is_directory]
    return [struct(file = each.file, use = "python", originals = each.originals) for each in held]

def _passed_on(target, ctx, dependencies, below):
    """Returns the candidates that a target which is no holder has for those above it."""
    inputs = [dep for name, targets in dependencies.items() if name != "data" or ctx.rule.kind == "filegroup" for dep in targets]
    if ctx.rule.kind == "filegroup":
        return _offered_by(inputs, "data")
    use = "import" if CcInfo in target else "data"
    files = libraries_in(target[DefaultInfo].files)
    originals = depset(transitive = [each.linked for each in below]) if files else _EMPTY
    own = [struct(file = file, use = use, originals = originals) for file in files if file.owner == ctx.label and not is_solib(file)]
    if own or ctx.rule.kind == "genrule":
        return depset(own)
    if ctx.rule.kind == "cc_import":
        return _offered_by(dependencies["shared_library"], use)
    return _EMPTY if CcInfo in target else _offered_by(inputs, use)

def check_candidates(ctx, environment, name, candidates, libraries, sources = []):
    """Returns a list of the one check of those candidates that are not skipped, or an empty list."""
    wanted = [each for each in candidates if not matches(environment.skip, each.file.owner)]
    return [check_data(ctx, environment, name, wanted, libraries, sources)] if wanted else []

def _collect_impl(target, ctx):
    environment, rule = environment_of(ctx), ctx.rule
    if not environment:
        return _NOTHING
    kind, call = rule.kind, getattr(rule.attr, "generator_name", "")
    is_exempt = "no-elfcheck" in getattr(rule.attr, "tags", []) or matches(environment.skip, ctx.label, call)
    dependencies = _dependencies(rule)
    infos = [dep[CollectedInfo] for targets in dependencies.values() for dep in targets if CollectedInfo in dep]
    below = [info.checks for info in infos if info.checks != _NO_CHECKS]
    has_data = kind not in _CC_KINDS or bool(dependencies.get("data")) or any([info.has_data for info in infos])
    output = linked_file(target, kind)
    graph = _graph(ctx, dependencies, call, is_exempt) if output or CcInfo in target and kind not in _PYTHON_KINDS else None

    checks, libraries, linked, candidates = [], [], [], _EMPTY
    if output:
        link = _link(target, ctx, output, has_data)
        if link.inputs:
            libraries, linked = [link.files], [output]
        if not is_exempt:
            checks.append(check_link(ctx, environment, link, call, graph, depset(transitive = [each.linked for each in below])))
    elif kind != "cc_library" and kind not in _PYTHON_KINDS:
        candidates = _passed_on(target, ctx, dependencies, below)
    if (dependencies.get("data") or kind in _PYTHON_KINDS) and kind != "filegroup":
        held = _held(ctx, dependencies)
        libraries += [depset([each.file for each in held])] if held else []
        if held and not is_exempt:
            sources = rule.files.srcs if kind in _PYTHON_KINDS else []
            checks += check_candidates(ctx, environment, ctx.label.name + ".data", held, _merge(below, libraries = libraries).libraries, sources)
    if kind in ["py_binary", "py_test"] and environment.interpreter_check:
        checks.append(environment.interpreter_check)
    if is_exempt and candidates:
        libraries, candidates = libraries + [depset([each.file for each in candidates.to_list()])], _EMPTY
    return [CollectedInfo(checks = _merge(below, checks, candidates, libraries, linked), graph = graph, has_data = has_data)]

collect = aspect(
    implementation = _collect_impl,
    attr_aspects = ["*"],
    attrs = ENVIRONMENT_ATTRS,
    apply_to_generating_rules = True,
    provides = [CollectedInfo],
)

def finish(ctx, targets, name):
    """Returns the reports and verdicts of some targets, with the files that nothing holds checked too."""
    below = [target[CollectedInfo].checks for target in targets if CollectedInfo in target]
    candidates = _offered_by(targets, "data").to_list()
    environment = environment_of(ctx)
    if candidates and environment:
        libraries = depset(transitive = [each.libraries for each in below])
        return _merge(below, check_candidates(ctx, environment, name, candidates, libraries))
    return _merge(below)
