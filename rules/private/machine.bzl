"""Inventories of the machine's own libraries and interpreter.

Actions take an inventory as an input, and trust a file of the machine only if it has the digest, or
the size and time, that is listed there. So no cache can outlive a change to one.
"""

visibility("//rules/...")

_SYSTEM_FOLDERS = [
    "/lib",
    "/lib32",
    "/lib64",
    "/lib/*-linux-*",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/lib/*-linux-*",
    "/usr/local/lib",
    "/usr/local/lib64",
]

_COMPILER_FOLDERS = [
    "/usr/lib/musl/lib",
    "/usr/local/musl/lib",
    "/usr/*-linux-*/lib",
    "/usr/*-linux-*/lib64",
    "/usr/*-linux-*/sys-root/usr/lib",
    "/usr/*-linux-*/sys-root/usr/lib64",
    "/usr/lib/gcc/*/*",
    "/usr/lib/gcc-cross/*/*",
    "/usr/lib64/gcc/*/*",
    "/usr/lib/clang/*/lib/*",
    "/usr/lib/llvm-*/lib",
    "/usr/lib/llvm-*/lib/clang/*/lib/*",
]

_PERMANENT_FOLDERS = ["/usr", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/bin", "/usr/local/lib"]
_PACKAGE_DATABASES = ["/lib/apk/db/installed", "/var/lib/dpkg/status", "/var/lib/rpm/Packages", "/var/lib/rpm/rpmdb.sqlite"]

_RUNTIME_ARCHIVES = ("libatomic.", "libc_nonshared.", "libclang_rt.builtins", "libclang_rt.profile", "libgcc", "libgcov.", "libunwind.")

def _fits(name, pattern):
    pieces = pattern.split("*")
    return name.startswith(pieces[0]) and name.endswith(pieces[-1]) and all([piece in name for piece in pieces])

def _list(ctx, folder):
    """Returns a folder's entries, and has Bazel notice when it comes or goes.

    Bazel 7 fails every later build once a folder whose entries it watches is removed, so those of
    the others are not watched. A file that is added to one is unverified until a package changes.
    """
    ctx.watch(folder)
    native_libraries = "/usr/lib/{}-linux-gnu".format({"amd64": "x86_64"}.get(ctx.os.arch, ctx.os.arch))
    is_permanent = str(folder) in _PERMANENT_FOLDERS + [native_libraries]
    return folder.readdir(watch = "yes" if is_permanent else "no") if folder.is_dir else []

def _glob(ctx, pattern):
    paths = [ctx.path("/")]
    for element in pattern.strip("/").split("/"):
        if "*" in element:
            paths = [child for path in paths for child in _list(ctx, path) if _fits(child.basename, element)]
        else:
            paths = [path.get_child(element) for path in paths]
    return paths

def _is_worth_watching(name):
    return name.endswith(".so") or ".so." in name or name.endswith(".a") and name.startswith(_RUNTIME_ARCHIVES)

def _is_packaged(name):
    return name.startswith(("/lib", "/usr/")) and not name.startswith("/usr/local/")

def _stamps(ctx, files):
    """Returns the size and time of each file. A package gives a file the same time on every machine."""
    lines = ctx.execute(["stat", "-c", "%s@%Y %n", "--"] + files).stdout.splitlines() if files else []
    return {name: stamp for stamp, _, name in [line.partition(" ") for line in lines]}

def _digests(ctx, files):
    lines = ctx.execute(["sha256sum", "--"] + files).stdout.splitlines() if files else []
    return {line[66:]: line[:64] for line in lines}

def _write_inventory(ctx, paths, header = [], named = [], unwatched = []):
    """Lists each real file with its stamp or digest, and each other name of it.

    Bazel reads the whole of every file that it watches. So the files of packages are watched through
    the package database, unless the user has `named` them. The `unwatched` ones are only stamped.
    """
    for database in _PACKAGE_DATABASES:
        ctx.watch(database)
    has_database = any([ctx.path(database).exists for database in _PACKAGE_DATABASES])
    real = {str(path): str(path.realpath) for path in paths + named + unwatched if path.exists and not path.is_dir}
    watched = {
        str(path): None
        for path in paths
        if not (has_database and _is_packaged(str(path)) and _is_packaged(real.get(str(path), "/usr/")))
    } | {str(path): None for path in named}
    hashed = {real[name]: None for name in watched if name in real}
    marks = _stamps(ctx, sorted({file: None for file in real.values() if file not in hashed})) | _digests(ctx, sorted(hashed))
    reached = {real[name]: None for name in watched if real.get(name, name) != name}
    for name in watched:
        # Watching a symlink watches its target too.
        if name not in reached and (name not in real or real[name] in marks):
            ctx.watch(name)
    lines = ["file\t{}\t{}".format(file, mark) for file, mark in marks.items()]
    lines += ["link\t{}\t{}".format(name, target) for name, target in real.items() if name != target]
    ctx.file("inventory.txt", "\n".join([""] + header + sorted(lines) + [""]), executable = False)
    ctx.file("BUILD.bazel", 'exports_files(["inventory.txt"])\n', executable = False)

def _loader_settings(ctx):
    return _glob(ctx, "/etc/ld-musl-*.path") + [ctx.path("/etc/ld.so.cache"), ctx.path("/etc/ld.so.preload")]

def _libraries_at(ctx, patterns):
    """Returns the libraries in the folders that some patterns name, and the files that others do."""
    files, folders = [], {}
    for pattern in [pattern.strip() for pattern in patterns if pattern.startswith("/")]:
        for path in _glob(ctx, pattern):
            if path.is_dir:
                folders[path.realpath] = None
            else:
                files.append(path)
    for folder in folders:
        entries = _list(ctx, folder)
        for levels in [entry for entry in entries if entry.basename == "glibc-hwcaps"]:
            entries += [file for level in _list(ctx, levels) for file in _list(ctx, level)]
        files += [entry for entry in entries if _is_worth_watching(entry.basename)]
    return files

def _named_by_user(ctx):
    return _libraries_at(ctx, ctx.getenv("ELFCHECK_WATCH", "").split(":"))

def _searched_by_loader(ctx):
    patterns = list(_SYSTEM_FOLDERS)
    for settings in _glob(ctx, "/etc/ld.so.conf") + _glob(ctx, "/etc/ld.so.conf.d/*.conf") + _glob(ctx, "/etc/ld-musl-*.path"):
        if settings.exists:
            patterns += ctx.read(settings, watch = "yes").replace(":", "\n").splitlines()
    return patterns

def _libraries_impl(ctx):
    if ctx.os.name != "linux":
        _write_inventory(ctx, [])
        return
    _write_inventory(ctx, _loader_settings(ctx) + _libraries_at(ctx, _searched_by_loader(ctx) + _COMPILER_FOLDERS), named = _named_by_user(ctx))

def _python_impl(ctx):
    """Is apart from the libraries, since it runs again whenever PATH changes."""
    if ctx.os.name != "linux":
        _write_inventory(ctx, [])
        return
    programs = _glob(ctx, "/usr/bin/python3*") + _glob(ctx, "/usr/local/bin/python3*")
    header = []
    ctx.getenv("PATH")
    ctx.getenv("PYENV_VERSION")
    on_path = ctx.which("python3")
    if on_path:
        # It may be a script that picks an interpreter by the working folder.
        answer = ctx.execute([on_path, "-I", "-S", "-c", "import sys; print(sys.executable)"], working_directory = str(ctx.workspace_root))
        if answer.return_code == 0 and answer.stdout.startswith("/"):
            interpreter = ctx.path(answer.stdout.strip()).realpath
            header = ["python\t{}".format(interpreter)]
            programs += [interpreter] + _glob(ctx, "{}/lib/libpython3*.so*".format(interpreter.dirname.dirname))
            ctx.watch(on_path)

    # The interpreter runs with the machine's libraries even where the toolchain is hermetic, and nothing else lists them.
    _write_inventory(ctx, programs + _loader_settings(ctx), header, _named_by_user(ctx), _libraries_at(ctx, _searched_by_loader(ctx)))

# They are local, so a new server also sees a packaged file that was overwritten by hand.
_libraries = repository_rule(implementation = _libraries_impl, configure = True, local = True)
_python = repository_rule(implementation = _python_impl, configure = True, local = True)

def machine_repositories(name = "elfcheck_machine"):
    _libraries(name = name + "_libraries")
    _python(name = name + "_python")

def _machine_impl(module_ctx):
    machine_repositories()
    return module_ctx.extension_metadata(reproducible = True)

machine = module_extension(implementation = _machine_impl)
