"""Lists the libraries with global state that a link takes in, so that a check can tell one that is linked twice."""

load(":actions.bzl", "add_link", "new_args")
load(":links.bzl", "link_action")

visibility("//rules/...")

_EMPTY = depset()

def link_contents(target, ctx, environment, name, link, graph, inner):
    """Declares the action that reads a link's object files. It runs only if the check of a process with several links asks.

    Args:
      target: the target.
      ctx: the aspect's context.
      environment: an EnvironmentInfo.
      name: the stem of the output.
      link: what `cc_link` returns.
      graph: the C++ targets that went into the link.
      inner: the checks of the shared objects that it links.

    Returns:
      A depset of its list, and of those of the shared objects below it.
    """
    below = [check.contents for check in inner if check.contents]

    # Most programs link no shared object of the build, and pay nothing here.
    if not below and not link.is_shared:
        return _EMPTY
    action = link_action(target, link.output) if getattr(ctx.rule.attr, "deps", None) or getattr(ctx.rule.attr, "roots", None) else None
    if not action:
        return depset(transitive = below)
    contents = ctx.actions.declare_file(name + ".elfcheck.contents")
    args = new_args(ctx)
    add_link(args, ctx, link.output, graph, action.inputs)
    args.add(link.output, format = "--linked-path=%s")
    args.add(contents, format = "--output=%s")
    ctx.actions.run(
        executable = environment.tool,
        arguments = ["contents", args],
        inputs = depset([link.output], transitive = [action.inputs]),
        outputs = [contents],
        mnemonic = "ElfcheckContents",
        progress_message = "Listing the libraries in %{label}",
        toolchain = None,
    )
    return depset([contents], transitive = below)
