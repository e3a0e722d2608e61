"""The paper's figures: those of its tables, and those that its text reads off its plots."""

BEAM = {"beamwidth, degrees": 5.3, "peak sidelobe, dB": -9.6}

#: Figure 10: "approximately 0.15" at every separation and SNR.
PAIR_DENOISING_MSE = 0.15
#: Figure 11a gives "over 95%" at 2 degrees; Figure 12a gives 100% above -2 dB. By separation and SNR.
RESOLVED = {(2, 0): 0.95, **{(4, snr_db): 1.0 for snr_db in range(-1, 6)}}
#: Figure 11b, "approximately", at every separation and 0 dB.
PAIR_RMSE = {"ldnadmm": 0.4, "admmnet": 0.6, "admm": 0.8, "omp": 1.0}
HEADLINE_RMSE = {name: {(2, 0): rmse, (4, 0): rmse} for name, rmse in PAIR_RMSE.items()}

#: Tables 3 and 4: the denoiser's converged loss, by channels at 15 layers and by layers at 64 channels.
LOSS_BY_WIDTH = {16: 0.0884, 32: 0.0838, 64: 0.0810, 128: 0.0808}
LOSS_BY_DEPTH = {11: 0.0818, 13: 0.0816, 15: 0.0810, 17: 0.0810, 19: 0.0812}

#: Tables 5 to 7, measured on a turntable: one target, and pairs 2 and 4 degrees apart.
TURNTABLE_SUCCESS = {
    "ldnadmm": (1.0, 0.9804, 1.0),
    "admmnet": (1.0, 0.5882, 0.9020),
    "admm": (0.9608, 0.0196, 0.5686),
    "omp": (1.0, 0.0, 0.8824),
}
TURNTABLE_RMSE = {
    "ldnadmm": (0.2471, 0.2830, 0.3240),
    "admmnet": (0.2961, 0.4584, 0.5037),
    "admm": (0.4627, 0.5585, 0.5827),
    "omp": (0.4588, float("nan"), 0.9364),
}
