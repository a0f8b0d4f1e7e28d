description: The first stage of uirnet, which cleans a still picture
credits:
  - "LSUI (Peng, Zhu and Bian, IEEE TIP 2023), 2100 pairs: citation asked; its repository is MIT; no separate data licence"
  - "Clear pictures from RESIDE (Li et al., IEEE TIP 2019), 320: terms not stated"
  - "Clear pictures from Rain100L (Yang et al., CVPR 2017), 65: terms not stated"
  - "Snow from this project's synthesis"
architecture: uirnet
network: {widths: [16, 16, 32, 48, 64], stages: 2, slim: true, fold: 2, working_pixels: 307200, motion_widths: [32, 32, 32, 48]}
sources:
  msrb:
    target: lsui/train/target
    degrade: {recolour: 0.25, crisp: 0.35, grain: 0.1, varied_msrb: 1, grey: 0.12}
    share: 42
  msrb_in_water:
    target: lsui/train/input
    degrade: {recolour: 0.2, crisp: 0.4, grain: 0.15, varied_msrb: 1, grey: 0.1}
    share: 10
  msrb_on_fine_texture:
    target: rain/train/target
    degrade: {recolour: 0.6, murky: 0.3, varied_msrb: 0.85, grey: 0.1}
    share: 8
  msrb_on_structures:
    target: haze/train/target
    degrade: {recolour: 0.6, murky: 0.4, varied_msrb: 0.75, grey: 0.1}
    share: 5
  real:
    target: lsui/train/input
    degrade: {recolour: 0.6, real_snow: 1, video_camera: 0.7, grey: 0.1}
    share: 7
  real_on_structures:
    target: haze/train/target
    degrade: {recolour: 0.5, murky: 0.6, real_snow: 0.85, video_camera: 0.3, grey: 0.1}
    share: 7
  spots:
    target: lsui/train/target
    degrade: {murky: 0.4, spots: 1, grey: 0.1}
    share: 3
  clear:
    target: lsui/train/target
    degrade: {recolour: 0.2, crisp: 0.3, grain: 0.1, video_camera: 0.1, grey: 0.12}
    share: 13
  open_water:
    target: lsui/train/input
    degrade: {recolour: 0.4, open_water: 0.85, video_snow: 0.9, codec: 0.85, grey: 0.08}
    share: 20
  open_water_and_structures:
    target: haze/train/target
    degrade: {recolour: 0.4, crisp: 0.5, open_water: 1, video_snow: 0.7, codec: 0.85, grey: 0.08}
    share: 10
  mesh:
    target: lsui/train/target
    degrade: {recolour: 0.4, open_water: 0.7, mesh: 1, varied_msrb: 0.25, real_snow: 0.85, codec: 0.3, grey: 0.1}
    share: 5
  mesh_in_water:
    target: lsui/train/input
    degrade: {recolour: 0.8, open_water: 0.5, mesh: 1, crisp: 0.2, varied_msrb: 0.15, real_snow: 0.85, codec: 0.3, grey: 0.05}
    share: 0
  worn_mesh:
    target: lsui/train/input
    degrade: {recolour: 0.8, open_water: 0.4, worn_mesh: 1, crisp: 0.25, real_snow: 0.65, codec: 0.3, grey: 0.05}
    share: 50
validation:
  task1: {target: lsui/val/target, degrade: {msrb1: 1}}
  task2: {target: lsui/val/target, degrade: {msrb2: 1}}
  real: {target: lsui/val/input, degrade: {real_snow: 1, video_camera: 1}}
  open_water: {target: lsui/val/input, degrade: {open_water: 1, video_snow: 1, codec: 1}}
  mesh: {target: lsui/val/input, degrade: {worn_mesh: 1, real_snow: 1}}
  clear: {target: lsui/val/target}
  clear_mesh: {target: lsui/val/input, degrade: {worn_mesh: 1}}
validation_limit: 50
sampling: {crop: 64, window: 64, zoom: [0.55, 1.25]}
loss: {log_mse: 1, ceiling_db: 34}
optimiser: {name: muon, rate: 0.0006, weight_decay: 0.03, warmup: 0.01}
batch: 16
steps: 11000
seed: 2
half_weights: true
# Plain snow on natural scenes comes first; ringing video cameras, perfect meshes and worn ones are added to that.
pretraining:
  sources: {mesh: {share: 20}, mesh_in_water: {share: 40}, worn_mesh: {share: 0}}
  optimiser: {rate: 0.002}
  steps: 46000
  seed: 1
  pretraining:
    sources: {mesh_in_water: {share: 0}}
    optimiser: {rate: 0.0012}
    steps: 12000
    seed: 0
    pretraining:
      sources:
        msrb: {share: 34}
        real: {share: 17}
        clear: {share: 16}
        open_water: {share: 0}
        open_water_and_structures: {share: 0}
        mesh: {share: 0}
      optimiser: {rate: 0.003}
      steps: 34000
