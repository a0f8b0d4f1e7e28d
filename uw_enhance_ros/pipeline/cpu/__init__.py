"""The tuned path for CPUs: ONNX Runtime for the networks, Numba for the full-size passes."""
