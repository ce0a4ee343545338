"""Times one small PyTorch operation, on the GPU if there is one.

Usage: workload.py matmul|copy|mlp|check
"""

import sys
import time

try:
    import torch
except ImportError:
    sys.exit(f"this example needs PyTorch, and {sys.executable} does not have it")

WARMUP_STEPS = 5
TIMED_STEPS = 20
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
ON_GPU = DEVICE.type == "cuda"


# Each workload returns its operation, and what one call of it amounts to: (name, amount, unit).
def matmul():
    n = 4096 if ON_GPU else 768
    a, b, product = (torch.randn(n, n, device=DEVICE) for _ in range(3))
    return lambda: torch.matmul(a, b, out=product), ("throughput", 2 * n**3 / 1e9, "GFLOP/s")


def copy():
    floats = 2**27 if ON_GPU else 2**25  # several times a usual last-level cache
    source = torch.ones(floats, device=DEVICE)
    destination = torch.empty_like(source)
    read_and_written = 2 * floats * source.element_size()
    return lambda: destination.copy_(source), ("bandwidth", read_and_written / 1e9, "GB/s")


def mlp():
    batch, width = (4096, 4096) if ON_GPU else (128, 1024)
    layers = [layer for _ in range(3) for layer in (torch.nn.Linear(width, width), torch.nn.GELU())]
    model = torch.nn.Sequential(*layers).to(DEVICE).eval()
    inputs = torch.randn(batch, width, device=DEVICE)
    return lambda: model(inputs), ("sample rate", batch, "samples/s")


def seconds_of(operation):
    """A GPU call returns once it is queued, so the clock is read only when the device is idle."""
    synchronize = torch.cuda.synchronize if ON_GPU else lambda: None
    synchronize()
    start = time.perf_counter()
    operation()
    synchronize()
    return time.perf_counter() - start


@torch.inference_mode()
def measure(workload):
    operation, (name, amount, unit) = workload()
    steps = [seconds_of(operation) for _ in range(WARMUP_STEPS + TIMED_STEPS)][WARMUP_STEPS:]
    for seconds in steps:
        print(f"time: {seconds:.9f} s")
    print(f"{name}: {amount * len(steps) / sum(steps):.3f} {unit}")


def main():
    workloads = {"matmul": matmul, "copy": copy, "mlp": mlp}
    if len(sys.argv) != 2 or sys.argv[1] not in [*workloads, "check"]:
        sys.exit(__doc__)
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name() if ON_GPU else 'the CPU'}")
    if sys.argv[1] in workloads:
        torch.manual_seed(0)
        measure(workloads[sys.argv[1]])


if __name__ == "__main__":
    main()
