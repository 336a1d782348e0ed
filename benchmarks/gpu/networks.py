#!/usr/bin/env python3
"""Gathers a table of the vendor's timings on a GPU, and checks the estimates of a dozen networks that are not in it.

Usage: networks.py gather FOLDER [DEVICE]    times the networks, and then random problems until 7 minutes have passed
       networks.py check FOLDER              sets today's estimates beside the networks' times, without a GPU

Needs the firstpick package, PyTorch and Transformers, and no network: all weights are random. FOLDER gets
networks.json, and timings.csv for models/vendor/fit.py. A network's time is what PyTorch's profiler gives the device
for its convolutions, products and attention. With the DEVICE `cpu` everything is small, which only tries this script.
"""

import csv
import dataclasses
import json
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn
from torch.profiler import ProfilerActivity, profile

import firstpick
from firstpick._measure import name_of
from firstpick._torch_calls import time_ms
from firstpick.torch import trace

SECONDS = 420
RUNS = 3
# The innermost calls that hold a whole problem. A convolution's bias is added outside these, but its gradient inside.
COUNTED = ("aten::mm", "aten::addmm", "aten::bmm", "aten::baddbmm", "aten::convolution_backward", "aten::cudnn_conv",
           "aten::miopen_conv", "aten::miopen_depthwise", "aten::_conv_depthwise", "aten::mkldnn_conv",
           "aten::_slow_conv", "aten::_scaled_dot_product_")  # fmt: skip


