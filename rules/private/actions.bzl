"""The actions of a check: one writes the report and succeeds, and one fails on it."""

load(":files.bzl", "is_library_name", "may_be_program")
load(":patterns.bzl", "matches")

visibility("//rules/...")

CheckInfo = provider(
    doc = "One check. A target above may replace it with a check of the same files in the process that they really run in.",
    fields = {
        "again": "a function of a ctx, a name, a function that replaces an EnvironmentInfo, and new `inner`, which declares the check anew",
        "call": "the name of the macro call that made the target",
        "candidates": "the prebuilt files that it checks",
        "contents": "a depset of the files that list the libraries with state in the linked file, and in those that it links",
        "files": "a depset of the linked file and the libraries of its runfiles",
        "inner": "a tuple of the checks that it replaces",
        "is_final": "whether it knows that process already",
        "is_program": "whether the linked file is a program",
        "label": "the target that it is of",
        "linked": "the linked file that it checks, or None",
        "platform": "the target platform",
        "report": "the report",
        "verdict": "the File that exists only if the report has no error",
    },
)

CandidateInfo = provider(
    doc = "A file that may be an ELF file, and that no rule of this build linked.",
    fields = {
        "file": "the File",
        "originals": "a depset of the checks of the shared objects that it may be a copy of",
        "use": 'how it is loaded: "python", "import" for a library that is meant to be linked, "program", or just "data"',
    },
)

def describe_file(file):
    """Gives the action a file's place in the build, its place in runfiles, and its owner."""
    return "{}\t{}\t{}".format(file.path, file.short_path, file.owner)

def _describe_part(file):
    return describe_file(file) if file.extension in ["a", "lo", "o", "rlib"] else None

def describe_node(node):
    label, call, is_exempt, deps = node
    return "\t".join([str(label), call, "exempt" if is_exempt else ""] + [str(dep) for dep in deps])

def _describe_candidate(candidate):
    return "\t".join([candidate.file.short_path, candidate.use] + [check.linked.path for check in candidate.originals.to_list()])

def _describe_inner(check):
    """Gives the report of a check that is replaced, and its linked file."""
    fields = [check.linked.short_path, "program" if check.is_program else "library"] if check.linked else []
    return "\t".join([check.report.path] + fields)

def _describe_runfile(file):
    return file.short_path if file.is_directory or is_library_name(file.basename) or may_be_program(file.basename) else None

def new_args(ctx):
    return ctx.actions.args().use_param_file("@%s").set_param_file_format("multiline")

def add_link(args, ctx, output, graph, link_inputs):
    """Describes a link: its output, and what leads from an object file to a BUILD call."""
    args.add(ctx.label, format = "--label=%s")
    args.add(output.short_path, format = "--linked=%s")
    args.add_all(graph, format_each = "--node=%s", map_each = describe_node)
    if link_inputs:
        args.add_all(link_inputs, format_each = "--part=%s", map_each = _describe_part)
    if ctx.rule.kind == "cc_shared_library":
        args.add("--shared-library")
    if getattr(ctx.rule.attr, "dynamic_deps", None):
        args.add("--has-dynamic-deps")

def _add_host(args, host, plugins):
    """Returns the files of a program that loads some of the checked files, which no other check waits for."""
    if not plugins:
        return []
    args.add_joined([host.program.file.path if host.program else ""] + [file.short_path for file in plugins], join_with = "\t", format_joined = "--host=%s", omit_if_empty = False)
    return [host.program.file] + host.program.libraries if host.program else []

def _add_contents(args, contents):
    args.add_all(contents, format_each = "--contents=%s")
    return contents

def _run(ctx, environment, name, all_args, inputs, report_unused):
    args = all_args[-1]
    report = ctx.actions.declare_file(name + ".elfcheck.json")
    verdict = ctx.actions.declare_file(name + ".elfcheck")
    unused = ctx.actions.declare_file(name + ".elfcheck.unused") if report_unused else None
    args.add(report, format = "--output=%s")
    if unused:
        args.add(unused, format = "--unused-output=%s")
    ctx.actions.run(
        executable = environment.tool,
        arguments = [environment.check_command] + all_args,
        inputs = inputs,
        outputs = [report, unused] if unused else [report],
        unused_inputs_list = unused,
        mnemonic = "Elfcheck",
        progress_message = "Checking that %{label} loads",
        toolchain = None,
    )
    ctx.actions.run(
        executable = environment.tool,
        arguments = ["validate", report.path],
        inputs = [report],
        outputs = [verdict],
        mnemonic = "ElfcheckValidate",
        progress_message = "Elfcheck of %{label}",
        toolchain = None,
    )
    return report, verdict

