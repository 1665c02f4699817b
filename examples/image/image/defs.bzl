"""Stand-ins for pkg_tar and oci_image, so that the example needs only tar and umoci."""

_LAYER = """
top=$(mktemp -d) output=$1
trap 'rm -rf "$top"' EXIT
shift
while (($#)); do install -D "$1" "$top/app/$2"; shift 2; done
tar -cf "$output" -C "$top" app
"""

def _layer_impl(ctx):
    binary, output = ctx.executable.binary, ctx.actions.declare_file(ctx.label.name + ".tar")
    runfiles = ctx.attr.binary[DefaultInfo].default_runfiles.files.to_list() if ctx.attr.include_runfiles else []
    args = ctx.actions.args().add(output).add(binary).add(binary.basename)
    for file in runfiles:
        args.add(file).add("{}.runfiles/{}/{}".format(binary.basename, ctx.workspace_name, file.short_path))
    ctx.actions.run_shell(command = "set -e" + _LAYER, arguments = [args], inputs = [binary] + runfiles, outputs = [output])
    return [DefaultInfo(files = depset([output]))]

layer = rule(
    doc = "Packs a binary into /app.",
    implementation = _layer_impl,
    attrs = {
        "binary": attr.label(executable = True, cfg = "target", mandatory = True),
        "include_runfiles": attr.bool(),
    },
)

_IMAGE = """
image=$1:latest entrypoint=$2
rmdir "$1"
umoci init --layout "$1"
umoci new --image "$image"
shift 2
for layer; do umoci raw add-layer --image "$image" "$layer"; done
umoci config --image "$image" --config.entrypoint "$entrypoint"
"""

def _image_impl(ctx):
    output = ctx.actions.declare_directory(ctx.label.name)
    args = ctx.actions.args().add(output.path).add(ctx.attr.entrypoint).add_all(ctx.files.tars)
    ctx.actions.run_shell(command = "set -e" + _IMAGE, arguments = [args], inputs = ctx.files.tars, outputs = [output], use_default_shell_env = True)
    return [DefaultInfo(files = depset([output]))]

image = rule(
    doc = "Writes an OCI layout.",
    implementation = _image_impl,
    attrs = {
        "entrypoint": attr.string(mandatory = True),
        "tars": attr.label_list(allow_files = [".tar"]),
    },
)
