"""The one place for settings."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("@rules_python//python:py_runtime_info.bzl", "PyRuntimeInfo")
load(":files.bzl", "is_solib", "libraries_in")
load(":members.bzl", "MEMBER_ATTRS", "declare_member", "members_of")
load(":packed.bzl", "bases", "packed_by")
load(":patterns.bzl", "parse_pattern")

visibility("//rules/...")

ConfigInfo = provider(
    doc = "The checked attributes of an elfcheck_config.",
    fields = ["allow", "baseline", "fail_on", "hosts", "inventories", "library_path", "max_glibc", "python", "runtimes", "skip", "sysroot", "sysroot_files", "sysroot_packed"],
)

def _reject(attribute, problem):
    fail("elfcheck_config: `{}` {}".format(attribute, problem))

def _runtime(target, spelling):
    """Returns the label, and the libraries that a dep on it puts into a link."""
    if CcInfo not in target:
        _reject("runtimes", "takes C++ targets, such as a cc_import or a runtime_library, and {} is none".format(target.label))
    bare, wrapped, flags = [], [], []
    link_inputs = target[CcInfo].linking_context.linker_inputs.to_list()
    for link_input in link_inputs:
        wrapped += [file for file in link_input.additional_inputs if file.extension == "a"]
        flags += [flag for flag in link_input.user_link_flags if flag.startswith("-l")]
        for library in link_input.libraries:
            file = library.pic_static_library or library.static_library or library.dynamic_library or library.interface_library
            if file:
                bare.append(file)
    if not bare + wrapped + flags:
        _reject("runtimes", "has {}, which links no library".format(target.label))
    return struct(
        label = Label(spelling) if spelling else target.label,
        actual = target.label,
        members = [link_input.owner for link_input in link_inputs],
        bare = bare,
        wrapped = wrapped,
        flags = flags,
    )

def _program(target, attribute):
    """Returns a program's file, and the libraries that it may load at its start."""
    info = target[DefaultInfo]
    files = info.files.to_list()
    file = files[0] if len(files) == 1 else info.files_to_run.executable
    if not file:
        _reject(attribute, "takes a program, and {} has {} files".format(target.label, len(files)))

    # Its other libraries may be its own plugins, and must not wait for each other.
    libraries = [library for library in libraries_in(info.default_runfiles.files) if library.is_source or is_solib(library)]
    return struct(file = file, libraries = libraries)

def _python(target, path):
    if not target:
        return struct(interpreter = None, interpreter_path = path, files = None) if path else None
    if PyRuntimeInfo in target:
        return target[PyRuntimeInfo]
    program = _program(target, "python")
    return struct(interpreter = program.file, interpreter_path = None, files = depset(program.libraries))

def _sysroot(files):
    """Returns the folder that is / to the files: the one above the outermost lib, usr or the like."""
    if len(files) == 1:
        return files[0].path
    tops = []
    for file in files:
        own = file.owner.package + "/" if file.owner.package else ""
        prefix = "/".join([part for part in [file.root.path, file.owner.workspace_root] if part])
        parts = file.path.removeprefix(prefix).removeprefix("/").removeprefix(own).split("/")
        for i, part in enumerate(parts[:-1]):
            if part in ["etc", "lib", "lib32", "lib64", "usr"]:
                tops.append("/".join([each for each in [prefix, file.owner.package] + parts[:i] if each]) or ".")
                break
    if not tops:
        _reject("sysroot", "takes an image, an archive, a folder, or the files of a folder with the C library in its lib or usr")
    return min(tops, key = len)

def sysroot_fields(target):
    """Describes a `sysroot` that is a label.

    Args:
      target: a target with the aspect `bases`.

    Returns:
      A dict of the fields of a ConfigInfo that are about the sysroot.
    """
    files, packed = target[DefaultInfo].files.to_list(), packed_by(target)
    if packed and packed.is_certain:
        if len(packed.tops) > 1:
            _reject("sysroot", "takes one image or archive, and {} has {}".format(target.label, len(packed.tops)))
        return {"sysroot": packed.tops[0].partition("\t")[0], "sysroot_files": [], "sysroot_packed": packed}
    if not files:
        _reject("sysroot", "has no files")

    # Only an action can tell whether one folder is an image.
    return {"sysroot": _sysroot(files), "sysroot_files": files, "sysroot_packed": packed if len(files) == 1 else None}

