# shellcheck shell=bash
# Bazel downloads some repositories that every workspace has. These functions print the flags that put local ones in
# their place, so that the check needs no network. A consumer that has one needs none of this.

stand_ins=$(dirname "${BASH_SOURCE[0]}")/../../tools/bazel/offline

# offline_repositories NAME...
offline_repositories() {
  local name
  for name in "$@"; do echo "--override_repository=$name=$stand_ins/$name"; done
}

# offline_modules INSTALL-BASE FOLDER
# The modules that Bazel 7's own tools depend on. A C++ build uses only `platforms`, of which Bazel has a copy.
offline_modules() {
  local name
  for name in apple_support buildozer platforms protobuf rules_cc rules_java rules_license rules_proto rules_python zlib; do
    mkdir -p "$2/$name"
    [[ ! -d $stand_ins/$name ]] || cp -r "$stand_ins/$name" "$2"
    echo "module(name = '$name')" >"$2/$name/MODULE.bazel"
    echo "--override_module=$name=$2/$name"
  done
  cp -r "$1/platforms" "$2"
  echo "use_repo(use_extension('//host:extension.bzl', 'host_platform'), 'host_platform')" >>"$2/platforms/MODULE.bazel"
}
