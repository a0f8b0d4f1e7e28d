name: finetune
description: Adapt a colour model to your own pairs, in input/ and target/
credits:
- The user's own pairs
architecture: dembff
network:
  widths:
  - 4
  - 8
  blocks: 1
  bottleneck: 1
  hidden: 4
  slim: true
  predicts: correction
start: null
sources:
  pairs:
    target: target
    input: input
    input_key: null
    target_key: null
    degrade:
      exposure: 0.15
    overlay: {}
    overlaid: false
    share: 1.0
    task: null
validation: {}
fold: 0
validation_limit: 150
sampling:
  longest: 640
  keep: 0.7
  resize: null
  crop: null
  zoom:
  - 1.0
  - 1.0
  window: 8
  lattice: 2
  pixel_window: null
loss:
  mse: 0.0
  l1: 0.0
  log_mse: 1.0
  ceiling_db: 40.0
  ssim: 2.0
  gate: 0.0
  edge: 0.0
  perceptual: 0.0
  vgg: vgg19
optimiser:
  name: muon
  rate: 0.01
  weight_decay: 0.05
  warmup: 0.05
  schedule: linear
  cycles: 1
batch: 2
steps: 12
minutes: null
seed: 0
half_weights: false
pretraining: null
distillation: null
