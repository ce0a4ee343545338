# Which tile size and how many threads multiply matrices fastest on this machine?
name: quickstart
runs: 10
warmup: 1
params:
  tile: [4, 16, 64]
  threads: [1, 2]
by: threads
report: report.html
setup: go build -buildvcs=false -o quickstart/matmul quickstart/main.go
benchmarks:
  - name: matmul
    command: quickstart/matmul -tile {tile} -threads {threads}
    metrics:
      throughput: {match: 'throughput: (\S+)', unit: GFLOP/s, better: higher}
