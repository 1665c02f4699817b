"""Finds the files that may be ELF files, among those that no rule of the build links."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "CandidateInfo")
load(":files.bzl", "is_library_name", "is_solib", "libraries_in", "may_be_program")

visibility("private")

_EMPTY = depset()

def candidate(file, use, originals = _EMPTY):
    return CandidateInfo(file = file, use = use, originals = originals)

def libraries_offered_by(targets, info, use):
    """Returns a depset of the libraries that some targets leave to the one that holds them.

    Args:
      targets: source files and rules.
      info: the aspect's provider.
      use: the use of those that are source files.

    Returns:
      A depset of CandidateInfo.
    """
    files, nested = [], []
    for target in targets:
        if info in target:
            if target[info].below.candidates:
                nested.append(target[info].below.candidates)
        elif is_library_name(target.label.name):
            files += [candidate(file, use) for file in target[DefaultInfo].files.to_list() if file.is_source]
    return depset(files, transitive = nested) if files or nested else _EMPTY

def programs_among(targets, info):
    """Returns a list of the source files that may be programs."""
    return [
        file
        for target in targets
        if info not in target and ".dist-info/" not in target.label.name and may_be_program(target.label.name.rpartition("/")[2])
        for file in target[DefaultInfo].files.to_list()
        if file.is_source and not file.is_directory
    ]

def libraries_passed_on(target, ctx, info, dependencies, linked):
    """Returns the libraries that a target which holds nothing has for those above it.

    Args:
      target: the target.
      ctx: the aspect's context.
      info: the aspect's provider.
      dependencies: the targets of each of its attributes.
      linked: the checks of the shared objects that it is made from.

    Returns:
      A depset of CandidateInfo.
    """
    kind = ctx.rule.kind
    inputs = [dep for name, targets in dependencies.items() if name != "data" or kind == "filegroup" for dep in targets]
    if kind == "filegroup":
        return libraries_offered_by(inputs, info, "data")
    use = "import" if CcInfo in target else "data"
    own = [candidate(file, use, linked) for file in libraries_in(target[DefaultInfo].files) if file.owner == ctx.label and not is_solib(file)]
    if own or kind == "genrule":
        return depset(own)
    if kind == "cc_import":
        return libraries_offered_by(dependencies["shared_library"], info, use)
    return _EMPTY if CcInfo in target else libraries_offered_by(inputs, info, use)
