# Parameters of enhance_node and stereo_node, at their defaults. Copy this file and pass it as params_file:=...
# All but autostart can change while the node runs: ros2 param set /enhance_node strength 0.5
/**:
  ros__parameters:
    model: dembff         # a shipped model, a weights file, or a chain such as uirnet+dembff
    device: auto          # auto, cpu, cuda or cuda:N
    strength: 1.0         # 0 gives the input, 1 the full effect, up to 2 pushes further
    smoothing: 1.0        # seconds over which the correction follows the scene; 0 (off) to 10
    hold: false           # true freezes the current correction
    mask: ""              # a picture that is black where the frame is not scene
    threads: auto         # CPU threads for the model: auto suits a busy computer; or 1 to 256

    image_transport: raw  # raw, compressed, ffmpeg or foxglove
    reliability: auto     # auto follows the camera; or reliable, best_effort
    bit_depth: auto       # bits that the sensor fills in a 16-bit sample: auto, or 8 to 16
    sync_tolerance: 0.02  # stereo_node only: most seconds between the stamps of a pair; 0 is exact

    jpeg_quality: 90      # of enhanced/image/compressed
    quality_rate: 2.0     # most enhanced/quality messages a second; 0 is off
    max_age: 1.0          # seconds from a frame's stamp to its output before /diagnostics calls it stale
    autostart: true       # false waits for a lifecycle manager