class Decoder(nn.Module):  # type: ignore[misc]
    """The convolutions of a diffusion model's image decoder, with attention at its lowest resolution."""

    def __init__(self, widths: list[int], heads: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(4, widths[0], 3, padding=1)
        self.attention = nn.MultiheadAttention(widths[0], heads, batch_first=True)
        self.rest = nn.Sequential()
        for before, after in zip(widths, [*widths[1:], 3], strict=True):
            self.rest.extend(nn.Conv2d(before, width, 3, padding=1) for width in (before, before, after))
            self.rest.append(nn.Upsample(scale_factor=2 if after > 3 else 1))

    def forward(self, pixel_values: torch.Tensor) -> Any:
        image = self.first(pixel_values)
        tokens = image.flatten(2).mT
        return self.rest(
            self.attention(tokens, tokens, tokens, need_weights=False)[0].mT.reshape(image.shape).contiguous()
        )


@dataclasses.dataclass(frozen=True)
class Network:
    name: str
    make: Callable[[], nn.Module]
    shape: tuple[int, ...]  # of tokens, or else of images
    training: bool = False
    channels_last: bool = False


def networks(small: bool) -> list[Network]:
    def model(kind: str, **sizes: Any) -> Callable[[], nn.Module]:
        return lambda: transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes))

    def llama(width: int, heads: int, inner: int) -> Callable[[], nn.Module]:
        width, inner = (width // 8, inner // 8) if small else (width, inner)
        sizes = {"hidden_size": width, "intermediate_size": inner, "num_attention_heads": heads, "vocab_size": 1000}
        return model("llama", num_hidden_layers=2, num_key_value_heads=8, max_position_embeddings=16384, **sizes)

    regnet = model("regnet", depths=[2, 4, 10, 1], hidden_sizes=[224, 448, 896, 2016], groups_width=56)
    depth = 1 if small else 12
    return [
        Network("ResNet-50, training", model("resnet"), (64, 3, 224, 224), training=True),
        Network("ResNet-50, channels-last", model("resnet"), (128, 3, 224, 224), channels_last=True),
        Network("RegNet-Y 8GF", regnet, (32, 3, 224, 224)),
        Network("ConvNeXt-T, training", model("convnext"), (64, 3, 224, 224), training=True, channels_last=True),
        Network("ViT-B, training", model("vit", num_hidden_layers=depth), (64, 3, 224, 224), training=True),
        Network("BERT", model("bert", num_hidden_layers=depth), (32, 512)),
        Network("GPT-2, training", model("gpt2", n_layer=depth), (8, 1024), training=True),
        Network("Llama 8B, one token", llama(4096, 32, 14336), (1, 1)),
        Network("Llama 8B, 16,000 tokens", llama(4096, 32, 14336), (1, 16000)),
        Network("Llama 3B, training", llama(3072, 24, 8192), (2, 4096), training=True),
        Network("diffusion, image decoder", lambda: Decoder([512, 512, 256, 128], 1), (1, 4, 128, 128)),
        Network("diffusion, U-Net widths", lambda: Decoder([1280, 640, 320], 20), (8, 4, 32, 32), training=True),
    ]


def counted_ms(event: Any, on_cpu: bool) -> float:
    if event.name.startswith(COUNTED):
        return float(event.cpu_time_total if on_cpu else event.device_time_total) / 1000
    return sum(counted_ms(child, on_cpu) for child in event.cpu_children)


def measure_network(network: Network, device: torch.device) -> dict[str, Any]:
    on_cpu = device.type == "cpu"
    dtype = torch.float32 if on_cpu else torch.bfloat16
    with device:
        model = network.make().to(dtype).train(network.training)
        if len(network.shape) == 2:
            inputs = {"input_ids": torch.randint(1000, (1, min(network.shape[1], 32)) if on_cpu else network.shape)}
        else:
            batch, channels, *sizes = network.shape
            shape = (2, channels, *(sizes if channels == 3 else (4, 4))) if on_cpu else (batch, channels, *sizes)
            inputs = {"pixel_values": torch.randn(shape, dtype=dtype)}
    if network.channels_last:
        model = model.to(memory_format=torch.channels_last)
        inputs = {name: each.contiguous(memory_format=torch.channels_last) for name, each in inputs.items()}

    def run() -> None:
        with torch.set_grad_enabled(network.training):
            outputs = torch.utils._pytree.tree_leaves(model(**inputs))
            if wanted := [each for each in outputs if isinstance(each, torch.Tensor) and each.requires_grad]:
                torch.autograd.backward(wanted, [torch.randn_like(each) for each in wanted])

    run()
    runs = 1 if on_cpu else RUNS
    with profile(activities=[ProfilerActivity.CPU] + ([] if on_cpu else [ProfilerActivity.CUDA])) as profiler:
        for _ in range(runs):
            run()
    measured = sum(counted_ms(event, on_cpu) for event in profiler.events() if event.cpu_parent is None) / runs
    layers = [(layer.problem, layer.calls) for layer in trace(model, backward=network.training, **inputs)]
    return {"name": network.name, "measured_ms": measured, "layers": layers}


def random_problems(small: bool) -> Iterator[str]:
    """Of every solver, without end."""
    pick = random.Random(1).choice

    def size(least: int, most: int) -> int:
        sizes = [step << power for power in range(20) for step in (8, 10, 12, 14) if least <= step << power <= most]
        return min(pick(sizes), 32) if small else pick(sizes)

    while True:
        kind = "FP32" if small else pick(["BF16"] * 6 + ["FP16", "FP32"])
        m, n, k = pick([1, size(8, 512), size(512, 32768), size(512, 32768)]), size(64, 16384), size(64, 16384)
        n += pick([0] * 8 + [1, 2])
        yield f"gemm-{m}x{n}x{k}-1-{pick(['NT', 'NT', 'NN', 'TN'])}-{pick([kind] * 15 + ['FP64'])}"
        yield f"gemm-{size(32, 1024)}x{size(64, 1024)}x{size(64, 1024)}-{size(8, 512)}-{pick(['NT', 'NN'])}-{kind}"

        mask, heads = pick(["none", "causal", "masked"]), size(8, 64) // 8 * 8
        width = pick([64, 64, 128, 128, 80, 256, 512])
        # The slow kernels would take seconds on a long text.
        keys = size(128, 2048 if width > 256 or kind == "FP32" or mask == "masked" else 16384)
        queries = keys if mask == "causal" else pick([1, keys, keys])
        batch = max(1, size(2048, 32768) // keys)
        sizes = f"{batch}x{heads}x{pick([heads, 8])}x{queries}x{keys}x{width}x{width}"
        yield f"attention:{sizes}-{kind}-{mask}-{pick(['forward', 'backward']) if queries > 1 else 'forward'}"

        for _ in range(3):
            c, k, side, taps, stride = (
                size(32, 2048) // 16 * 16,
                size(32, 2048),
                size(8, 256),
                pick([1, 3, 3]),
                pick([1, 1, 2]),
            )
            groups = pick([1] * 6 + [c, c, c // 16, 4])
            k, taps = (c, pick([3, 3, 5, 7])) if groups > 1 else (k, taps)
            batch = max(1, min(size(8, 256), (1 << 27) // (max(c, k) * side * side)))
            out = (side - 1) // stride + 1
            direction = pick("FFBW")
            ends = [f"{c}-{side}-{side}", f"{k}-{out}-{out}"][:: 1 if direction == "F" else -1]
            yield (
                f"{ends[0]}-{taps}x{taps}-{ends[1]}-{batch}-{taps // 2}x{taps // 2}-{stride}x{stride}-1x1-0-"
                f"{pick(['NCHW', 'NHWC-NHWC-NHWC'])}-{'FP32' if small else 'BF16'}-{direction}"
            ) + (f"_g{groups}" if groups > 1 else "")


def layer_of(key: str) -> frozenset[str]:
    """What all the problems of one layer share, whatever their batch and direction."""
    parts = key.replace(":", "-").split("-")
    if parts[0] == "gemm":
        return frozenset(parts[1].split("x")[1:])
    return frozenset(parts[1].split("x")[1:] if parts[0] == "attention" else parts[:7])


def gather(folder: Path, device: torch.device) -> None:
    small = device.type == "cpu"
    started = time.monotonic()
    folder.mkdir(parents=True, exist_ok=True)
    measured = []
    for network in networks(small):
        measured.append(measure_network(network, device))
        print(f"{network.name}: {measured[-1]['measured_ms']:.3f} ms", flush=True)
        (folder / "networks.json").write_text(json.dumps({"device": name_of(device), "networks": measured}))
    left_out = {layer_of(key) for network in measured for key, _ in network["layers"]}
    deadline = time.monotonic() + 5 if small else started + SECONDS
    with open(folder / "timings.csv", "w", newline="", buffering=1) as file:
        table = csv.writer(file)
        table.writerow(["problem", "time_ms"])
        for key in random_problems(small):
            if time.monotonic() > deadline:
                break
            try:
                if layer_of(key) not in left_out:
                    table.writerow([key, f"{time_ms(key, device):.6g}"])
            except RuntimeError as error:  # such as a lack of memory
                print(f"passed over {key}: {error}")


def check(folder: Path) -> bool:
    """Whether the targets are met: a median error of 10%, none over 30%, and four in five inside the interval."""
    kept = json.loads((folder / "networks.json").read_text())
    options = firstpick.Options(catalog="vendor" if kept["device"] == "cpu" else None)
    errors, inside = [], 0
    for network in kept["networks"]:
        report = firstpick.report([firstpick.Layer("", *layer) for layer in network["layers"]], kept["device"], options)
        low, estimate, high = (
            sum(each.calls * getattr(each, field) for each in report.problems)
            for field in ("time_low_ms", "time_ms", "time_high_ms")
        )
        ms = network["measured_ms"]
        errors.append(abs(estimate / ms - 1))
        inside += low <= ms <= high
        print(f"{network['name']:28} {ms:9.3f} ms; {estimate / ms:.2f} of that ({low / ms:.2f} to {high / ms:.2f})")
    print(f"median error {statistics.median(errors):.1%}, worst {max(errors):.1%}, {inside} of {len(errors)} inside")
    return statistics.median(errors) <= 0.1 and max(errors) <= 0.3 and inside >= 0.8 * len(errors)


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in ("gather", "check"):
        sys.exit(__doc__)
    if sys.argv[1] == "gather":
        gather(Path(sys.argv[2]), torch.device(sys.argv[3] if len(sys.argv) > 3 else "cuda"))
    sys.exit(0 if check(Path(sys.argv[2])) else 1)


if __name__ == "__main__":
    main()
