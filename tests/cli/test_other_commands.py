import csv
import io
from pathlib import Path

import numpy as np
import pytest

from sharpline.radar import RadarConfig, Reflector, simulate_cube

TI_CONFIG = """channelCfg 15 7 0
adcbufCfg -1 0 1 1 1
profileCfg 0 77 20 5 40 0 0 30 1 64 2000 0 0 30
chirpCfg 0 0 0 0 0 0 0 1
chirpCfg 1 1 0 0 0 0 0 2
chirpCfg 2 2 0 0 0 0 0 4
frameCfg 0 2 32 0 50 1 0
"""


def test_a_dca1000_capture_of_a_board_with_a_raised_transmitter(shell):
    Path("board.cfg").write_text(TI_CONFIG)
    config = RadarConfig.load("board.cfg")
    frames = [
        simulate_cube(config, [Reflector(distance, 2, -25, 1000, elevation_deg=30)], snr_db=-40, seed=0)
        for distance in (2, 2.1)
    ]
    pairs = np.reshape(frames, (-1, 2))
    words = np.rint(np.hstack([pairs.imag, pairs.real])).astype("<i2")
    words.tofile("adc.bin")

    results = shell.json("radar adc.bin --config board.cfg --plot out.png")["results"]
    assert [(result["time_s"], result["count"]) for result in results] == [(0, 1), (0.05, 1)]
    for result, distance in zip(results, (2, 2.1), strict=True):
        point = result["components"][0]
        assert (point["range_m"], point["speed_mps"]) == pytest.approx((distance, 2), abs=0.01)
        assert point["angle_deg"] == pytest.approx(-25, abs=0.2)
    assert "2 points" in shell.text("radar adc.bin --config board.cfg")

    words[: len(words) // 4].tofile("adc.bin")
    assert "not a whole number of frames" in shell.refusal("radar adc.bin --config board.cfg")


def test_simulate_calibrate_and_radar_work_together(shell):
    radar = "--config examples/radar.toml"
    shell.text(f"simulate radar {radar} --reflector 3,0,10 --reflector 6,0,-40,2 --output corner.npy")
    shell.text(f"simulate radar {radar} --reflector 5,-1,30 --output scene.mat")
    shell.text(f"calibrate corner.npy {radar} --angle 10 --range 3 --output cal.json")
    rows = list(csv.DictReader(io.StringIO(shell.text(f"radar scene.mat {radar} --calibration cal.json --format csv"))))
    strongest = max(rows, key=lambda row: float(row["amplitude"]))
    assert (float(strongest["x_m"]), float(strongest["y_m"])) == pytest.approx((2.5, 4.33), abs=0.02)


@pytest.mark.parametrize("name", ["x.csv", "x.npz", "x.mat"])
def test_simulated_tones_keep_their_rate(shell, name):
    shell.text(f"simulate freq --frequency 700 --amplitude 3 --fs 44100 --samples 256 --real -o {name}")
    assert shell.values("frequency", f"freq {name}") == pytest.approx([700], abs=2)


def test_image_saves_profiles_and_a_picture(shell):
    np.save("pulses.npy", np.exp(2j * np.pi * np.outer([-4, 8], np.arange(32)) / 32))
    shell.text("image pulses.npy --bandwidth 150e6 --plot out.png --output out.npz")
    with np.load("out.npz") as saved:
        assert saved["range"][saved["values"].argmax(axis=1)] == pytest.approx([-4, 8], abs=0.02)
    assert Path("out.png").stat().st_size > 0


def test_limits_of_an_array(shell):
    figures = shell.json("limits --ula 8 --spacing 1 --snr 20 --trials 10 --method ml --plot out.png")
    assert (figures["unit"], figures["unambiguous"]) == ("deg", pytest.approx(30))
