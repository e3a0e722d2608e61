import tracemalloc

import numpy as np
import pytest

import sharpline as sl
from sharpline.api.tracking import frame_blocks

N = np.arange(2560)
NOISE = 0.01 * np.random.default_rng(0).normal(size=N.size)


def test_a_second_line_appears_halfway():
    x = np.cos(2 * np.pi * 0.1 * N) + (N >= 1280) * np.cos(2 * np.pi * 0.3 * N) + NOISE
    track = sl.track_frequencies(x, 100, frame=64, method="ml", false_alarm=1e-4)
    assert track.time[[0, -1]] == pytest.approx([0.315, 25.275])
    assert track.lines.count.tolist() == [1] * 20 + [2] * 20
    assert track.lines.frequency[:, 0] == pytest.approx(10, abs=0.02)
    assert track.lines[30].frequency[1] == pytest.approx(30, abs=0.02)
    assert "20 more frames" in str(track)


def test_frames_that_are_mostly_gaps_are_left_out():
    x = np.ma.masked_array(np.cos(2 * np.pi * 0.1 * N) + NOISE, (N >= 120) & (N < 250))[:384]
    track = sl.track_frequencies(x, frame=64, count=1, method="ml")
    assert track.time.tolist() == [31.5, 95.5, 287.5, 351.5]
    assert track.lines.frequency[:, 0] == pytest.approx(0.1, abs=1e-3)


def test_a_long_integer_recording_is_converted_a_block_at_a_time(tmp_path):
    with (tmp_path / "long.ci16").open("wb") as file:
        file.truncate(2**28)
    tracemalloc.start()
    source = sl.load(tmp_path / "long.ci16").source
    frames = sum(len(time) for time, _ in frame_blocks(source, None, frame=64, hop=2**16))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert frames == 2**10
    assert peak < 2**27


def test_a_chirp_and_a_decay_are_followed_within_each_frame(tmp_path):
    time = N / 1000
    x = (
        np.cos(2 * np.pi * (50 * time + 40 * time**2))
        + 3 * np.exp(-1.5 * time) * np.cos(2 * np.pi * 400 * time)
        + NOISE
    )
    track = sl.track_frequencies(x, 1000, frame=256, max_count=2)
    np.testing.assert_allclose(track.lines.frequency[:, 0], 50 + 80 * track.time, atol=0.1)
    np.testing.assert_allclose(track.lines.chirp[:, 0], 80, atol=2)
    np.testing.assert_allclose(track.lines.decay[:5, 1], 1.5, atol=0.1)
    strokes = np.array(track.plot(tmp_path / "a.png").axes[0].collections[-1].get_segments())
    np.testing.assert_allclose(strokes[..., 1], 50 + 80 * strokes[..., 0], atol=0.3)
