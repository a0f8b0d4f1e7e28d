# The networks that release 0.1 shipped under each name, which its fine-tuning checkpoints fit.
dembff:
  architecture: dembff
  config: {widths: [24, 48, 96], blocks: 1, bottleneck: 2, predicts: correction, slim: true,
           thumbnail_fold: 4, hidden: 256, maps: true}
uirnet:
  architecture: uirnet
  config: {widths: [16, 16, 32, 48, 64], stages: 2, slim: true, fold: 2, working_pixels: 307200}
student:
  architecture: dembff
  config: {widths: [32, 32, 32, 48, 64], blocks: 1, bottleneck: 1, predicts: both, slim: true, fold: 4,
           thumbnail_fold: 4, hidden: 256, maps: true, working_pixels: 307200, floor_window: 41}
