// cc_shared_library drops the linkopts of a library that has no source, and ISO C forbids an empty one.
typedef int elfcheck_defines_nothing;
