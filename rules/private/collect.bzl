"""Walks the graph, and declares a check for each ELF file in it.

Each file gets a check of its own, which stands where the file is all that was asked for. A target
above that knows more replaces it: one that links the file, a py_binary or py_test, and a program
or test that sets the loader's variables.
"""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "check_held", "check_link")
load(":candidates.bzl", "candidate", "libraries_offered_by", "libraries_passed_on", "programs_among")
load(":contents.bzl", "link_contents")
load(":environment.bzl", "environment_of")
load(":files.bzl", "may_be_program")
load(":links.bzl", "LINKING_KINDS", "cc_link", "foreign_link")
load(":patterns.bzl", "matches")
load(":python.bzl", "interpreter_of", "shares_site_packages")

visibility("//rules/...")

# The fields of the provider that each instance of the aspect has to itself.
COLLECTED_FIELDS = {
    "below": "a _BelowInfo, shared with a dependency wherever the target adds nothing",
    "graph": "a depset with a node for each C++ target that a link of this one would take in, or None",
    "has_data": "whether its runfiles may hold more than what C++ rules link",
    "linked": "a depset of the checks of the shared objects that a link of this one would take in",
    "uses_cgo": "whether it is Go code that has or imports C code",
}

_BELOW_FIELDS = {
    "candidates": "prebuilt libraries, which the target that holds them as data will check",
    "checks": "CheckInfo",
    "libraries": "shared objects that will be in runfiles",
    "programs": "files that may be prebuilt programs, which the program or test that holds them will check",
    "reports": "the reports of `checks`",
    "sources": "Python sources",
    "verdicts": "the verdicts of `checks`",
}

_BelowInfo = provider(doc = "What lies at and below a target. Each field is a depset.", fields = _BELOW_FIELDS)

_EMPTY = depset()
_NOTHING = _BelowInfo(**{name: _EMPTY for name in _BELOW_FIELDS})

_CC_KINDS = LINKING_KINDS + ["cc_library"]
_PYTHON_PROGRAMS = ["py_binary", "py_test"]
_PYTHON_KINDS = _PYTHON_PROGRAMS + ["py_library"]
_CC_DEPS = ["deps", "implementation_deps", "roots", "cdeps", "embed"]
_LOADER_VARIABLES = ["LD_LIBRARY_PATH", "LD_PRELOAD"]

# The attributes to follow. Those of any other kind are found by looking at them all.
_ATTRIBUTES = {
    "_elfcheck_config": [],
    "cc_binary": ["deps", "srcs", "data", "dynamic_deps"],
    "cc_library": ["deps", "implementation_deps", "srcs", "data"],
    "cc_shared_library": ["deps", "roots", "dynamic_deps"],
    "cc_test": ["deps", "srcs", "data", "dynamic_deps"],
    "elfcheck_test": [],
    "filegroup": ["srcs", "data"],
    "genrule": ["srcs"],
    "py_binary": ["deps", "data"],
    "py_library": ["deps", "data"],
    "py_test": ["deps", "data"],
    "test_suite": ["tests", "_implicit_tests"],
}

def _targets_in(value):
    kind = type(value)
    if kind == "Target":
        return [value]
    if kind == "dict":
        value = value.keys() + value.values()
    elif kind != "list":
        return []
    return [item for item in value if type(item) == "Target"]

def _dependencies(kind, attrs):
    """Returns the targets of each attribute that leads to what will be run or shipped."""
    if kind in _ATTRIBUTES:
        return {name: getattr(attrs, name, []) for name in _ATTRIBUTES[kind]}
    return {
        name: _targets_in(getattr(attrs, name))
        for name in dir(attrs)
        if not name.startswith("_") and name not in ["tools", "toolchains", "to_json", "to_proto"]
    }

def _merge(all_below):
    if len(all_below) < 2:
        return all_below[0] if all_below else _NOTHING
    return _BelowInfo(
        candidates = _EMPTY,
        checks = depset(transitive = [each.checks for each in all_below]),
        libraries = depset(transitive = [each.libraries for each in all_below]),
        programs = depset(transitive = [each.programs for each in all_below]),
        reports = depset(transitive = [each.reports for each in all_below]),
        sources = depset(transitive = [each.sources for each in all_below]),
        verdicts = depset(transitive = [each.verdicts for each in all_below]),
    )

def _with(below, **changed):
    return _BelowInfo(**({name: getattr(below, name) for name in _BELOW_FIELDS} | changed))

