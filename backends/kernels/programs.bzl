"""The programs: each is some kernel sources with their definitions, compiled as a whole.

`//backends/kernels:NAME.cl` is a program's text, which includes nothing. `needs` is what a device must have:
"" (nothing), "matrix" (a matrix unit), "registers" (room for 128 sums in a thread too), "dpas" (Intel's block loads)
or "hopper".
"""

_ALL_TYPES = ["fp32", "fp16", "bf16"]
_HALF_TYPES = ["fp16", "bf16"]
_MATRIX_CORE = ["device/matrix_unit.cl", "device/matrix_core.cl"]

def _typed(name, sources, needs = "", types = [], **defines):
    return [
        struct(name = name + "_" + t, sources = sources, needs = needs, defines = dict(defines, TYPE = t.upper()))
        for t in types or (_HALF_TYPES if needs else _ALL_TYPES)
    ]

def _programs():
    programs = []
    for name in ["direct", "depthwise", "rearrange", "skinny", "winograd"]:
        programs += _typed(name, ["device/{}.cl".format(name)])
    programs += _typed("mixed", ["device/mixed.cl"], types = ["fp16"])
    for span in [4, 7]:
        programs += _typed("sliding_{}".format(span), ["device/sliding.cl"], SPAN = span)
    tiled = ["device/vector_core.cl", "device/tiled.cl"]
    for m, n in [(128, 128), (64, 64), (128, 16)]:
        programs += _typed("tiled_{}x{}".format(m, n), tiled, TILE_M = m, TILE_N = n, WINDOW = 1)
    programs += _typed("plain_128x128", tiled, TILE_M = 128, TILE_N = 128, WINDOW = 0)
    matrix = _MATRIX_CORE + ["device/tiled.cl"]
    programs += _typed("matrix_128x64", matrix, "matrix", TILE_M = 128, TILE_N = 64, WINDOW = 1, PADDING = 8)
    pipelined = ["device/staging.cl", "device/pipelined.cl"]
    for m, n in [(32, 128), (64, 64), (128, 64), (128, 128), (128, 256)]:
        name = "pipelined_{}x{}".format(m, n)
        needs = "registers" if n == 256 else "matrix"
        shape = {"TILE_M": m, "TILE_N": n, "RESIDENT_BLOCKS": 1 if n == 256 else 2}
        programs += _typed(name, _MATRIX_CORE + pipelined, needs, **shape)
        programs += _typed(name, ["device/vector_core.cl"] + pipelined, needs, ["fp32"], **shape) if m >= 64 else []
    programs += _typed("dpas", ["device/matrix_unit.cl", "device/dpas.cl"], "dpas")
    parts = ["teams", "instructions", "fetching", "multiplying", "finishing", "writing", "wgmma"]
    hopper = ["hopper/arguments.h"] + ["hopper/{}.cl".format(part) for part in parts]
    programs += _typed("wgmma", hopper, "hopper")
    return programs

PROGRAMS = _programs()

def program_texts():
    """Declares NAME.cl for each program."""
    for program in PROGRAMS:
        lines = ["// program " + program.name] + ["#define {} {}".format(*item) for item in program.defines.items()]
        native.genrule(
            name = program.name + "_text",
            srcs = ["device/dialect.cl", "arguments.h", "device/places.cl"] + program.sources,
            outs = [program.name + ".cl"],
            cmd = "(printf '%s\\n' '{}'; cat $(SRCS)) >$@".format("' '".join(lines)),
        )
