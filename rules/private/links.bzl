"""Finds what a target links."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":files.bzl", "is_library_name", "is_solib", "libraries_in")

visibility("//rules/...")

LINKING_KINDS = ["cc_binary", "cc_shared_library", "cc_test"]

def link_action(target, output, mnemonic = "CppLink"):
    for action in target.actions:
        if action.mnemonic == mnemonic and output in action.outputs.to_list():
            return action
    return None

def _foreign_mnemonic(kind):
    """Returns that of the action with which a Go or Rust rule links a program or a shared object."""
    if kind in ["go_binary", "go_non_executable_binary", "go_test"]:
        return "GoLink"
    if kind.startswith(("rust_binary", "rust_shared_library", "rust_test")):
        return "Rustc"
    return None

def linked_file(target, kind):
    """Returns the program or shared object that a C++ link of the target writes, if there is one."""
    if kind in LINKING_KINDS:
        return target[DefaultInfo].files.to_list()[0]
    if CcInfo not in target and any([action.mnemonic == "CppLink" for action in target.actions]):
        for file in target[DefaultInfo].files.to_list():
            if link_action(target, file):
                return file
    return None

def cc_link(target, rule, has_data):
    """Describes the target's C++ link.

    Args:
      target: the target.
      rule: the aspect's `ctx.rule`.
      has_data: whether its runfiles may hold more than what C++ rules link.

    Returns:
      None, or the `output`, the `files` that are it and the libraries of its runfiles, and, for a shared object, the link's `inputs`.
    """
    output = linked_file(target, rule.kind)
    if not output:
        return None

    # A linker rejects the undefined symbols of a program, so only a shared object's need an owner.
    is_shared = getattr(rule.attr, "linkshared", False) or is_library_name(output.basename)
    action = link_action(target, output) if is_shared else None

    # Runfiles are flattened only to keep data out of the check's inputs.
    libraries, has_loose_libraries = target[DefaultInfo].default_runfiles.files, False
    if has_data:
        files = [file for file in libraries_in(libraries) if file != output]
        libraries, has_loose_libraries = depset(files), any([not file.is_source and not is_solib(file) for file in files])
    return struct(
        output = output,
        is_shared = bool(action),
        inputs = action.inputs if action else None,
        files = depset([output], transitive = [libraries]),
        has_loose_libraries = has_loose_libraries,
    )

def foreign_link(target, kind, uses_cgo):
    """Describes, as cc_link does, what a Rust rule links, or a Go rule with cgo. Pure Go loads no library.

    Args:
      target: the target.
      kind: its rule's kind.
      uses_cgo: whether it, or a Go library below it, has C code.

    Returns:
      The description, or None.
    """
    mnemonic = _foreign_mnemonic(kind)
    if not mnemonic or mnemonic == "GoLink" and not uses_cgo:
        return None
    info = target[DefaultInfo]
    for output in info.files.to_list():
        is_shared = is_library_name(output.basename)
        action = link_action(target, output, mnemonic) if is_shared or output == info.files_to_run.executable and output.extension != "a" else None
        if action:
            linked = [file for file in action.inputs.to_list() if is_solib(file)]
            files = depset([output] + linked + libraries_in(info.default_runfiles.files))
            return struct(output = output, is_shared = is_shared, inputs = None, files = files, has_loose_libraries = True)
    return None