def _without(below, replaced):
    if not replaced:
        return below
    gone = {check.report: None for check in replaced}
    kept = [check for check in below.checks.to_list() if check.report not in gone]
    return _with(below, checks = depset(kept), reports = depset([check.report for check in kept]), verdicts = depset([check.verdict for check in kept]))

def _with_check(below, check):
    return _BelowInfo(
        candidates = _EMPTY,
        checks = depset([check], transitive = [below.checks]),
        libraries = depset(transitive = [check.files, below.libraries]) if check.linked and not check.is_program else below.libraries,
        programs = below.programs,
        reports = depset([check.report], transitive = [below.reports]),
        sources = below.sources,
        verdicts = depset([check.verdict], transitive = [below.verdicts]),
    )

def _graph(ctx, info, dependencies, call, takes_no_edit):
    deps = [dep for name in _CC_DEPS if name in dependencies for dep in dependencies[name]]

    # A prebuilt archive is owned by its file's label, so that gets an edge too.
    prebuilt = ctx.rule.files.srcs if "srcs" in dependencies else []
    if ctx.rule.kind == "cc_import":
        prebuilt = [file for targets in dependencies.values() for target in targets for file in target[DefaultInfo].files.to_list()]
    edges = [dep.label for dep in deps] + [file.owner for file in prebuilt if file.extension in ["a", "lo", "o"]]
    return depset(
        [(ctx.label, call, takes_no_edit, tuple(edges))],
        transitive = [dep[info].graph for dep in deps if info in dep and dep[info].graph],
    )

def _loader_variables(target, ctx):
    """Returns flags for what the target's `env`, and --test_env for a test, tell the loader."""
    own = target[RunEnvironmentInfo].environment if RunEnvironmentInfo in target else {}
    shared = ctx.configuration.test_env if ctx.rule.kind.endswith("_test") else {}
    if not own and not shared:
        return []
    return ["--{}={}".format(name, own.get(name, shared.get(name))) for name in _LOADER_VARIABLES if name in own or name in shared]

def _not_skipped(environment, candidates):
    return [each for each in candidates if not matches(environment.skip, each.file.owner)] if environment.skip else candidates

def _held_libraries(ctx, info, dependencies):
    is_python = ctx.rule.kind in _PYTHON_KINDS
    held = libraries_offered_by(dependencies.get("data", []) + (dependencies["deps"] if is_python else []), info, "data").to_list()
    if not is_python:
        return held
    return [candidate(each.file, "python", each.originals) for each in held] + [candidate(file, "python") for file in ctx.rule.files.data if file.is_directory]

def _process(target, ctx, environment, variables):
    """Returns what a program says of how its runfiles are loaded, if it says anything."""
    is_python = ctx.rule.kind in _PYTHON_PROGRAMS
    if not is_python and not variables:
        return None
    return struct(
        interpreter = interpreter_of(target, environment) if is_python else None,
        flags = variables + (["--one-site"] if is_python and shares_site_packages(target) else []),
        runfiles = target[DefaultInfo].default_runfiles.files,
    )

def _hold(target, ctx, info, name, environment, dependencies, below, variables, is_exempt):
    """Checks what is in the target's runfiles, and returns the new _BelowInfo."""
    held = _held_libraries(ctx, info, dependencies)
    if held:
        below = _with(below, libraries = depset([each.file for each in held], transitive = [below.libraries]))

    # A program may need what only the program or test that runs it has: a library, or a variable.
    if below.programs and target[DefaultInfo].files_to_run.executable:
        held += [candidate(file, "program") for file in below.programs.to_list()]
        below = _with(below, programs = _EMPTY)
    if is_exempt:
        return below
    process, sources, inner = _process(target, ctx, environment, variables), below.sources, []
    if process:
        inner = [
            check
            for check in below.checks.to_list()
            if not check.is_final and check.platform == environment.platform and (variables or not check.is_program)
        ]
    if process and process.interpreter and process.interpreter.modules:
        sources = depset(process.interpreter.sources, transitive = [sources] if held or inner else [])
        held += [candidate(file, "python") for file in process.interpreter.modules]
    held = _not_skipped(environment, held)
    if not held and not inner:
        return below
    return _with_check(_without(below, inner), check_held(ctx, environment, name + ".data", held, below.libraries, sources, process, inner))

def _gather_programs(target, ctx, info, dependencies, below):
    kind = ctx.rule.kind
    programs = programs_among(dependencies.get("data", []) + (dependencies["srcs"] if kind == "filegroup" else []), info)
    if kind == "genrule":
        programs = [file for file in target[DefaultInfo].files.to_list() if may_be_program(file.basename)]
    return _with(below, programs = depset(programs, transitive = [below.programs])) if programs else below

