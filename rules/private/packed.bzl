"""Finds the images and archives that a target writes."""

visibility("//rules/...")

_ARCHIVE_SUFFIXES = (".deb", ".tar", ".tar.bz2", ".tar.gz", ".tar.xz", ".tar.zst", ".tbz2", ".tgz", ".txz", ".tzst", ".whl", ".zip")
_JAR_SUFFIXES = (".ear", ".jar", ".war")

_BasesInfo = provider(doc = "What an image's layout may lead to or lack.", fields = {"files": "a depset of the layouts and layers below it"})

def _bases_impl(target, ctx):
    below = []
    for name in ["base", "image", "images"]:
        value = getattr(ctx.rule.attr, name, None)
        below += [each for each in (value if type(value) == "list" else [value]) if type(each) == "Target"]
    own = [target[DefaultInfo].default_runfiles.files] if below or hasattr(ctx.rule.attr, "tars") else []
    return [_BasesInfo(files = depset(transitive = own + [each[DefaultInfo].files for each in below] + [each[_BasesInfo].files for each in below if _BasesInfo in each]))]

# rules_oci writes a blob as a symlink to a layer or into its base's layout.
bases = aspect(implementation = _bases_impl, attr_aspects = ["base", "image", "images"])

def _describe(path, short_path):
    return path + "\t" + short_path

def packed_by(target):
    """Returns the images and archives among a target's files, or None.

    Args:
      target: a target with the aspect `bases`.

    Returns:
      A struct. `tops` has the exec path and the short path of each, `blobs` what a layout may lack, and `inputs` all
      that reading them takes. `is_certain` is false where they may be ordinary folders, or only a part of the target.
    """
    info = target[DefaultInfo]
    blobs = target[_BasesInfo].files if _BasesInfo in target else depset()

    # The file of an oci_load is a script that loads the image.
    is_load = OutputGroupInfo in target and hasattr(target[OutputGroupInfo], "tarball")
    files = (target[OutputGroupInfo].tarball if is_load else info.files).to_list()
    layouts = [file for file in files if file.basename == "oci-layout"]
    if layouts:
        tops = [_describe(file.dirname, file.short_path.rpartition("/")[0]) for file in layouts]
        return struct(tops = tops, blobs = blobs, inputs = depset(files, transitive = [blobs]), is_certain = True)
    if not is_load and len(files) > 1 and info.files_to_run.executable:
        files = [file for file in files if file.basename.endswith(_JAR_SUFFIXES)]
    archives = [file for file in files if is_load or file.basename.endswith(_ARCHIVE_SUFFIXES)]

    # Bazel does not say of a source that it is a folder.
    others = [
        file
        for file in files
        if file.basename.endswith(_JAR_SUFFIXES) or file.is_directory or file.is_source and len(files) == 1 and file not in archives
    ]
    if not archives and not others:
        return None
    return struct(
        tops = [_describe(file.path, file.short_path) for file in archives + others],
        blobs = blobs if others else depset(),
        inputs = depset(archives + others, transitive = [blobs] if others else []),
        is_certain = len(archives) == len([file for file in files if file.extension != "changes"]),
    )

def add_packed(args, flag, packed):
    args.add_all(packed.tops, format_each = "--" + flag + "=%s")
    args.add_all(packed.blobs, format_each = "--blob=%s")
