"""The benchmarks, which write their figures into the docs."""
