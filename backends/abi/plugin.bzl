"""A backend plugin."""

load("//tools/bazel:defs.bzl", "fp_binary")

def fp_plugin(name, deps, linkopts = [], **attributes):
    """libfirstpick_NAME.so, which exports the entry symbol alone. Its sources define `plugin::Open`."""
    exports = str(Label("//backends/abi:exports.lds"))
    fp_binary(
        name = "libfirstpick_{}.so".format(name),
        deps = deps + [Label("//backends/abi:table"), exports],
        linkopts = linkopts + ["-Wl,-z,defs", "-Wl,--version-script=$(location {})".format(exports)],
        linkshared = True,
        **attributes
    )
