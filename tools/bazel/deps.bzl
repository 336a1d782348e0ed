"""The system libraries. Each is looked for only when a target that needs it is built."""

load(":system_library.bzl", "system_library")

def firstpick_deps():
    """Declares the repositories. Most link statically, so that the program starts quickly and can be moved."""
    system_library(
        name = "system_abseil",
        archive_prefix = "absl_",
        debian_package = "libabsl-dev",
        modules = ["absl_flat_hash_map", "absl_statusor", "absl_str_format", "absl_strings"],
    )

    # The shared libarchive would also load libxml2 and ICU, which are 35 MB. Debian's static one can go into a shared object.
    system_library(
        name = "system_archive",
        archive_prefix = "archive",
        debian_package = "libarchive-dev libbz2-dev liblzma-dev libzstd-dev zlib1g-dev",
        libraries = ["archive", "bz2", "lzma", "zstd", "z"],
    )
    system_library(name = "system_benchmark", debian_package = "libbenchmark-dev", modules = ["benchmark"])
    system_library(name = "system_bzip2", archive_prefix = "bz2", debian_package = "libbz2-dev", libraries = ["bz2"])
    system_library(name = "system_cli11", debian_package = "libcli11-dev", modules = ["CLI11"])
    system_library(name = "system_csv", debian_package = "libcsv-dev", libraries = ["csv"])
    system_library(name = "system_eigen", debian_package = "libeigen3-dev", modules = ["eigen3"])
    system_library(name = "system_gtest", debian_package = "libgmock-dev", modules = ["gmock_main"])
    system_library(name = "system_json", debian_package = "nlohmann-json3-dev", modules = ["nlohmann_json"])
    system_library(name = "system_md", archive_prefix = "md", debian_package = "libmd-dev", modules = ["libmd"])
    system_library(
        name = "system_sqlite",
        archive_prefix = "sqlite3",
        debian_package = "libsqlite3-dev",
        modules = ["sqlite3"],
    )
    system_library(name = "system_level_zero", debian_package = "libze-dev", libraries = ["ze_loader"])
    system_library(
        name = "system_onnx",
        debian_package = "libonnx-dev libprotobuf-dev",
        libraries = ["onnx", "onnx_proto", "protobuf"],
    )
    system_library(name = "system_opencl", debian_package = "ocl-icd-opencl-dev", libraries = ["OpenCL"])
    system_library(name = "system_xgboost", debian_package = "libxgboost-dev", modules = ["xgboost"])
    system_library(
        name = "system_yaml",
        archive_prefix = "yaml-cpp",
        debian_package = "libyaml-cpp-dev",
        modules = ["yaml-cpp"],
    )
    system_library(name = "system_zlib", archive_prefix = "z", debian_package = "zlib1g-dev", modules = ["zlib"])
