"""C++ targets with the project's flags, and files built into a binary."""

_COPTS = ["-std=c++20", "-Wall", "-Wextra", "-Wconversion"]

def fp_library(name, copts = [], **attributes):
    native.cc_library(name = name, copts = _COPTS + copts, linkstatic = True, **attributes)

def fp_binary(name, **attributes):
    native.cc_binary(name = name, copts = _COPTS, **attributes)

def fp_test(name, deps, srcs = None, **attributes):
    """A GoogleTest binary. Test code is not optimised, which more than halves its compilation."""
    native.cc_test(
        name = name,
        srcs = srcs or [name + ".cc"],
        copts = _COPTS + ["-O0", "-U_FORTIFY_SOURCE"],
        deps = deps + [Label("//engine/base:testing")],
        linkstatic = True,
        size = "medium",
        **attributes
    )

def embedded_file(name, src, function, **attributes):
    """A library with the header NAME.h, whose `std::string_view firstpick::FUNCTION()` gives the bytes of `src`."""
    script = str(Label("//tools/bazel:embed.sh"))
    native.genrule(
        name = name + "_source",
        srcs = [src],
        outs = [name + ".h", name + ".cc"],
        cmd = "$(location {}) {} $< $(OUTS)".format(script, function),
        tools = [script],
    )
    fp_library(name = name, srcs = [name + ".cc"], hdrs = [name + ".h"], textual_hdrs = [src], **attributes)

def embedded_yaml(name, srcs, function, **attributes):
    """As embedded_file, for YAML files that are parsed at build time. `UnpackDocuments` reads the bytes."""
    packer = str(Label("//engine/base:pack_yaml"))
    native.genrule(
        name = name + "_pack",
        srcs = srcs,
        outs = [name + ".pack"],
        cmd = "$(location {}) $@ $(SRCS)".format(packer),
        tools = [packer],
    )
    embedded_file(name = name, src = name + ".pack", function = function, **attributes)