def check_link(ctx, environment, name, link, call, graph, inner, variables, contents):
    """Checks a linked file.

    Args:
      ctx: the aspect's context.
      environment: an EnvironmentInfo.
      name: the stem of the outputs.
      link: what `cc_link` returns.
      call: the name of the macro call that made the target.
      graph: the C++ targets that went into the link.
      inner: the checks of the shared objects that it links, which this one replaces.
      variables: flags for the loader's variables that the target sets.
      contents: what `link_contents` returns.

    Returns:
      A CheckInfo.
    """
    description = new_args(ctx)
    add_link(description, ctx, link.output, graph, link.inputs)
    return _check_link(ctx, environment, name, ctx.label, description, link, call, inner, variables, contents)

def _check_link(ctx, environment, name, label, description, link, call, inner, variables, contents):
    args = new_args(ctx)
    files, direct, shared = link.files, [check.report for check in inner], [environment.program_inputs]
    if inner:
        args.add_all(inner, format_each = "--inner=%s", map_each = _describe_inner)
    if any([check.contents for check in inner]):
        direct += _add_contents(args, contents.to_list())
    if variables:
        args.add_all(variables)
    if link.is_shared:
        hosts = [file for host in environment.hosts if matches(host.plugins, label, call) for file in _add_host(args, host, [link.output])]
        files = depset(hosts, transitive = [files])
        shared = [environment.library_inputs] + ([link.inputs] if link.inputs else [])
        if environment.interpreter:
            args.add(environment.python_settings, format = "--include=%s")
    else:
        args.add("--program")
    args.add_all(files, format_each = "--file=%s", map_each = describe_file)
    report, verdict = _run(ctx, environment, name, [description, args], depset(direct, transitive = [files] + shared), link.has_loose_libraries)
    return CheckInfo(
        again = lambda ctx, name, replace, inner: _check_link(ctx, replace(environment), name, label, description, link, call, inner, variables, contents),
        call = call,
        candidates = (),
        contents = contents,
        files = link.files,
        inner = tuple(inner),
        is_final = False,
        is_program = not link.is_shared,
        label = label,
        linked = link.output,
        platform = environment.platform,
        report = report,
        verdict = verdict,
    )

def check_held(ctx, environment, name, candidates, libraries, sources = depset(), process = None, inner = [], label = None):
    """Checks the files that a target holds.

    Args:
      ctx: the context of the rule or aspect.
      environment: an EnvironmentInfo.
      name: the stem of the outputs.
      candidates: a list of CandidateInfo.
      libraries: a depset of the shared objects that lie around them in runfiles.
      sources: a depset of the Python files that may show how they are loaded.
      process: for a program that says how its files are loaded, its `interpreter` or None, more `flags`, and its `runfiles`.
      inner: the checks that this one replaces.
      label: the target that holds the files, if that is not the context's.

    Returns:
      A CheckInfo.
    """
    args = new_args(ctx)
    label = label or ctx.label
    args.add(label, format = "--holder=%s")
    interpreter = process and process.interpreter or environment.interpreter
    files, direct = [], [check.report for check in inner]
    if interpreter:
        args.add_all(interpreter.flags)
        files, direct = files + interpreter.files, direct + interpreter.inventories
    if process:
        args.add_all(process.flags)
    if inner:
        args.add_all(inner, format_each = "--inner=%s", map_each = _describe_inner)
        args.add_all(process.runfiles, format_each = "--runfile=%s", map_each = _describe_runfile, expand_directories = False)
        contents = depset(transitive = [check.contents for check in inner if check.contents]).to_list()
        if len(contents) > 1:
            direct += _add_contents(args, contents)
    earlier = [candidate for check in inner for candidate in check.candidates]
    args.add_all(candidates, format_each = "--data=%s", map_each = _describe_candidate)
    args.add_all(earlier, format_each = "--inner-data=%s", map_each = _describe_candidate)
    prebuilt = [candidate.file for candidate in candidates + earlier]
    for host in environment.hosts:
        plugins = [file for file in prebuilt if matches(host.plugins, file.owner) or matches(host.plugins, label)]
        plugins += [check.linked for check in inner if check.linked and matches(host.plugins, check.linked.owner, check.call)]
        files += _add_host(args, host, plugins)
    around = depset(files + prebuilt, transitive = [libraries, sources] + [check.files for check in inner if check.linked])
    args.add_all(around, format_each = "--file=%s", map_each = describe_file)
    originals = depset(transitive = [candidate.originals for candidate in candidates + earlier if candidate.originals])
    inputs = depset(direct + [check.linked for check in originals.to_list()], transitive = [around, environment.program_inputs])

    # A clean check reads no source, so it need not run again when one changes.
    report, verdict = _run(ctx, environment, name, [args], inputs, report_unused = bool(sources))
    return CheckInfo(
        again = lambda ctx, name, replace, inner: check_held(ctx, replace(environment), name, candidates, libraries, sources, process, inner, label),
        call = "",
        candidates = tuple(candidates),
        contents = None,
        files = None,
        inner = tuple(inner),
        is_final = bool(process),
        is_program = False,
        label = label,
        linked = None,
        platform = environment.platform,
        report = report,
        verdict = verdict,
    )
