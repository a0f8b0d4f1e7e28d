"""The path in torch, on any device. It defines the result, and CUDA and ONNX export use it."""
