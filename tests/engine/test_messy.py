"""The five promises, on signals with any mix of shapes, colours, trends, levels and sampling."""

from collections import Counter

from benchmarks.messy import broken_promises, draw

SEEDS = range(5000, 5160)


def test_the_promises_hold():
    broken = Counter(
        name for seed in SEEDS for name in broken_promises(draw(seed, lengths=(24, 64, 100, 256, 700, 2049)))
    )
    assert broken["nothing_is_hidden"] == broken["never_blinder_than_the_fft"] == 0
    # Noise can always mimic a line or hide one, so these hold as often as their probabilities say, and no more.
    assert max(broken.values(), default=0) <= 0.05 * len(SEEDS), broken
