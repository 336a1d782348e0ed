"""C++ targets with the project's flags, and files built into a binary."""

# GCC takes a joined file's parts for headers, where a private type would deserve the last warning.
_COPTS = ["-std=c++20", "-Wall", "-Wextra", "-Wconversion", "-Wno-subobject-linkage"]

# These let loops over floats use vectors, and leave every rounding as it is written. The code must meet no NaN.
EXACT_VECTOR_COPTS = ["-O3", "-ffp-contract=off", "-fno-trapping-math", "-ffinite-math-only", "-fno-signed-zeros"]

def precompiled_headers(name, flags):
    """usual_headers.h, compiled with Bazel's flags for `-c opt` or a sanitizer. With other flags GCC reads the header instead."""
    native.genrule(
        name = name + "_files",
        srcs = ["usual_headers.h"],
        outs = [name + ".h", name + ".h.gch"],
        cmd = "cp $< $(location {}.h) && $(CC) -x c++-header -std=c++20 -fPIC -DNDEBUG -fstack-protector {}".format(name, flags) + select({
            str(Label("//tools/bazel:sanitized")): " -O0 -g1 -U_FORTIFY_SOURCE -D_GLIBCXX_ASSERTIONS -fsanitize=$(sanitizers)",
            "//conditions:default": "",
        }) + " $(location {0}.h) -o $(location {0}.h.gch)".format(name),
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    )
    native.cc_library(name = name, textual_hdrs = [name + "_files"], visibility = ["//visibility:public"])

def _with_usual_headers(kind, copts, deps):
    # A plugin sees no Abseil.
    if kind == "for_sources" and native.package_name().startswith("backends/"):
        return {"copts": _COPTS + copts, "deps": deps}
    on, off = str(Label("//tools/bazel:precompile")), "//conditions:default"
    return {
        "copts": _COPTS + copts + select({on: ["-include", "$(GENDIR)/tools/bazel/{}.h".format(kind)], off: []}),
        "deps": deps + select({on: [Label("//tools/bazel:" + kind)], off: []}),
    }

def _with_joined_sources(name, attributes):
    """Compiles a target's C++ files as one. Most of a file's time goes to its headers, so that takes a third as long."""
    sources = [source for source in attributes.get("srcs", []) if source.endswith(".cc")]
    if len(sources) < 2:
        return attributes
    native.genrule(
        name = name + "_joined",
        srcs = sources,
        outs = [name + "_joined.cc"],
        cmd = """awk 'FNR == 1 {print "#line 1 \\"" FILENAME "\\""} 1' $(SRCS) >$@""",
        testonly = attributes.get("testonly"),
        visibility = ["//visibility:private"],
    )
    return dict(attributes, srcs = [source for source in attributes["srcs"] if source not in sources] + [name + "_joined"])

def fp_library(name, copts = [], deps = [], **attributes):
    """Unless its files are given, they are NAME.cc and NAME.h, or the one of these that there is."""
    if "srcs" not in attributes and "hdrs" not in attributes:
        attributes["srcs"] = native.glob([name + ".cc"], allow_empty = True)
        attributes["hdrs"] = native.glob([name + ".h"], allow_empty = True)
    attributes.update(_with_usual_headers("for_sources", copts, deps))
    native.cc_library(name = name, linkstatic = True, **_with_joined_sources(name, attributes))

def fp_binary(name, deps = [], **attributes):
    attributes.update(_with_usual_headers("for_sources", [], deps))
    native.cc_binary(name = name, **_with_joined_sources(name, attributes))

# The symbols of the functions that give the models' bytes.
MODEL_SYMBOLS = ["_ZN9firstpick16{}ModelBytesEv".format(model) for model in ["Config", "Miopen", "Native"]]

def fp_installed_binary(name, linkopts, **attributes):
    """Also declares installed/NAME, which loads the models from the one copy that an installation has."""
    fp_binary(name, linkopts = linkopts, **attributes)

    # As a dependency, the library would bring a search path that leads into the build.
    models = "//models/data:libfirstpick-models.so"
    linkopts = linkopts + ["$(location {})".format(models)] + ["-Wl,--wrap=" + symbol for symbol in MODEL_SYMBOLS]
    attributes.update(additional_linker_inputs = [models], data = [], visibility = ["//tools/package:__pkg__"])
    fp_binary("installed/" + name, linkopts = linkopts, **attributes)

def fp_test(name, deps, srcs = None, **attributes):
    """A GoogleTest binary. Test code is not optimised, which more than halves its compilation."""
    copts = ["-O0", "-U_FORTIFY_SOURCE", "-DFIRSTPICK_TEST"]
    attributes.update(_with_usual_headers("for_tests", copts, deps + [Label("//engine/base:testing")]))
    attributes["srcs"] = srcs or [name + ".cc"]
    native.cc_test(name = name, linkstatic = True, size = "medium", **_with_joined_sources(name, attributes))

def fp_libraries(**deps_by_name):
    for name, deps in deps_by_name.items():
        fp_library(name, deps = deps)

def fp_tests(**deps_by_name):
    for name, deps in deps_by_name.items():
        fp_test(name, deps)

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
    packer = str(Label("//engine/io:pack_yaml"))
    native.genrule(
        name = name + "_pack",
        srcs = srcs,
        outs = [name + ".pack"],
        cmd = "$(location {}) $@ $(SRCS)".format(packer),
        tools = [packer],
    )
    embedded_file(name = name, src = name + ".pack", function = function, **attributes)
