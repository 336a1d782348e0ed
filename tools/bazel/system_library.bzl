"""A repository that stands for a library installed on the system."""

_BUILD = """cc_library(
    name = "headers",
    includes = {includes},
    visibility = ["//visibility:public"],
    hdrs = glob(["include*/**"], allow_empty = True),
)

cc_library(
    name = "{name}",
    linkopts = {linkopts},
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

# Its flags come before those of its dependency, so the linker takes nothing from the archives.
cc_library(
    name = "shared",
    linkopts = {shared_linkopts},
    visibility = ["//visibility:public"],
    deps = [":{name}"],
)
"""

def _missing(context, what, cause = ""):
    fail("{} was not found. On Debian: apt-get install {}\n{}".format(what, context.attr.debian_package, cause))

def _pkg_config(context, query):
    if not context.attr.modules:
        return []
    if not context.which("pkg-config"):
        fail("pkg-config was not found. On Debian: apt-get install pkg-config")
    result = context.execute(["pkg-config", query] + context.attr.modules)
    if result.return_code != 0:
        _missing(context, ", ".join(context.attr.modules), result.stderr)
    return [flag for flag in result.stdout.strip().split(" ") if flag]

def _find_library(context, file_name):
    path = context.execute([context.os.environ.get("CC", "cc"), "-print-file-name=" + file_name]).stdout.strip()
    return path if path.startswith("/") else None

def _prefer_archive(context, flag):
    if flag.startswith("-l" + context.attr.archive_prefix):
        return _find_library(context, "lib{}.a".format(flag[2:])) or flag
    return flag

def _system_library(context):
    linkopts = _pkg_config(context, "--libs")
    for library in context.attr.libraries:
        if not _find_library(context, "lib{}.so".format(library)):
            _missing(context, "lib" + library)
        linkopts.append("-l" + library)
    shared_linkopts = ["-Wl,--push-state,--no-as-needed"] + linkopts + ["-Wl,--pop-state"]
    if context.attr.archive_prefix:
        archives = [_prefer_archive(context, flag) for flag in linkopts]
        linkopts = ["-Wl,--start-group"] + archives + ["-Wl,--end-group"]

    includes = []
    for index, flag in enumerate(_pkg_config(context, "--cflags-only-I")):
        includes.append("include{}".format(index))
        context.symlink(flag[2:], includes[-1])

    # Bzlmod puts the names of the module and its extension in front.
    name = context.name.replace("+", "~").split("~")[-1]
    context.file("BUILD.bazel", _BUILD.format(
        name = name,
        includes = includes,
        linkopts = linkopts,
        shared_linkopts = shared_linkopts,
    ))

system_library = repository_rule(
    implementation = _system_library,
    attrs = {
        "archive_prefix": attr.string(doc = "Libraries whose name starts so are linked statically where possible."),
        "debian_package": attr.string(mandatory = True),
        "libraries": attr.string_list(doc = "Libraries that have no pkg-config module."),
        "modules": attr.string_list(doc = "pkg-config modules."),
    },
    environ = ["CC", "PKG_CONFIG_PATH"],
    local = True,
)
