"""Lets a config name targets that are incompatible with some platforms.

Bazel makes a rule incompatible if any of its dependencies is, but not an aspect, which then sees a
target without providers. An aspect's attributes are fixed, so each such target, a member, is put
into a label flag, in a configuration that exists only for that. The member itself returns to the
configuration of the build, so nothing is built twice.
"""

visibility("private")

_FLAG = str(Label(":member"))

_MemberInfo = provider(doc = "The targets of a member.", fields = ["label", "targets"])
_ReadInfo = provider(doc = "The _MemberInfo of the member in the flag, or None.", fields = ["member"])

def _clear_flag_impl(_settings, _attr):
    return {_FLAG: Label(":no_member")}

_clear_flag = transition(implementation = _clear_flag_impl, inputs = [], outputs = [_FLAG])

def _member_impl(ctx):
    return [_MemberInfo(label = str(ctx.label), targets = [ctx.attr.target] if ctx.attr.target else ctx.attr.targets)]

_member = rule(
    implementation = _member_impl,
    attrs = {"target": attr.label(allow_files = True), "targets": attr.label_list(allow_files = True)},
    cfg = _clear_flag,
)

def declare_member(name, **kwargs):
    """Declares a member for a `target` or some `targets`, and returns what `members` takes."""
    _member(name = name, tags = ["manual"], visibility = ["//visibility:public"], **kwargs)
    return str(native.package_relative_label(name))

def _set_flag_impl(_settings, attr):
    return {member: {_FLAG: member} for member in attr.members}

_set_flag = transition(implementation = _set_flag_impl, inputs = [], outputs = [_FLAG])

def _read_impl(_target, ctx):
    return [_ReadInfo(member = ctx.attr._member[_MemberInfo] if _MemberInfo in ctx.attr._member else None)]

_read = aspect(implementation = _read_impl, attrs = {"_member": attr.label(default = ":member")})

MEMBER_ATTRS = {
    "members": attr.string_list(),
    "reader": attr.label(doc = "Any target that is testonly if a member is.", aspects = [_read], cfg = _set_flag),
}

def members_of(ctx):
    """Returns the targets of each member that is compatible with the platform, in a rule that has MEMBER_ATTRS."""
    members = [reader[_ReadInfo].member for reader in ctx.attr.reader]
    return {member.label: member.targets for member in members if member}
