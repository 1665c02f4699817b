"""The actions of a check: one writes the report and succeeds, and one fails on it."""

load(":patterns.bzl", "matches")

visibility("private")

CHECK_ATTRS = {
    "_action": attr.label(default = "//rules/toolchains:action", cfg = "exec", executable = True),
}

def describe_file(file):
    """Gives the action a file's place in the build, its place in runfiles, and its owner."""
    return "{}\t{}\t{}".format(file.path, file.short_path, file.owner)

def _describe_part(file):
    return describe_file(file) if file.extension in ["a", "lo", "o", "rlib"] else None

def describe_node(node):
    label, call, is_exempt, deps = node
    return "\t".join([str(label), call, "exempt" if is_exempt else ""] + [str(dep) for dep in deps])

def _basename(file):
    return file.basename

def _describe_candidate(candidate):
    return "\t".join([candidate.file.short_path, candidate.use] + [file.path for file in candidate.originals.to_list()])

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

def _add_hosts(args, environment, label, call):
    """Returns the files of the programs that load the target, which no other check waits for."""
    files = []
    for host in environment.hosts:
        if matches(host.plugins, label, call):
            args.add(host.program.file.path, format = "--host=%s")
            files += [host.program.file] + host.program.libraries
    return files

def _run(ctx, environment, name, args, inputs, report_unused = False):
    report = ctx.actions.declare_file(name + ".elfcheck.json")
    verdict = ctx.actions.declare_file(name + ".elfcheck")
    unused = ctx.actions.declare_file(name + ".elfcheck.unused") if report_unused else None
    args.add(report, format = "--output=%s")
    if unused:
        args.add(unused, format = "--unused-output=%s")
    ctx.actions.run(
        executable = ctx.executable._action,
        arguments = [environment.check_command, args],
        inputs = inputs,
        outputs = [report, unused] if unused else [report],
        unused_inputs_list = unused,
        mnemonic = "Elfcheck",
        progress_message = "Checking that %{label} loads",
        toolchain = None,
    )
    ctx.actions.run(
        executable = ctx.executable._action,
        arguments = ["validate", report.path, verdict.path],
        inputs = [report],
        outputs = [verdict],
        mnemonic = "ElfcheckValidate",
        progress_message = "Elfcheck of %{label}",
        toolchain = None,
    )
    return report, verdict

def check_link(ctx, environment, link, call, graph, checked):
    """Checks a linked file.

    Args:
      ctx: the aspect's context.
      environment: an EnvironmentInfo.
      link: the `output`, the `files` that are it and the libraries of its runfiles and, for a shared object, the link's `inputs`.
      call: the name of the macro call that made the target.
      graph: the C++ targets that went into the link.
      checked: the linked files below it, which have checks of their own.

    Returns:
      The report, and the file that exists only if the report has no error.
    """
    args = new_args(ctx)
    add_link(args, ctx, link.output, graph, link.inputs)
    args.add_all(checked, format_each = "--checked=%s", map_each = _basename)
    files, shared = link.files, [environment.program_inputs]
    if link.inputs:
        files = depset(_add_hosts(args, environment, ctx.label, call), transitive = [files])
        shared = [environment.library_inputs, link.inputs]
        args.add(environment.python_settings, format = "--include=%s")
    else:
        args.add("--program")
    args.add_all(files, format_each = "--file=%s", map_each = describe_file)
    return _run(ctx, environment, ctx.label.name, args, depset(transitive = [files] + shared), link.has_loose_libraries)

def check_data(ctx, environment, name, candidates, libraries, sources = [], holder = None):
    """Checks files that no C++ rule of this build linked.

    Args:
      ctx: the context of the rule or aspect.
      environment: an EnvironmentInfo.
      name: the stem of the outputs.
      candidates: each has a `file`, its `use`, and the `originals` that it may be a copy of.
      libraries: a depset of the shared objects that lie around them in runfiles.
      sources: Python files that may show how they are loaded.
      holder: the label to report them under, if not the target's own.

    Returns:
      The report, and the file that exists only if the report has no error.
    """
    args = new_args(ctx)
    args.add(holder or ctx.label, format = "--holder=%s")
    args.add(environment.python_settings, format = "--include=%s")
    args.add_all(candidates, format_each = "--data=%s", map_each = _describe_candidate)
    files = [candidate.file for candidate in candidates] + sources
    for host in environment.hosts:
        plugins = [each.file.short_path for each in candidates if matches(host.plugins, each.file.owner) or matches(host.plugins, ctx.label)]
        if plugins:
            args.add_joined([host.program.file.path] + plugins, join_with = "\t", format_joined = "--host=%s")
            files += [host.program.file] + host.program.libraries
    around = depset(files, transitive = [libraries])
    args.add_all(around, format_each = "--file=%s", map_each = describe_file)
    inputs = depset(transitive = [around, environment.library_inputs] + [candidate.originals for candidate in candidates])
    return _run(ctx, environment, name, args, inputs)
