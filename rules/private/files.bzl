"""What can be told of a file by its name."""

visibility("//rules/...")

# Extensions that a program may have. Most have none.
_PROGRAM_EXTENSIONS = ["AppImage", "aarch64", "amd64", "arm64", "bin", "elf", "linux", "out", "run", "x86_64"]

def is_library_name(name):
    """Tells NAME.so, NAME.node, and NAME.so.VERSION, each part of whose version starts with a digit."""
    if name.endswith((".so", ".node")):
        return True
    return ".so." in name and all([part[:1].isdigit() for part in name.rpartition(".so.")[2].split(".")])

def may_be_program(name):
    """Tells the names that are worth opening to see whether they are programs, such as ffmpeg or protoc-25.1."""
    _, dot, extension = name.rpartition(".")
    if not dot:
        return not name.isupper()  # LICENSE, METADATA
    return extension in _PROGRAM_EXTENSIONS or extension[:1].isdigit() and not is_library_name(name)

def is_solib(file):
    return file.short_path.startswith("_solib_")

def libraries_in(files):
    """Returns those of a depset that may be shared objects."""
    return [file for file in files.to_list() if is_library_name(file.basename)]
