import csv
import io
from pathlib import Path

import numpy as np
import pytest

N = np.arange(64)


def noise(*shape):
    return 0.01 * np.random.default_rng(0).normal(size=shape)


def test_the_example_holds_two_tones_within_one_bin(shell):
    content = shell.json("freq examples/two_tones.csv")
    (result,) = content["results"]
    assert (content["unit"], result["count"]) == ("Hz", 2)
    assert [line["frequency"] for line in result["components"]] == pytest.approx([100, 108], abs=1)
    assert {"frequency_std", "amplitude", "phase", "probability"} < set(result["components"][0])
    assert "frequency (Hz)" in shell.text("freq examples/two_tones.csv")


def test_a_batch_as_csv_keeps_signals_without_lines(shell):
    tones = np.linspace(-0.4, 0.4, 40)
    signals = np.exp(2j * np.pi * np.outer(tones, N)) + noise(40, 64) + 1j * noise(40, 64)[::-1]
    signals[7] = 0
    np.save("x.npy", signals)
    shell.text("freq x.npy --fs 10 --max-count 1 --method ml --workers 1 --output out.csv")
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text())))
    assert [int(row["signal"]) for row in rows] == list(range(40))
    assert (rows[7]["count"], rows[7]["frequency"]) == ("0", "")
    del rows[7]
    assert [float(row["frequency"]) for row in rows] == pytest.approx(np.delete(10 * tones, 7), abs=0.01)


def test_an_empty_cell_does_not_shift_the_tone(shell):
    cells = [f"{value:.5f}" for value in np.cos(2 * np.pi * 0.2 * N + 1) + noise(64)]
    cells[20:23] = ["", "", ""]
    Path("x.csv").write_text("n,V\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells)))
    assert shell.values("phase", "freq x.csv") == pytest.approx([1], abs=0.02)


def test_a_negative_band_in_exponent_form(shell):
    np.save("x.npy", np.exp(-2j * np.pi * 0.2 * N) + 3 * np.exp(2j * np.pi * 0.3 * N) + noise(64))
    assert shell.values("frequency", "freq x.npy --band -3e-1 -1e-1 --count 1") == pytest.approx([-0.2], abs=1e-3)


def test_names_stay_text_in_csv_and_pictures(shell):
    columns = np.cos(np.outer(N, [1, 2])) + noise(64, 2)
    np.savetxt("$x_{$.csv", columns, delimiter=",", header="=SUM(A1),@b", comments="")
    out = shell.text("freq $x_{$.csv --column all --count 1 --format csv --plot out.svg")
    assert [row[0] for row in csv.reader(io.StringIO(out))] == ["channel", "'=SUM(A1)", "'@b"]
    assert "$x_{$.csv" in Path("out.svg").read_text()


def test_tracking_follows_a_sweep_in_raw_iq(shell):
    t = np.arange(6400) / 1000
    sweep = 3000 * np.exp(2j * np.pi * (-100 * t + 2 * t**2))
    np.rint(sweep.view(float)).astype("<i2").tofile("x.ci16")
    results = shell.json("freq x.ci16 --fs 1000 --frame 64 --hop 128 --count 1 --method ml --plot track.png")["results"]
    times = np.array([result["time_s"] for result in results])
    assert times == pytest.approx(0.0315 + 0.128 * np.arange(50))
    assert [result["components"][0]["frequency"] for result in results] == pytest.approx(-100 + 4 * times, abs=0.01)
    assert Path("track.png").read_bytes().startswith(b"\x89PNG")


def test_a_dask_scheduler_gives_the_local_answer(shell):
    distributed = pytest.importorskip("distributed")
    np.save("x.npy", np.cos(np.outer(np.linspace(0.5, 2.5, 20), N)) + noise(20, 64))
    options = {"n_workers": 1, "processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        remote = shell.json(f"freq x.npy --method ml --scheduler {cluster.scheduler_address}")
        assert cluster.scheduler.n_tasks > 0
    assert remote == shell.json("freq x.npy --method ml")


def test_an_oscilloscope_export(shell, shared):
    path = shared / "formats/scope/rigol_DS2072A-1.csv"
    lines = shell.json("freq", path, "--column CH1")["results"][0]["components"]
    assert all(0 <= line["frequency"] <= 100_000 for line in lines)
    lines = [line for line in lines if not line["decay"]]  # the first sample lies before its edge, which is a transient
    square_wave = [(line["frequency"], line["amplitude"] / lines[0]["amplitude"]) for line in lines[:5]]
    np.testing.assert_allclose(square_wave, [(1000 * k, 1 / k) for k in range(1, 10, 2)], rtol=0.01)


def test_eight_minutes_of_mains(shell, shared):
    results = shell.json("freq", shared / "mains/mains.wav", "--frame 400 --hop 4000 --count 1")["results"]
    assert len(results) == 49
    assert all(49.96 < result["components"][0]["frequency"] < 50.05 for result in results)


def test_a_light_curve_gives_its_period_in_days_and_heeds_its_errors(shell):
    rng = np.random.default_rng(3)
    days, error = np.sort(rng.uniform(0, 60, 120)), np.where(np.arange(120) % 2, 0.01, 3.0)
    magnitude = 12 + 0.2 * np.sin(2 * np.pi * days / 1.37) + error * rng.normal(size=120)
    np.savetxt("star.csv", np.c_[days, magnitude, error], delimiter=",", header="time,mag,err", comments="")
    command = "freq star.csv --time-unit d --column mag --unit per-day --periods --band 0.5 5"
    assert shell.values("frequency", command, "--sigma err") == pytest.approx([1 / 1.37], abs=1e-3)
    assert shell.values("period", command, "--sigma err") == pytest.approx([1.37], abs=2e-3)
    assert shell.values("frequency", command) == []


def test_a_shaft_is_shown_in_rpm(shell):
    np.save("x.npy", np.cos(2 * np.pi * 0.25 * N) + noise(64))
    assert shell.values("frequency", "freq x.npy --fs 100 --unit rpm") == pytest.approx([1500], abs=1)
    assert "--fs" in shell.refusal("freq x.npy --unit rpm")


def test_rows_as_snapshots_share_their_lines(shell):
    np.save("x.npy", np.cos(2 * np.pi * np.outer([0.1, 0.3], N)) + noise(2, 64))
    assert shell.values("frequency", "freq x.npy --rows snapshots") == pytest.approx([0.1, 0.3], abs=1e-3)
