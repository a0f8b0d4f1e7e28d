extends: uirnet-still
description: UIR-Net at shipped size, in one stage, to compare the ablations with
sources: {mesh: {share: 20}, worn_mesh: null}
optimiser: {rate: 0.0012}
pretraining: null
seed: 0
