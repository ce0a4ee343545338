# Prefill and generation speed of llama.cpp for each number of threads.
#
#   steadybench run examples/llama-cpp.yaml -p model=/path/to/model.gguf
#
# Without -p, setup writes a tiny model of random weights, which needs Python 3.
name: llama-cpp
runs: 5
warmup: 1
timeout: 5m
params:
  model: [tiny.gguf]
  threads: [1, 2]
by: threads
setup: test -e {model} || [ {model} != tiny.gguf ] || ../rigs/tiny-gguf tiny.gguf
benchmarks:
  - name: decode
    command: >-
      llama-completion -m {model} -t {threads} -n 64 --temp 0 --ignore-eos -no-cnv
      -p "Benchmarks are only as good as the care that was taken in running them."
    parse: llama-cpp
