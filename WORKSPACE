workspace(name = "firstpick")

# Bazel would download these; the local ones forward to its native rules, so that a build needs no network.
local_repository(
    name = "rules_cc",
    path = "tools/bazel/offline/rules_cc",
)

local_repository(
    name = "rules_java",
    path = "tools/bazel/offline/rules_java",
)

local_repository(
    name = "remote_coverage_tools",
    path = "tools/bazel/offline/remote_coverage_tools",
)

load("//tools/bazel:deps.bzl", "firstpick_deps")

firstpick_deps()
