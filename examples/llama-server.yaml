# Generation speed through llama-server, for each length of answer. The server is started untimed,
# on a free port, and is shared by the cases.
#
#   steadybench run examples/llama-server.yaml -p model=/path/to/model.gguf
name: llama-server
runs: 5
warmup: 1
timeout: 5m
params:
  model: [tiny.gguf]
  tokens: [16, 64]
setup: test -e {model} || [ {model} != tiny.gguf ] || ../rigs/tiny-gguf tiny.gguf
benchmarks:
  - name: completion
    service:
      command: llama-server -m {model} --host 127.0.0.1 --port {service_port}
      ready: curl -sf --noproxy '*' 127.0.0.1:{service_port}/health
      timeout: 5m
    command: >-
      curl -sSf --noproxy '*' 127.0.0.1:{service_port}/completion -o {run_dir}/answer.json
      -d '{"prompt": "Hello", "n_predict": {tokens}, "temperature": 0, "ignore_eos": true, "cache_prompt": false}'
    read: ["{run_dir}/answer.json"]
    metrics:
      generation_tps: {match: '"predicted_per_second":([\d.]+)', unit: tok/s, better: higher}
