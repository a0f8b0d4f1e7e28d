description: Adapt a colour model to your own pairs, in input/ and target/
start: dembff
credits: ["The user's own pairs"]
sources:
  pairs: {input: input, target: target, degrade: {exposure: 0.15}}
fold: 0
sampling: {keep: 0.7, window: 8, lattice: 8, longest: 640}
loss: {log_mse: 1, ssim: 2, ceiling_db: 40}
optimiser: {name: muon, rate: 0.002, weight_decay: 0.05, warmup: 0.05}
batch: 16
steps: 2000
