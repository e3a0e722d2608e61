from pathlib import Path

import numpy as np
import pytest

import sharpline as sl

HALF_WAVES = np.array([0, 3, 5, 6, 9, 10, 11, 13, 14, 15, 17, 19])
SPARSE = "--array " + ",".join(map(str, HALF_WAVES))


def snapshots(angles, rows, seed=0):
    rng = np.random.default_rng(seed)
    waves = np.exp(1j * np.pi * np.outer(np.sin(np.radians(angles)), HALF_WAVES))
    phases = np.exp(2j * np.pi * rng.random((rows, len(angles))))
    return phases @ waves + 0.02 * rng.normal(size=(rows, 24)).view(complex)


def test_the_example_holds_two_sources_within_one_beam(shell):
    found = shell.values("angle_deg", "doa examples/two_sources.csv --ula 12 --plot out.pdf")
    assert found == pytest.approx([-2, 3], abs=0.7)
    assert Path("out.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("geometry", "angle"),
    [
        (SPARSE, 20),
        (f"{SPARSE} --sign -1", -20),
        (f"--positions {' '.join(map(str, 2 * HALF_WAVES - 19))} --wavelength 4", 20),
        (f"--positions {','.join(map(str, 2 * HALF_WAVES - 19))} --wavelength 4", 20),
    ],
)
def test_ways_to_describe_an_array(shell, geometry, angle):
    np.save("y.npy", snapshots([20], 1))
    assert shell.values("angle_deg", f"doa y.npy {geometry} --count 1") == pytest.approx([angle], abs=0.1)


def test_rows_are_scenes_or_looks_in_any_format(shell):
    y = snapshots([-10, 25], 6)
    np.save("y.npy", y)
    np.save("columns.npy", y.T)
    np.savetxt("y.csv", y, delimiter=",")
    np.savetxt("pairs.csv", y.view(float), delimiter=";")
    for file in ("y.npy", "y.csv", "pairs.csv --iq", "columns.npy --transpose"):
        assert len(shell.json(f"doa {file} {SPARSE} --rows independent")["results"]) == 6
        assert shell.values("angle_deg", f"doa {file} {SPARSE} --rows snapshots") == pytest.approx([-10, 25], abs=0.1)


def test_a_table_with_a_column_of_positions(shell):
    table = np.column_stack([HALF_WAVES, snapshots([20], 1).view(float).reshape(12, 2)])
    np.savetxt("y.csv", table, delimiter=",", header="position,re,im")
    assert shell.values("angle_deg", f"doa y.csv {SPARSE} --count 1") == pytest.approx([20], abs=0.1)


def test_calibration_removes_channel_errors(shell):
    gains = np.exp(np.random.default_rng(1).normal(size=12) * (0.2 + 1j))
    np.save("corner.npy", gains * snapshots([15], 50))
    np.save("scene.npy", gains * snapshots([-30], 1, seed=2))
    shell.text(f"calibrate corner.npy {SPARSE} --angle 15 --output cal.json")
    assert shell.values("angle_deg", f"doa scene.npy {SPARSE} --calibration cal.json") == pytest.approx([-30], abs=0.2)
    assert "other element positions" in shell.refusal("doa scene.npy --ula 12 --calibration cal.json")


def test_two_reflectors_on_a_cascade_radar(shell, shared):
    found = shell.values("angle_deg", "doa", shared / "radar-cascade/two_reflectors.mat", "--ula 86 --count 2")
    assert found == pytest.approx([0, 7], abs=0.2)


@pytest.mark.parametrize("array", ["--rectangular 4 3", "--circular 9 0.7", "--geometry places.csv --wavelength 4"])
def test_arrays_in_space(shell, array):
    places = np.random.default_rng(0).uniform(0, 5, (10, 3))
    np.savetxt("places.csv", places[:, ::-1], "%.5f", ";", header="Z (mm);Y (mm);X (mm)", comments="Our array\n")
    shell.text(f"simulate doa {array} --angle -35 --elevation 25 --snr 40 -o y.npy")
    (source,) = shell.json(f"doa y.npy {array} --plot sky.png")["results"][0]["components"]
    assert (source["angle_deg"], source["elevation_deg"]) == pytest.approx((-35, 25), abs=0.5)
    assert "elevation (deg)" in shell.text(f"doa y.npy {array}")
    assert "elevation" in shell.text(f"limits {array} --snr 20 --trials 10")
    if "geometry" in array:
        found = sl.estimate_directions(np.load("y.npy"), sl.SensorArray(places, wavelength=4))
        assert found.angle_deg == pytest.approx([source["angle_deg"]], abs=0.01)
