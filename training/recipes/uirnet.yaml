description: Shipped UIR-Net, which removes marine snow, in a stream by its motion
credits:
  - "LSUI (Peng, Zhu and Bian, IEEE TIP 2023), 2100 pairs: citation asked; its repository is MIT; no separate data licence"
  - "RoboSub frames (Montana State RoboCatz, AVBotz and Beaver AUV), 276: MIT"
  - "OceanDark (Marques, Albu and Hoeberechts), 74 frames: terms not stated"
  - "Brackish (Pedersen et al., CVPRW 2019), 20 frames: CC BY 4.0"
  - "RUIE (Liu et al., IEEE TCSVT 2020), 100 frames: terms not stated"
  - "Photographs from GB82 (CC0), the Kodak suite (unrestricted) and CLIC 2025 (Unsplash licence), 79"
  - "Particles from half a second of MBARI's video (mbari-org/deepsea-ai): its repository is Apache-2.0"
  - "Snow from this project's synthesis"
pretraining: uirnet-still
particles: {video: vehicle/snow.mp4, box: [300, 0, 1000, 480]}
sources:
  reefs:
    target: lsui/train/input
    degrade: {recolour: 0.3, night: 0.25, crisp: 0.3, grey: 0.08}
    motion: &motion
      objects: 0.4
      parallax: 0.7
      structures: 0.15
      swimmers: 0.2
      ripples: 0.17
      overlay: 0.08
      flicker: 0.4
      interlacing: 0.05
      codec: 0.7
      real_snow: 0.55
      dim_snow: 0.3
      bright_snow: 0.15
    share: 3
  robots: {target: vehicle/train, degrade: {recolour: 0.3, night: 0.25, grey: 0.08}, motion: *motion, share: 4}
  sharp: {target: clear/train, degrade: {murky: 0.7, night: 0.2, grey: 0.08}, motion: *motion, share: 2}
  deep_water: {target: vehicle/train, degrade: {open_water: 0.5, night: 1, unlit: 1}, motion: *motion, share: 1}
validation:
  task1: {target: lsui/val/target, degrade: {msrb1: 1}}
  task2: {target: lsui/val/target, degrade: {msrb2: 1}}
  clear: {target: lsui/val/target}
validation_limit: 30
sampling: {crop: 80, window: 80, zoom: [0.6, 1.5], longest: 1024}
loss: {log_mse: 1, ceiling_db: 45}
optimiser: {name: muon, rate: 0.002, weight_decay: 0.03, warmup: 0.02}
batch: 16
steps: 22000
half_weights: true
