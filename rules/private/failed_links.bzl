"""The aspect with which Gazelle explains a link that fails."""

load(":actions.bzl", "add_link", "describe_file", "new_args")
load(":collect.bzl", "CollectedInfo", "collect", "link_action", "linked_file")
load(":environment.bzl", "ENVIRONMENT_ATTRS", "environment_of")
load(":files.bzl", "is_solib")

visibility("//rules/...")

def _describe_solib(file):
    return describe_file(file) if is_solib(file) else None

def _failed_links_impl(target, ctx):
    output = linked_file(target, ctx.rule.kind)
    graph = target[CollectedInfo].graph
    action = link_action(target, output) if output and graph else None
    if not action:
        return []
    environment = environment_of(ctx)
    report = ctx.actions.declare_file(ctx.label.name + ".link.elfcheck.json")
    args = new_args(ctx)
    add_link(args, ctx, output, graph, action.inputs)
    args.add_all(action.inputs, format_each = "--part=%s", map_each = _describe_solib)
    args.add_all(action.argv, format_each = "--command=%s")
    args.add(environment.settings, format = "--include=%s")
    args.add(report, format = "--output=%s")
    ctx.actions.run(
        executable = ctx.executable._action,
        arguments = ["link", args],
        inputs = depset(transitive = [action.inputs, environment.program_inputs]),
        outputs = [report],
        env = environment.driver.env,
        use_default_shell_env = True,
        mnemonic = "ElfcheckLink",
        progress_message = "Reading the objects of %{label}",
    )
    return [OutputGroupInfo(elfcheck_link_reports = depset([report]))]

failed_links = aspect(
    doc = "Lets Gazelle fix a link that fails, from its object files.",
    implementation = _failed_links_impl,
    attrs = ENVIRONMENT_ATTRS,
    requires = [collect],
)
