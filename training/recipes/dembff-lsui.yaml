description: DeMBFF-Net with the look of the LSUI benchmark
credits:
  - "LSUI (Peng, Zhu and Bian, IEEE TIP 2023), 2100 pairs: citation asked; its repository is MIT; no separate data licence"
  - "Water, lamps, blur and noise from this project's synthesis"
architecture: dembff
network: {widths: [24, 48, 96], blocks: 1, bottleneck: 2, predicts: correction, slim: true}
sources:
  real:
    input: lsui/train/input
    target: lsui/train/target
    degrade: {unreddened: 1, milder: 0.06, exposure: 0.2, light: 0.05, grey: 0.01, widen: 0.02}
    share: 70
  water:
    target: lsui/train/target
    degrade: {stretch: 0.8, water: 1, dark: 0.15, blur: 0.15, noise: 0.4, light: 0.05, grey: 0.04}
    share: 8
  haze:
    target: lsui/train/target
    degrade: {stretch: 0.5, haze: 1, exposure: 0.5, noise: 0.3, grey: 0.05}
    share: 1
  lamp:
    target: lsui/train/target
    degrade: {stretch: 0.8, bare: 0.75, lamp: 1, blur: 0.15, noise: 0.4, light: 0.45, grey: 0.05}
    share: 6
  dark:
    target: lsui/train/target
    degrade: {stretch: 0.8, dark: 1, exposure: 0.5, noise: 0.5, light: 0.2, grey: 0.1}
    share: 2
  good:
    target: lsui/train/target
    degrade: {crisp: 0.1, grain: 0.3, grey: 0.03}
    share: 6
  blurred:
    target: lsui/train/target
    degrade: {enlarge: 0.3, blur: 1}
    share: 6
  blurred_and_wide:
    target: lsui/train/target
    degrade: {widen: 1, blur: 0.8}
    share: 2.5
validation:
  lsui: {input: lsui/val/input, target: lsui/val/target}
  references: {target: lsui/val/target}
  blurred: {target: lsui/val/target, degrade: {blur: 1}}
  water: {target: lsui/val/target, degrade: {water: 1}}
sampling: {keep: 0.75, window: 8, lattice: 8}
loss: {log_mse: 1, ssim: 2, ceiling_db: 46}
optimiser: {name: muon, rate: 0.002, weight_decay: 0.1, warmup: 0.02}
batch: 32
steps: 10000
seed: 1
half_weights: true
pretraining: {optimiser: {cycles: 2}, steps: 13000, seed: 0}
