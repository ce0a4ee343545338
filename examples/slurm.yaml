# Does a second thread pay? The quick start's question, asked of a Slurm cluster.
name: cluster
target: slurm
runs: 4
params:
  tile: [16, 64]
  threads: [1, 2]
by: threads
setup: go build -buildvcs=false -o quickstart/matmul quickstart/main.go # once, on the submitting host
slurm:
  cpus: 2 # the most that any value of threads needs, so that a pair shares one job
  memory: 500M
  time: 1m # for each run
  max_jobs: 4
  args: [--exclusive] # no neighbour disturbs the timing
benchmarks:
  - name: matmul
    command: quickstart/matmul -tile {tile} -threads {threads}
    metrics:
      throughput: {match: 'throughput: (\S+)', unit: GFLOP/s, better: higher}
