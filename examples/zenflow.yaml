# The 16 cases of DeepSpeed's ZenFlow benchmark, in place of its shell loop.
# Put this file beside zf_benchmark.py, then:
#
#   steadybench run zenflow.yaml
#   steadybench zenflow @latest
name: zenflow
runs: 1 # as in the shell loop; -r 5 gives each case a spread, and `compare --by` its verdicts
timeout: 30m
params:
  pin_memory: [0, 1]
  topk: [0.1, 0.2]
  update: [2, 4]
  overlap_step: [1, 0]
benchmarks:
  - name: zenflow
    command: >-
      deepspeed --master_port {port} --num_gpus 2 zf_benchmark.py
      --hidden_dim 4096 --nlayers 4 --iteration 5
      --pin_memory_opts {pin_memory} --topk_ratios {topk}
      --update_intervals {update} --overlap_steps {overlap_step}
    parse: deepspeed
