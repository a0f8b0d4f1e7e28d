description: Shipped DeMBFF-Net, which corrects colour, contrast and blur
credits:
  - "LSUI (Peng, Zhu and Bian, IEEE TIP 2023), 2100 pairs: citation asked; its repository is MIT; no separate data licence"
  - "RoboSub frames (Montana State RoboCatz, AVBotz and Beaver AUV), 276: MIT"
  - "OceanDark (Marques, Albu and Hoeberechts), 74 frames: terms not stated"
  - "Brackish (Pedersen et al., CVPRW 2019), 20 frames: CC BY 4.0"
  - "Photographs from GB82 (CC0), the Kodak suite (unrestricted) and CLIC 2025 (Unsplash licence), 79"
  - "Targets, water, lamps, blur and noise from this project's formulas and synthesis"
architecture: dembff
network:
  widths: [16, 32, 64]
  blocks: 1
  bottleneck: 1
  hidden: 192
  predicts: correction
  slim: true
  surround: true
  robust_levels: true
sources:
  real:
    <<: &lsui {input: lsui/train/input, target: lsui/train/target, prepare: finish}
    degrade: {unreddened: 1, nearly_solved: 0.16, exposure: 0.25, tint: 0.15, haze: 0.06, dark: 0.04, grey: 0.02}
    share: 52
  water: {<<: *lsui, degrade: {solved: 1, water: 1, dark: 0.15, blur: 0.15, noise: 0.3, grey: 0.04}, share: 3}
  silt: {<<: *lsui, degrade: {solved: 1, silt: 1, dark: 0.15, noise: 0.3}, share: 3}
  dim: {<<: *lsui, degrade: {solved: 1, dark: 0.6, haze: 0.5, tint: 0.7, exposure: 1, grey: 0.1}, share: 2.5}
  good: {<<: *lsui, degrade: {solved: 1, crisp: 0.1, grain: 0.3, grey: 0.03}, share: 4}
  blurred: {<<: *lsui, degrade: {solved: 1, enlarge: 0.15, blur: 1}, share: 4}
  good_references: {target: lsui/train/target, degrade: {stretch: 0.5, blur: 0.65}, share: 5}
  blurred_and_wide: {<<: *lsui, degrade: {solved: 1, widen: 1, blur: 0.8}, share: 1}
  true_hues:
    <<: &clear {target: clear/train, prepare: finish}
    degrade: {solved: 1, closer: 0.8, water: 1, noise: 0.3}
    share: 2
  in_air: {<<: *clear, degrade: {solved: 1, closer: 0.8, blur: 0.4}, share: 1.5}
  daylit:
    <<: &robot
      prepare: label
      vary: {closer: 0.7, other_water: 0.45, two_lights: 0.25, regrade: 0.8, night: 0.1, grey: 0.05}
      degrade: {exposure: 0.15, tint: 0.15}
    target: vehicle/train/robosub
    degrade: {exposure: 0.15, tint: 0.15, paler_water: 1}
    copies: 4
    share: 15
  lamp_lit: {<<: *robot, target: vehicle/train/oceandark, copies: 8, share: 8}
  turbid: {<<: *robot, target: vehicle/train/brackish, copies: 5, share: 1.5}
  poor_cameras:
    <<: *robot
    target: vehicle/train/robosub
    vary: {closer: 0.9, vivid: 0.65, other_water: 0.15, regrade: 0.6}
    degrade: &noisy {noise: 0.6, blotches: 0.4, jpeg: 0.4, paler_water: 1}
    copies: 4
    share: 13
  poor_cameras_under_lamps: {<<: *robot, target: vehicle/train/oceandark, copies: 8, degrade: *noisy, share: 3}
  mud_under_lamps:
    target: lsui/train/target
    degrade: {stretch: 0.8, bare: 0.75, lamp: 1, noise: 0.4, grey: 0.08}
    share: 1.5
  blank: {target: lsui/train/target, degrade: {blank: 1}, share: 3}
validation:
  lsui: {input: lsui/val/input, target: lsui/val/target}
  finished: &val {input: lsui/val/input, target: lsui/val/target, prepare: finish}
  good: {<<: *val, degrade: {solved: 1}}
  blurred: {<<: *val, degrade: {solved: 1, blur: 1}}
  silt: {<<: *val, degrade: {solved: 1, silt: 1}}
  robots: {target: vehicle/stills, prepare: label}
validation_limit: 75
sampling: {longest: 512, keep: 0.8, window: 8, lattice: 6}
loss: {log_mse: 1, ssim: 1.5, ceiling_db: 38, agreement: 3}
optimiser: {name: muon, rate: 0.001, weight_decay: 0.08, warmup: 0.02}
batch: 24
steps: 3000
seed: 1
half_weights: true
pretraining:
  sources: {daylit: {degrade: {paler_water: null}}, poor_cameras: null, poor_cameras_under_lamps: null}
  optimiser: {rate: 0.0025}
  steps: 13000
  seed: 0
