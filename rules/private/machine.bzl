"""Inventories of the machine's own libraries and interpreter.

Actions take an inventory as an input, and trust a file of the machine only if it has the digest
listed there. Bazel watches every listed file, so no cache can outlive a change to one.
"""

visibility("//rules/...")

_LIBRARY_FOLDERS = [
    "/lib",
    "/lib32",
    "/lib64",
    "/lib/*-linux-*",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/lib/*-linux-*",
    "/usr/lib/musl/lib",
    "/usr/local/lib",
    "/usr/local/lib64",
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
_PACKAGE_DATABASES = ["/lib/apk/db/installed", "/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite"]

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

def _write_inventory(ctx, paths, header = []):
    """Lists each real file with its digest, and each other name of it."""
    real = {str(path): str(path.realpath) for path in paths if path.exists and not path.is_dir}
    sums = ctx.execute(["sha256sum", "--"] + sorted({file: None for file in real.values()})).stdout if real else ""
    digests = {line[66:]: line[:64] for line in sums.splitlines()}
    reached = {target: None for name, target in real.items() if name != target}
    for path in paths:
        # Watching a symlink watches its target, and Bazel reads the whole file for each watch.
        if str(path) not in reached and (str(path) not in real or real[str(path)] in digests):
            ctx.watch(path)
    lines = ["file\t{}\t{}".format(file, digest) for file, digest in digests.items()]
    lines += ["link\t{}\t{}".format(name, target) for name, target in real.items() if name != target]
    ctx.file("inventory.txt", "\n".join([""] + header + sorted(lines) + [""]), executable = False)
    ctx.file("BUILD.bazel", 'exports_files(["inventory.txt"])\n', executable = False)

def _libraries_impl(ctx):
    if ctx.os.name != "linux":
        _write_inventory(ctx, [])
        return
    for database in _PACKAGE_DATABASES:
        ctx.watch(database)
    musl_paths = _glob(ctx, "/etc/ld-musl-*.path")
    patterns = _LIBRARY_FOLDERS + ctx.getenv("ELFCHECK_WATCH", "").split(":")
    for settings in _glob(ctx, "/etc/ld.so.conf") + _glob(ctx, "/etc/ld.so.conf.d/*.conf") + musl_paths:
        if settings.exists:
            patterns += ctx.read(settings, watch = "yes").replace(":", "\n").splitlines()
    files = musl_paths + [ctx.path("/etc/ld.so.cache"), ctx.path("/etc/ld.so.preload")]
    folders = {}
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
    _write_inventory(ctx, files)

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
    _write_inventory(ctx, programs, header)

_libraries = repository_rule(implementation = _libraries_impl, configure = True)
_python = repository_rule(implementation = _python_impl, configure = True)

def machine_repositories(name = "elfcheck_machine"):
    _libraries(name = name + "_libraries")
    _python(name = name + "_python")

def _machine_impl(module_ctx):
    machine_repositories()
    return module_ctx.extension_metadata(reproducible = True)

machine = module_extension(implementation = _machine_impl)
