# llama.cpp on an Android phone, for each number of threads on the CPUs that suit it.
#
#   steadybench doctor --target adb        # lists the phone's fast and slow CPUs, with their masks
#   steadybench run examples/phone.yaml
#
# Put model.gguf and a static Android build of llama.cpp beside this file, or change `files`.
# The masks are those of a phone with CPUs 0-3 slow and 4-7 fast.
# Setting the governor needs `adb root`; without it, remove that line.
name: phone
target: adb
runs: 5
warmup: 1
timeout: 10m
params:
  threads:
    - {threads: 1, mask: 0x80}
    - {threads: 2, mask: 0xc0}
    - {threads: 4, mask: 0xf0}
    - {threads: 8, mask: 0xff}
by: threads
dir: /data/local/tmp/llama
files:
  llama-bench: build-android/bin/llama-bench
  model.gguf: model.gguf
conditions:
  governor: performance
  cpus: "{mask}"
  cool_to: 40
  pause: 1s
benchmarks:
  - name: decode
    command: ./llama-bench -m model.gguf -t {threads} -p 0 -n 64 -r 1
    parse: llama-bench
