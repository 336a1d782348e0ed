"""Bazel 7's own packages load this, and nothing builds what it declares."""

def bzl_library(name, **_):
    native.filegroup(name = name)