def _settings_impl(ctx):
    ctx.actions.write(ctx.outputs.handle, "")
    if len(ctx.files.baseline) > 1:
        _reject("baseline", "takes one file")
    members = members_of(ctx)
    return [ConfigInfo(
        allow = ctx.attr.allow,
        baseline = ctx.files.baseline[0] if ctx.files.baseline else None,
        fail_on = ctx.attr.fail_on,
        hosts = [
            struct(program = _program(members[member][0], "hosts") if member in members else None, plugins = json.decode(patterns))
            for member, patterns in ctx.attr.hosts.items()
        ],
        inventories = ctx.files.inventories,
        library_path = ctx.attr.library_path,
        max_glibc = ctx.attr.max_glibc,
        python = _python(members.get(ctx.attr.python, [None])[0], ctx.attr.python_path),
        runtimes = [_runtime(target, spelling) for member, spelling in ctx.attr.runtimes.items() for target in members.get(member, [])],
        skip = [json.decode(pattern) for pattern in ctx.attr.skip],
        **(sysroot_fields(ctx.attr.sysroot) if ctx.attr.sysroot else {"sysroot": ctx.attr.sysroot_path, "sysroot_files": [], "sysroot_packed": None})
    )]

_settings = rule(
    implementation = _settings_impl,
    attrs = MEMBER_ATTRS | {
        "allow": attr.string_list(),
        "baseline": attr.label(allow_files = True),
        "fail_on": attr.string_list(),
        "handle": attr.output(),
        "hosts": attr.string_dict(doc = "The patterns of each member's plugins."),
        "inventories": attr.label_list(allow_files = True),
        "library_path": attr.string_list(),
        "max_glibc": attr.string(),
        "python": attr.string(doc = "A member."),
        "python_path": attr.string(),
        "runtimes": attr.string_dict(doc = "Each member's label as it was written. A rule sees only where an alias leads."),
        "skip": attr.string_list(),
        "sysroot": attr.label(allow_files = True, aspects = [bases]),
        "sysroot_path": attr.string(),
    },
    provides = [ConfigInfo],
)

# A host may be testonly. Bazel would then want every target that has the aspect to be testonly too,
# except across a dependency on an output file. So the settings are reached through one.
_ForwardedInfo = provider(doc = "Carries the settings past the output file.", fields = ["config"])

def _forward_impl(target, _ctx):
    return [_ForwardedInfo(config = target[ConfigInfo])]

_forward = aspect(implementation = _forward_impl, apply_to_generating_rules = True)

def _config_impl(ctx):
    return [ctx.attr.settings[_ForwardedInfo].config]

_elfcheck_config = rule(
    implementation = _config_impl,
    attrs = {"settings": attr.label(allow_single_file = True, aspects = [_forward])},
)

def _patterns(attribute, texts):
    if type(texts) != "list":
        _reject(attribute, "takes a list of target patterns, not {}".format(repr(texts)))
    for text in texts:
        if not parse_pattern(text):
            _reject(attribute, "has {}, which is not a target pattern of a known repository, such as //pkg/... or //pkg:name".format(repr(text)))
    return [parse_pattern(text) for text in texts]

def _check_literals(allow, max_glibc):
    for glob in allow if type(allow) == "list" else []:
        if type(glob) == "string" and (not glob or glob.count("[") > glob.count("]") or glob.endswith("\\")):
            _reject("allow", "has {}, which is not a glob".format(repr(glob)))
    if max_glibc and type(max_glibc) != "select":
        numbers = max_glibc.split(".") if type(max_glibc) == "string" else []
        if len(numbers) < 2 or not all([number.isdigit() for number in numbers]):
            _reject("max_glibc", 'takes a release in quotes, such as "2.28", not {}'.format(repr(max_glibc)))

