"""The system libraries under Bzlmod. Bazel 4 cannot load this file, so deps.bzl stands apart."""

load(":deps.bzl", "firstpick_deps")

system_libraries = module_extension(implementation = lambda _: firstpick_deps())
