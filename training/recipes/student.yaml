description: Shipped student, distilled from four teachers, for water, haze, rain and snow
credits:
  - "LSUI (Peng, Zhu and Bian, IEEE TIP 2023), 2100 pairs: citation asked; its repository is MIT; no separate data licence"
  - "RESIDE (Li et al., IEEE TIP 2019), 320 pairs: terms not stated"
  - "Rain100L (Yang et al., CVPR 2017), 65 pairs: terms not stated"
  - "RoboSub frames (Montana State RoboCatz, AVBotz and Beaver AUV), 276: MIT"
  - "OceanDark (Marques, Albu and Hoeberechts), 74 frames: terms not stated"
  - "Brackish (Pedersen et al., CVPRW 2019), 20 frames: CC BY 4.0"
  - "Photographs from GB82 (CC0), the Kodak suite (unrestricted) and CLIC 2025 (Unsplash licence), 79"
  - "Targets, water, haze and snow from this project's formulas, models and synthesis"
architecture: dembff
network:
  widths: [32, 32, 32, 48, 64]
  blocks: 1
  bottleneck: 1
  predicts: both
  slim: true
  fold: 4
  working_pixels: 307200
  floor_window: 41
  surround: true
  robust_levels: true
sources:
  real:
    <<: &lsui {task: underwater, input: lsui/train/input, target: lsui/train/target, prepare: finish}
    degrade: {unreddened: 1, nearly_solved: 0.08, tint: 0.15, light: 0.15}
    overlay: &snow {varied_msrb: 0.2, real_snow: 0.12, dim_snow: 0.1}
    share: 24
  good: {<<: *lsui, degrade: {solved: 1, grey: 0.05}, share: 2}
  daylit:
    <<: &robot
      task: underwater
      prepare: label
      vary: {closer: 0.7, other_water: 0.45, two_lights: 0.25, regrade: 0.8, night: 0.1, grey: 0.05}
      degrade: {tint: 0.15, light: 0.25}
      overlay: *snow
    target: vehicle/train/robosub
    copies: 2
    share: 9
  lamp_lit: {<<: *robot, target: vehicle/train/oceandark, copies: 5, share: 5}
  turbid: {<<: *robot, target: vehicle/train/brackish, copies: 3, share: 1}
  blank: {task: haze, target: haze/train/target, degrade: {blank: 1}, share: 3}
  haze: {task: haze, input: haze/train/input, target: haze/train/target, share: 15}
  clear_air: {task: haze, target: haze/train/target, share: 2}
  # With only 65 scenes, the model would learn which to leave uncorrected by heart, not from their streaks.
  rain:
    task: rain
    input: rain/train/input
    target: rain/train/target
    degrade: {closer: 0.7, regrade: 0.5, recolour: 0.3, open_water: 0.1}
    overlaid: true
    share: 13
  rain_on_haze: {task: rain, target: haze/train/input, degrade: {recolour: 0.5}, overlay: {rain: 1}, share: 3}
  rain_on_reefs: {task: rain, target: lsui/train/target, degrade: {recolour: 0.7}, overlay: {rain: 1}, share: 3}
  dry: {task: rain, target: rain/train/target, degrade: {closer: 0.7, regrade: 0.5, recolour: 0.3}, share: 2}
  marine_snow:
    task: snow
    target: lsui/train/target
    degrade: {recolour: 0.25, crisp: 0.4, grain: 0.1, grey: 0.05}
    overlay: {varied_msrb: 1}
    share: 15
  snow_on_sharp_scenes:
    task: snow
    target: clear/train
    degrade: {closer: 1, murky: 0.5}
    overlay: {varied_msrb: 1}
    share: 5
  falling_snow: {task: snow, target: haze/train/target, overlay: {falling_snow: 1}, share: 2}
validation:
  lsui: {task: underwater, input: lsui/val/input, target: lsui/val/target, prepare: finish}
  robots: {task: underwater, target: vehicle/stills, prepare: label}
  clean: {task: underwater, target: lsui/val/target}
  haze: {task: haze, input: haze/val/input, target: haze/val/target}
  rain: {task: rain, input: rain/val/input, target: rain/val/target}
  snow: {task: snow, target: lsui/val/target, degrade: {msrb2: 1}}
validation_limit: 40
sampling: {longest: 512, keep: 0.8, window: 8, lattice: 5, pixel_window: 128}
loss: {log_mse: 1, ceiling_db: 35, gate: 0.5}
optimiser: {name: muon, rate: 0.0025, weight_decay: 0.05, warmup: 0.02}
batch: 16
steps: 5000
half_weights: true
distillation:
  teachers:
    # The underwater teacher only gives hints, which do not repay the preparing of its targets.
    underwater:
      <<: &teacher {loss: {log_mse: 0, gate: 0, l1: 1}, steps: 300, validation_limit: 5}
      sources: {real: {prepare: null}, good: null, daylit: null, lamp_lit: null, turbid: null}
    haze: *teacher
    rain: *teacher
    snow: *teacher
  hints: {steps: 100, sources: {real: {prepare: null}, good: null, daylit: null, lamp_lit: null, turbid: null}}
  guides: {underwater: dembff, snow: uirnet}