def _below(info, kind, dependencies):
    """Merges what is below. Prebuilt programs come up only along the edges that put them in runfiles."""
    all_below = []
    for name, targets in dependencies.items():
        for dep in targets:
            if info in dep and dep[info].below != _NOTHING:
                each = dep[info].below
                if each.programs and name not in ["data", "deps", "implementation_deps"] and kind != "filegroup":
                    each = _with(each, programs = _EMPTY)
                all_below.append(each)
    below = _merge(all_below)
    return _with(below, candidates = _EMPTY) if below.candidates else below

def collect(target, ctx, info, suffix = ""):
    """The aspect's work on one target.

    Args:
      target: the target.
      ctx: the aspect's context.
      info: the aspect's provider, with COLLECTED_FIELDS.
      suffix: keeps the outputs of two instances of the aspect apart.

    Returns:
      An instance of `info`.
    """
    environment = environment_of(ctx)
    if not environment:
        return info(below = _NOTHING, graph = None, has_data = False, linked = _EMPTY, uses_cgo = False)
    rule = ctx.rule
    kind, attrs, name = rule.kind, rule.attr, ctx.label.name + suffix
    call = getattr(attrs, "generator_name", "")
    is_exempt = "no-elfcheck" in getattr(attrs, "tags", []) or bool(environment.skip) and matches(environment.skip, ctx.label, call)
    dependencies = _dependencies(kind, attrs)
    below = _below(info, kind, dependencies)
    made_from = [dep[info] for attribute, targets in dependencies.items() if attribute != "data" for dep in targets if info in dep]
    has_data = kind not in _CC_KINDS or bool(dependencies.get("data")) or any([each.has_data for each in made_from])
    uses_cgo = kind.startswith("go_") and (getattr(attrs, "cgo", False) or any([each.uses_cgo for each in made_from]))
    linked = depset(transitive = [each.linked for each in made_from if each.linked])
    variables = _loader_variables(target, ctx)

    link = cc_link(target, rule, has_data) if kind in LINKING_KINDS or kind not in _ATTRIBUTES else None
    is_cc = bool(link) or CcInfo in target and kind not in _PYTHON_KINDS
    if not link and kind not in _ATTRIBUTES:
        link = foreign_link(target, kind, uses_cgo)
    graph = _graph(ctx, info, dependencies, call, is_exempt or not is_cc or kind.startswith(("go_", "rust_"))) if is_cc or link or uses_cgo else None

    if has_data and not (is_exempt and kind in ["filegroup", "genrule"]):
        below = _gather_programs(target, ctx, info, dependencies, below)
    if kind in _PYTHON_KINDS and rule.files.srcs:
        below = _with(below, sources = depset(rule.files.srcs, transitive = [below.sources]))

    # The shared objects that the target links are left to the check of its link.
    inner = linked.to_list() if link and not is_exempt else []
    below = _without(below, inner)
    if kind != "filegroup" and (dependencies.get("data") or kind in _PYTHON_KINDS or has_data and (variables or below.programs)):
        below = _hold(target, ctx, info, name, environment, dependencies, below, variables, is_exempt)
    if link and not is_exempt:
        contents = link_contents(target, ctx, environment, name, link, graph, inner)
        check = check_link(ctx, environment, name, link, call, graph, inner, variables, contents)
        below = _with_check(below, check)
        linked = depset([check]) if link.is_shared else _EMPTY
    elif link:
        below = _with(below, libraries = depset(transitive = [link.files, below.libraries])) if link.is_shared else below
    elif kind != "cc_library" and kind not in _PYTHON_KINDS:
        candidates = libraries_passed_on(target, ctx, info, dependencies, linked)
        if candidates and is_exempt:
            below = _with(below, libraries = depset([each.file for each in candidates.to_list()], transitive = [below.libraries]))
        elif candidates:
            below = _with(below, candidates = candidates)
    return info(below = below, graph = graph, has_data = has_data, linked = linked, uses_cgo = uses_cgo)

def finish(ctx, below, name, candidates):
    """Returns what is below a target that was asked for, with the files that nothing holds checked too.

    Args:
      ctx: the context of the rule or aspect.
      below: the `below` of the target's provider, or None for a source file.
      name: the stem of the outputs.
      candidates: a list of CandidateInfo.

    Returns:
      A struct with depsets of the `reports` and the `verdicts`.
    """
    below, environment = below or _NOTHING, environment_of(ctx)
    wanted = _not_skipped(environment, candidates) if environment else []
    return _with_check(below, check_held(ctx, environment, name, wanted, below.libraries)) if wanted else below