def _is_path(value):
    return type(value) == "string" and value.startswith("/") and not value.startswith("//")

def _declare_members(name, runtimes, hosts, python, testonly):
    """Returns the attributes of the settings that name targets which a platform may lack."""
    attrs = {"hosts": {}, "runtimes": {}}
    if type(runtimes) == "list":
        for i, runtime in enumerate(runtimes):
            attrs["runtimes"][declare_member("{}.runtime{}".format(name, i), targets = [runtime], testonly = testonly)] = str(native.package_relative_label(runtime))
    else:
        attrs["runtimes"][declare_member(name + ".runtimes", targets = runtimes, testonly = testonly)] = ""
    for i, (host, plugins) in enumerate(hosts.items()):
        patterns = _patterns("hosts", plugins if type(plugins) == "list" else [plugins])
        attrs["hosts"][declare_member("{}.host{}".format(name, i), target = host, testonly = testonly)] = json.encode(patterns)
    members = attrs["runtimes"].keys() + attrs["hosts"].keys()
    if _is_path(python):
        attrs["python_path"] = python
    elif python:
        attrs["python"] = declare_member(name + ".python", target = python, testonly = testonly)
        members.append(attrs["python"])
    native.filegroup(name = name + ".reader", testonly = testonly, tags = ["manual"], visibility = ["//visibility:private"])
    return attrs | {"members": members, "reader": name + ".reader"}

def elfcheck_config(
        name,
        runtimes = [],
        hosts = {},
        python = None,
        sysroot = None,
        allow = [],
        skip = [],
        max_glibc = None,
        baseline = None,
        fail_on = [],
        library_path = [],
        visibility = ["//visibility:public"],
        **kwargs):
    """Settings for the check. Choose them with `--@rules_elfcheck//rules:config=//:my_config`.

    Args:
      name: the target's name.
      runtimes: the workspace's own C++ targets to insert as fixes. They win over the built-in ones.
      hosts: a dict from a program's label to the target pattern, or list of them, of its plugins.
      python: an interpreter file, a `py_runtime`, or an absolute path, for modules that no `py_binary` or `py_test` gives one.
      sysroot: the system to load in: an image, an archive, the files of a folder, or an absolute path. The default is the toolchain's.
      allow: globs of symbols, or of libraries that exist only where the program is deployed.
      skip: target patterns that are not checked.
      max_glibc: the newest release that a file may need, such as "2.28".
      baseline: the file of known faults that do not fail the build.
      fail_on: the kinds of finding whose warnings are errors, or "all".
      library_path: folders that the loader searches as if they were in LD_LIBRARY_PATH.
      visibility: must let the flag see the target.
      **kwargs: common attributes of rules.
    """
    _check_literals(allow, max_glibc)
    if type(hosts) != "dict":
        _reject("hosts", "takes a dict from a program's label to a target pattern, not {}".format(repr(hosts)))
    kwargs.pop("target_compatible_with", None)  # The config serves every platform.
    testonly = kwargs.pop("testonly", bool(hosts))
    _settings(
        name = name + ".settings",
        testonly = testonly,
        allow = allow,
        baseline = baseline,
        fail_on = fail_on,
        handle = name + ".handle",
        inventories = [Label("@elfcheck_machine_libraries//:inventory.txt")] if _is_path(sysroot) else [],
        library_path = library_path,
        max_glibc = max_glibc,
        skip = [json.encode(pattern) for pattern in _patterns("skip", skip)],
        tags = ["manual"],
        visibility = ["//visibility:private"],
        **(_declare_members(name, runtimes, hosts, python, testonly) | {"sysroot_path" if _is_path(sysroot) else "sysroot": sysroot})
    )
    tags = kwargs.pop("tags", []) + ["manual"]
    _elfcheck_config(name = name, testonly = False, settings = name + ".handle", tags = tags, visibility = visibility, **kwargs)
