"""The authors' figures, by method and test point."""

LABELS_DB: tuple[float, ...] = (-10, 0, 10, 20, 30, 40)
SEPARATIONS_BINS = (0.3, 0.4, 0.5, 0.6, 0.8, 1.0)


def _at(points: tuple, **rows: tuple) -> dict[str, dict[float, float]]:
    return {name: dict(zip(points, row, strict=True)) for name, row in rows.items()}


PARAMETERS = {"swinfreq": 250_000, "cvswinfreq": 260_000, "cresfreq": 282_000}  #: rounded
PSNR = _at(
    LABELS_DB,
    swinfreq=(20.58, 23.58, 28.50, 32.61, 35.33, 36.40),
    cvswinfreq=(20.53, 23.35, 28.14, 31.93, 34.22, 34.86),
    cresfreq=(20.55, 23.40, 27.50, 30.27, 31.63, 32.12),
)
SSIM = _at(LABELS_DB, swinfreq=(0.605, 0.838, 0.924, 0.952, 0.958, 0.960))
DIP_TEST = _at(
    SEPARATIONS_BINS,
    swinfreq=(0.40, 0.67, 0.86, 0.96, 0.98, 0.99),
    cvswinfreq=(0.47, 0.72, 0.85, 0.93, 0.97, 0.99),
    cresfreq=(0.38, 0.62, 0.81, 0.95, 0.98, 0.99),
)
