# The second workspace's targets. `check` puts the examples' sources beside this file.

cc_binary(
    name = "program",
    srcs = ["rank_example.cc"],
    copts = ["-std=c++20"],
    deps = ["@firstpick"],
)

cc_binary(
    name = "libframework.so",
    srcs = ["rank_example.cc"],
    copts = ["-std=c++20"],
    linkopts = ["-Wl,-z,defs"],
    linkshared = True,
    deps = [
        "@firstpick",
        "@firstpick//:for_shared_objects",
    ],
)

cc_binary(
    name = "libfirstpick_tiny.so",
    srcs = ["plugin.c"],
    linkshared = True,
    deps = ["@firstpick//:plugin_abi"],
)

cc_binary(
    name = "c_program",
    srcs = ["c_example.c"],
    data = [":cpu_plugin"],
    deps = ["@firstpick//:firstpick_c"],
)

# A program looks for plugins in its own folder.
genrule(
    name = "cpu_plugin",
    srcs = ["@firstpick//backends/cpu:libfirstpick_cpu.so"],
    outs = ["libfirstpick_cpu.so"],
    cmd = "cp $< $@",
)
