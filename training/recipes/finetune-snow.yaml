description: Adapt snow removal to your own water, from a snow-free video, bag or folder of frames
start: uirnet
credits: ["The user's own frames"]
sources:
  snowy: {target: ., degrade: {real_snow: 1, jpeg: 0.3}, share: 5}
  msrb: {target: ., degrade: {varied_msrb: 1}, share: 2}
  clear: {target: ., share: 2}
  moving:
    target: .
    motion:
      {objects: 0.4, parallax: 0.7, structures: 0.15, swimmers: 0.15, ripples: 0.15, overlay: 0.08,
       flicker: 0.4, codec: 0.7, dim_snow: 0.65, bright_snow: 0.3}
    share: 9
fold: 0
sampling: {crop: 64, window: 64, zoom: [0.7, 1.2], longest: 640}
loss: {log_mse: 1, ceiling_db: 40}
optimiser: {name: muon, rate: 0.0004, warmup: 0.05}
batch: 16
steps: 4000
