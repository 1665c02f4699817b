"""Target patterns, such as //a/..., //a:all and -//a:b."""

visibility("//rules/...")

# buildifier: disable=unnamed-macro
def parse_pattern(text):
    """Resolves a pattern against the calling package. Call it from a macro.

    Args:
      text: the pattern.

    Returns:
      A list that `matches` takes, or None if the text is no pattern.
    """
    if type(text) != "string":
        return None
    body = text.removeprefix("-")
    package, _, name = body.partition(":")
    repository, slashes, path = package.partition("//")
    is_recursive = package.endswith("/...") or package == "..."
    is_wild = name in ["all", "*", "all-targets"]
    if not body.startswith(("//", "@", ":")) or ":" in name or " " in package or "*" in package or body.endswith((":", "/")):
        return None
    if is_recursive and name and not is_wild or "..." in path.removesuffix("...") or "*" in name and not is_wild:
        return None
    if is_recursive:
        body = repository + slashes + path.removesuffix("...").removesuffix("/") + ":all"
    label = native.package_relative_label(package + ":all" if is_wild and not is_recursive else body)
    if "[unknown repo" in str(label):
        return None
    return [not text.startswith("-"), label.repo_name, label.package, "" if is_wild or is_recursive else label.name, is_recursive]

def matches(patterns, label, call = ""):
    """Tells whether a target is in a list of parsed patterns, of which the last that fits decides.

    Args:
      patterns: results of `parse_pattern`.
      label: the target.
      call: the name of the macro call that made it, which stands for it too.

    Returns:
      A bool.
    """
    result = False
    for includes, repository, package, name, is_recursive in patterns:
        if label.repo_name != repository or name and name != label.name and name != call:
            continue
        if label.package == package or is_recursive and (not package or label.package.startswith(package + "/")):
            result = includes
    return result
