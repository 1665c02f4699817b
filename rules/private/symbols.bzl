"""The aspect with which Gazelle explains a link that fails, and looks for the library that defines a symbol.

It looks only at the targets that are asked for, and each of its output groups builds only what it reads:

  elfcheck_link_reports   what a link lacks, from its object files
  elfcheck_symbols        the symbols of a link's inputs, or of a library's own files
  elfcheck_closures       the symbols of all that a dep on a library would link
  elfcheck_exports        the symbols that a linked file exports
"""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "add_link", "describe_file", "describe_node", "new_args")
load(":elfcheck.bzl", "CollectedInfo", "elfcheck")
load(":environment.bzl", "ENVIRONMENT_ATTRS", "environment_of")
load(":files.bzl", "is_solib")
load(":links.bzl", "link_action", "linked_file")

visibility("//rules/...")

def _describe_solib(file):
    return describe_file(file) if is_solib(file) else None

def _run(ctx, command, args, inputs, table_name, outputs = []):
    environment = environment_of(ctx)
    table = ctx.actions.declare_file("{}.{}.elfcheck.table".format(ctx.label.name, table_name))
    args.add(str(ctx.label), format = "--target=%s")
    args.add(environment.settings, format = "--include=%s")
    args.add(table, format = "--table=%s")
    ctx.actions.run(
        executable = environment.tool,
        arguments = [command, args],
        inputs = depset(transitive = [inputs, environment.program_inputs]),
        outputs = [table] + outputs,
        env = environment.driver.env,
        use_default_shell_env = True,
        mnemonic = "ElfcheckLink",
        progress_message = "Reading the symbols of %{label}",
    )
    return depset([table])

def _link_groups(ctx, action, output, graph):
    report = ctx.actions.declare_file(ctx.label.name + ".link.elfcheck.json")
    args = new_args(ctx)
    add_link(args, ctx, output, graph, action.inputs)
    args.add_all(action.inputs, format_each = "--part=%s", map_each = _describe_solib)
    args.add_all(action.argv, format_each = "--command=%s")
    args.add(report, format = "--output=%s")
    if not getattr(ctx.rule.attr, "linkstatic", True):
        args.add("--dynamic")
    exports = new_args(ctx).add_joined([output, str(ctx.label), "whole", "static"], join_with = "\t", format_joined = "--object=%s")
    return OutputGroupInfo(
        elfcheck_link_reports = depset([report]),
        elfcheck_symbols = _run(ctx, "link", args, action.inputs, "link", [report]),
        elfcheck_exports = _run(ctx, "library", exports, depset([output]), "exports"),
    )

def _files_of(library):
    """Prefers object files to their archive, which most links never build."""
    archive = library.pic_static_library or library.static_library
    if archive and archive.is_source:
        return [archive]
    file = archive or library.interface_library or library.dynamic_library
    return library.pic_objects or library.objects or ([file] if file else [])

def _library_table(ctx, link_inputs, graph, name):
    args, files = new_args(ctx), []
    args.add_all(graph, format_each = "--node=%s", map_each = describe_node)
    for link_input in link_inputs:
        owner = str(link_input.owner)
        for library in link_input.libraries:
            suffix = "\t".join(["", owner, "whole" if library.alwayslink else "lazy", "shared" if library.dynamic_library else "static"])
            args.add_all(_files_of(library), format_each = "--object=%s" + suffix.replace("%", "%%"))
            files += _files_of(library)
        if link_input.user_link_flags:
            args.add_joined([owner] + list(link_input.user_link_flags), join_with = "\t", format_joined = "--linkopts=%s")
            files += list(link_input.additional_inputs)
    if name == "closure":
        args.add("--find-runtimes")
    return _run(ctx, "library", args, depset(files), name)

def _library_groups(target, ctx, graph):
    link_inputs = target[CcInfo].linking_context.linker_inputs.to_list()

    # An aspect compiles the code of a cc_proto_library, under the label of its proto_library.
    owners = [ctx.label] + ([dep.label for dep in ctx.rule.attr.deps] if ctx.rule.kind == "cc_proto_library" else [])
    return OutputGroupInfo(
        elfcheck_symbols = _library_table(ctx, [each for each in link_inputs if each.owner in owners], [], "own"),
        elfcheck_closures = _library_table(ctx, link_inputs, graph, "closure"),
    )

def _symbols_impl(target, ctx):
    graph = target[CollectedInfo].graph if CollectedInfo in target else None
    if not graph:
        return []
    output = linked_file(target, ctx.rule.kind)
    action = link_action(target, output) if output else None
    if action:
        return [_link_groups(ctx, action, output, graph)]
    return [_library_groups(target, ctx, graph)] if CcInfo in target else []

symbols = aspect(
    doc = "Lets Gazelle read the symbols of links and libraries.",
    implementation = _symbols_impl,
    attrs = ENVIRONMENT_ATTRS,
    requires = [elfcheck],
)
