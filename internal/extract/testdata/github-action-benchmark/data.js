window.BENCHMARK_DATA = {
  "lastUpdate": 1735898400000,
  "entries": {
    "Go": [
      {"commit": {"id": "bbbb"}, "date": 1735898400000, "tool": "go", "benches": [{"name": "BenchmarkFib", "value": 330, "unit": "ns/op"}]},
      {"commit": {"id": "aaaa"}, "date": 1735812000000, "tool": "go", "benches": [{"name": "BenchmarkFib", "value": 300, "unit": "ns/op"}]}
    ],
    "Python": [
      {"commit": {"id": "aaaa"}, "date": 1735812000000, "tool": "pytest", "benches": [{"name": "test_fib", "value": 41.5, "unit": "iter/sec"}]}
    ]
  }
}
