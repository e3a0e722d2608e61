import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sharpline as sl
from sharpline.io import dca1000_files
from sharpline.radar.config import RadarConfig
from sharpline.radar.frames import load_radar, open_frames

CFG = """% Platform:xWR68xx
channelCfg 15 7 0
adcbufCfg -1 0 0 1 1
profileCfg 0 60 20 5 60 0 0 40 1 64 2000 0 0 30
chirpCfg 0 0 0 0 0 0 0 1
chirpCfg 1 1 0 0 0 0 0 2
chirpCfg 2 2 0 0 0 0 0 4
frameCfg 0 2 16 0 100 1 0
"""
RADAR = RadarConfig(
    start_frequency_ghz=77,
    slope_mhz_per_us=30,
    sample_rate_msps=2,
    chirp_period_us=60,
    tx=(0, 4),
    rx=(0, 1, 2, 3),
    samples=64,
    loops=16,
)
# Range and Doppler in cycles per sample and per loop, the sines across and up, and amplitude.
SCENE = [(0.13, 0, 0.3, 0.2, 900), (0.37, 0.21, -0.5, -0.3, 500)]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cubes(config=RADAR, scene=SCENE, frames=3):
    shape = (frames, config.loops, len(config.tx) * len(config.rx), config.samples)
    _, loop, element, sample = np.indices(shape)
    values = np.random.default_rng(0).normal(0, 30, (*shape, 2)) @ [1, 1j]
    for beat, doppler, across, up, amplitude in scene:
        cycles = beat * sample + doppler * (loop + element // len(config.rx) / len(config.tx))
        values += amplitude * np.exp(2j * np.pi * (cycles + (config.places(config.samples) @ (across, up))[element]))
    return np.round(values * config.channel_gains[:, None])


def words(values, lanes=2, reordered=False):
    if lanes == 4:
        values = values.reshape(-1, 4, values.shape[-1]).swapaxes(1, 2)
    groups = values.reshape(-1, lanes)
    return np.stack([groups.real, groups.imag], axis=2 if reordered else 1).astype("<i2").ravel()


def opened(stored, config=RADAR, name="adc.bin", **options):
    Path(name).write_bytes(bytes(stored.data))
    return open_frames(load_radar(name, config, **options), config)


def holds(frames, expected, *notes):
    np.testing.assert_array_equal(list(frames), expected)
    assert len(frames.notes) == len(notes)
    assert all(part in note for part, note in zip(notes, frames.notes, strict=True))


@pytest.mark.parametrize("samples", [64, 63])
@pytest.mark.parametrize("lanes", [2, 4])
def test_the_echoes_show_whether_the_recorder_reordered(lanes, samples):
    config = replace(RADAR, lanes=lanes, samples=samples)
    truth = cubes(config)
    holds(opened(words(truth, lanes), config), truth)
    holds(opened(words(truth, lanes, reordered=True), config, "other.bin"), truth, "reordered")


def test_an_echo_that_fits_both_orders_needs_the_option():
    truth = cubes(scene=[(0.25, 0, 0.3, 0, 900)])
    with pytest.raises(sl.InputError, match="--reordered"):
        opened(words(truth, reordered=True))
    holds(opened(words(truth, reordered=True), name="a.bin", reordered=True), truth)
    holds(opened(words(truth), replace(RADAR, reordered=False), "b.bin"), truth)


def test_noise_is_read_as_sent_and_says_so():
    truth = cubes(scene=[])
    holds(opened(words(truth)), truth, "no echo shows")


def test_the_antennas_coupling_shows_swapped_i_and_q():
    truth = cubes(scene=[*SCENE, (0.04, 0, 0, 0, 3000)])
    swapped = truth.imag + 1j * truth.real
    holds(opened(words(swapped)), truth, "I and Q are swapped")
    holds(open_frames(load_radar("adc.bin", RADAR, iq_order="iq"), RADAR), swapped)
    holds(open_frames("adc.bin", replace(RADAR, settle_iq=False)), swapped)


def test_the_receivers_filter_shows_the_order_without_coupling():
    spectrum = np.fft.fft(cubes())
    spectrum[..., -7:] *= 0.3
    truth = np.round(np.fft.ifft(spectrum))
    holds(opened(words(truth.imag + 1j * truth.real)), truth, "swapped")
    wall = truth + np.round(2000 * np.exp(2j * np.pi * 0.94 * np.arange(64)))
    holds(opened(words(wall), name="wall.bin"), wall)


def test_echoes_in_the_image_band_show_swapped_i_and_q():
    truth = cubes()
    holds(opened(words(truth.imag + 1j * truth.real), replace(RADAR, image_band=True)), truth, "swapped")


@pytest.mark.parametrize("echo", [(0.85, 0, 0, 0, 900), (0.95, 0.2, 0, 0, 900)])
def test_a_far_echo_is_not_taken_for_a_swap(echo):
    truth = cubes(scene=[echo])
    holds(opened(words(truth)), truth)


def test_an_unfinished_frame_is_left_out():
    truth = cubes()
    holds(opened(words(truth).view("u1")[:-1001]), truth[:2], "31,767 bytes are left out")
    with pytest.raises(sl.InputError, match="--unfinished"):
        sl.load("adc.bin", format="dca1000", samples_per_chirp=64)
    assert sl.load("adc.bin", format="dca1000", samples_per_chirp=64, unfinished=True).samples.shape == (95, 4, 64)


def test_a_wrong_chirp_length_does_not_pass_for_an_unfinished_recording():
    stored = words(cubes(scene=[(0.13, 0, 0.3, 0, 900), (0.31, 0, -0.5, 0, 900), (0.42, 0, 0.1, 0, 900)]))
    with pytest.raises(sl.InputError, match="configuration seems wrong"):
        opened(stored, replace(RADAR, samples=58), reordered=False)
    assert len(opened(stored, replace(RADAR, samples=58), "b.bin", reordered=False, unfinished=True)) == 3


def split(stored, pattern, size):
    data = stored.tobytes()
    for number, start in enumerate(range(0, len(data), size)):
        Path(pattern.format(number)).write_bytes(data[start : start + size])


def test_a_split_recording_is_joined_in_order():
    truth = cubes()
    split(words(truth), "run_Raw_{}.bin", 6 * 1456)
    holds(open_frames("run_Raw_0.bin", RADAR), truth, "12 files")
    with pytest.raises(sl.InputError, match=r"continues run_Raw_0\.bin"):
        open_frames("run_Raw_1.bin", RADAR)
    Path("run_Raw_3.bin").unlink()
    with pytest.raises(sl.InputError, match=r"run_Raw_3\.bin is missing"):
        open_frames("run_Raw_0.bin", RADAR)


def test_other_numbered_files_are_joined_only_at_the_recorders_size(monkeypatch):
    truth = cubes()
    split(words(truth), "walk_{}.bin", 32768)
    holds(open_frames("walk_0.bin", RADAR), truth[:1])
    monkeypatch.setattr(dca1000_files, "_FULL_PART_BYTES", 32768)
    holds(open_frames("walk_0.bin", RADAR), truth, "3 files")


def with_headers(truth, length=32, reordered=False, content=1):
    header = np.zeros(length, "<i2")
    header[:4], header[9], header[12] = [0x0ADC, 0x0CDA] * 2, length, content << 8 | 15
    if not reordered:
        header = header.reshape(-1, 2, 2).swapaxes(1, 2).ravel()
    chirps = words(truth, reordered=reordered).reshape(-1, 512)
    return np.hstack([np.tile(header, (len(chirps), 1)), chirps]).ravel()


def test_chirp_headers_are_left_out():
    truth = cubes()
    holds(opened(with_headers(truth)), truth, "header of 64 bytes")
    holds(opened(with_headers(truth, 28, reordered=True), name="b.bin"), truth, "header of 56 bytes", "reordered")


@pytest.mark.parametrize(
    ("damage", "config", "message"),
    [
        (lambda truth: with_headers(truth)[100:], RADAR, "middle of a chirp"),
        (lambda truth: np.delete(with_headers(truth), np.s_[5000:5728]), RADAR, "header is missing"),
        (lambda truth: with_headers(truth, content=4), RADAR, "dataFmt 1"),
        (with_headers, replace(RADAR, samples=60), "1,088 bytes apart"),
    ],
)
def test_headers_that_do_not_fit_are_explained(damage, config, message):
    with pytest.raises(sl.InputError, match=message):
        opened(damage(cubes()), config)


def test_spare_chirps_are_skipped():
    config = replace(RADAR, loops=1, spare_chirps=1)
    truth = cubes(config)
    holds(opened(words(np.pad(truth, [(0, 0), (0, 0), (0, 4), (0, 0)])), config), truth)


@pytest.mark.parametrize("board", ["xwr68xx", "xwr68xx_ods", "xwr68xx_aop"])
def test_the_echoes_settle_a_board_that_the_file_leaves_open(board):
    Path("a.cfg").write_text(CFG)
    true = RadarConfig.load("a.cfg", board=board)
    truth = cubes(true)
    frames = opened(words(truth), RadarConfig.load("a.cfg"))
    assert frames.config == true
    holds(frames, truth, *[f"board is an {board}"][: board != "xwr68xx"])


def test_a_board_that_is_named_or_edited_stands_and_a_doubt_is_told():
    Path("a.cfg").write_text(CFG)
    stated, named = RadarConfig.load("a.cfg"), RadarConfig.load("a.cfg", board="xwr68xx")
    other = cubes(RadarConfig.load("a.cfg", board="xwr68xx_ods"))
    for config in named, replace(stated, spacing_mm=2.4), replace(stated, tx=(0, 4, 8)):
        assert open_frames(other, config).config == config
    assert "--board" in open_frames(cubes(stated, scene=[]), stated).notes[0]


def test_the_antennas_of_an_open_board_can_be_replaced_by_fewer():
    Path("a.cfg").write_text(CFG)
    config = replace(RadarConfig.load("a.cfg"), tx=(0, 4), tx_height=None, rx=(0, 1))
    assert open_frames(cubes(config), config).config == config


@pytest.mark.parametrize(
    ("choice", "numbers"), [(slice(1, None), [1, 2]), (range(0, 3, 2), [0, 2]), ([2, 0], [2, 0]), (-1, [2])]
)
def test_a_choice_of_frames(choice, numbers):
    truth = cubes()
    for data in truth, truth.reshape(-1, 4, 64):
        frames = open_frames(data, RADAR, choice)
        assert frames.numbers.tolist() == numbers
        holds(frames, truth[numbers])


@pytest.mark.parametrize("choice", [[3], range(2, 4), slice(5, 9), [], [0.5], slice(0, 2, 0), "all"])
def test_frames_that_are_not_there_are_refused(choice):
    with pytest.raises(sl.InputError, match="has frames 0 to 2"):
        open_frames(cubes(), RADAR, choice)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("name", ["long.bin", "long.npy"])
def test_memory_does_not_grow_with_the_recording(name):
    def resident_kb():
        return int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0])

    truth = cubes(frames=1)
    if name == "long.bin":
        np.tile(words(truth), 1000).tofile(name)
    else:
        np.save(name, np.tile(truth.astype(np.complex64), (500, 1, 1, 1)))
    frames = open_frames(name, RADAR)
    before = resident_kb()
    assert all(frame[-1, -1, -1] == truth[0, -1, -1, -1] for frame in frames)
    assert resident_kb() - before < 8000  # of 32,000


def test_a_real_drive_is_read_the_same_in_every_layout(shared):
    config = RadarConfig.load(shared / "radar-drive" / "drive.toml")
    frames = open_frames(shared / "radar-drive" / "drive.bin", config)
    truth = np.array(list(frames))
    assert not frames.notes
    holds(opened(words(truth.imag + 1j * truth.real, reordered=True), config), truth, "reordered", "swapped")
