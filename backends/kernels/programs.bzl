"""The programs: each is one kernel source with its definitions, compiled as a whole.

`//backends/kernels:NAME.cl` is a program's text, which includes nothing. `needs` is what a device must have:
"" (any), "matrix" (MFMA or tensor cores, as HIP), "hopper" (as HIP) or "dpas" (as OpenCL C).
"""

_ALL_TYPES = ["fp32", "fp16", "bf16"]
_HALF_TYPES = ["fp16", "bf16"]

def _typed(name, source, types, needs = "", core = None, **defines):
    return [
        struct(name = name + "_" + t, source = source, core = core, needs = needs, defines = dict(defines, TYPE = t.upper()))
        for t in types
    ]

def _programs():
    programs = []
    for source in ["direct", "depthwise", "rearrange", "skinny", "winograd"]:
        programs += _typed(source, source, _ALL_TYPES)
    for m, n in [(128, 128), (64, 64), (128, 16)]:
        programs += _typed("tiled_{}x{}".format(m, n), "tiled", _ALL_TYPES, "", "vector", TILE_M = m, TILE_N = n, WINDOW = 1)
    programs += _typed("plain_128x128", "tiled", _ALL_TYPES, "", "vector", TILE_M = 128, TILE_N = 128, WINDOW = 0)
    programs += _typed("matrix_128x64", "tiled", _HALF_TYPES, "matrix", "matrix", TILE_M = 128, TILE_N = 64, WINDOW = 1)
    programs += _typed("dpas", "dpas", _HALF_TYPES, "dpas")
    for n, stages, resident in [(256, 4, 1), (128, 3, 2), (64, 3, 3)]:
        for order in ["kk", "kn", "mk", "mn"]:
            for suffix, window in [("", 1), ("_plain", 0)]:
                programs += _typed(
                    "wgmma_128x{}_{}{}".format(n, order, suffix),
                    "wgmma",
                    _HALF_TYPES,
                    "hopper",
                    TILE_N = n,
                    STAGES = stages,
                    RESIDENT_BLOCKS = resident,
                    A_ALONG_K = int(order[0] == "k"),
                    B_ALONG_K = int(order[1] == "k"),
                    WINDOW = window,
                )
    return programs

PROGRAMS = _programs()

def program_texts():
    """Declares NAME.cl for each program."""
    for program in PROGRAMS:
        lines = ["// program " + program.name] + ["#define {} {}".format(*item) for item in program.defines.items()]
        core = ["device/{}_core.cl".format(program.core)] if program.core else []
        native.genrule(
            name = program.name + "_text",
            srcs = ["device/dialect.cl", "arguments.h", "device/places.cl"] + core + ["device/{}.cl".format(program.source)],
            outs = [program.name + ".cl"],
            cmd = "(printf '%s\\n' '{}'; cat $(SRCS)) >$@".format("' '".join(lines)),
        )
