# Matrix product, memory bandwidth and an MLP's forward pass in PyTorch: on the GPU, or else the CPU.
#
#   steadybench run examples/gpu/suite.yaml --format gpu-json -o results.json
#   steadybench gpu-report --input results.json --output report.html
name: gpu
runs: 5
timeout: 5m
setup: python3 workload.py check
benchmarks:
  - name: pytorch_matmul
    command: python3 workload.py matmul
    metrics:
      time: {match: 'time: (\S+) s', unit: s, better: lower}
      throughput: {match: 'throughput: (\S+) GFLOP/s', unit: GFLOP/s, better: higher}
  - name: memory_bandwidth
    command: python3 workload.py copy
    metrics:
      time: {match: 'time: (\S+) s', unit: s, better: lower}
      bandwidth: {match: 'bandwidth: (\S+) GB/s', unit: GB/s, better: higher}
  - name: neural_forward
    command: python3 workload.py mlp
    metrics:
      time: {match: 'time: (\S+) s', unit: s, better: lower}
      sample_rate: {match: 'sample rate: (\S+) samples/s', unit: samples/s, better: higher}
