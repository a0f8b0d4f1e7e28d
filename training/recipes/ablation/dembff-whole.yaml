extends: dembff-lsui
description: DeMBFF-Net at shipped size, in one stage, to compare the ablations with
pretraining: null
seed: 0
