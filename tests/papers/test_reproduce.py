import importlib.util

import numpy as np
import pytest
from matplotlib.image import imread

from sharpline import InputError, simulate
from sharpline.cli import main
from sharpline.cli import reproduce as command
from sharpline.papers import Score, Table, reproduce
from sharpline.papers.control import CONTROL
from sharpline.papers.ldnadmm import protocol, sweeps, trials
from sharpline.papers.run import PAPERS
from sharpline.papers.settings import Settings

ABOUT_NO_METHOD = {"beam"}


@pytest.mark.parametrize(("paper", "name"), [(paper, name) for paper in PAPERS for name in PAPERS[paper]])
def test_every_experiment_runs_with_auto_in_every_table(paper, name, tmp_path, monkeypatch):
    monkeypatch.setattr(sweeps, "QUICK_STEPS", 1)
    (report,) = reproduce(paper, name, quick=True, trials=3, output=tmp_path)
    assert report.tables
    for table in report.tables:
        assert name in ABOUT_NO_METHOD or any(row.startswith("auto") for row in table.rows)
    assert (tmp_path / f"{name}.md").read_text(encoding="utf-8") == report.markdown()
    if report.draw:
        assert imread(tmp_path / f"{name}.png").std() > 0.05
    assert name in command.__doc__


def test_the_beam_is_the_published_one(capsys):
    assert main(["reproduce", "ldnadmm", "--only", "beam"]) == 0
    assert "| 12 elements | 5.3 | -9.5 |\n| 12 elements (published) | 5.3 | -9.6 |" in capsys.readouterr().out


def test_an_experiments_figures_depend_on_the_seed_and_not_on_what_ran_before():
    def figures(only, seed):
        return list(reproduce("swinfreq", only, trials=3, seed=seed))[-1].markdown()

    assert figures(["sidelobes"], 0) == figures(["invariance", "sidelobes"], 0) != figures(["sidelobes"], 1)


def test_given_scenes_are_scored_against_their_own_truth(tmp_path):
    scenes = simulate.line_pairs(4, 5, 60, seed=0)
    truth = [scenes.location, scenes.location + 0.03]
    np.savez(tmp_path / "scenes.npz", label_db=[7, 8], samples=[scenes.samples] * 2, frequency=truth)
    (report,) = reproduce("swinfreq", "psnr", scenes=tmp_path / "scenes.npz")
    scores = report.tables[0].rows["auto"]
    assert scores[7].value > 50
    assert scores[8].value < 22


@pytest.mark.parametrize("real", [False, True])
def test_a_given_file_is_imaged(real, tmp_path, capsys):
    pulses = simulate.line_pairs(6, 2, 20, length=32, seed=0).samples
    np.save(tmp_path / "pulses.npy", pulses.real if real else pulses)
    arguments = ["--only", "imaging", "--pulses", str(tmp_path / "pulses.npy"), "-o", str(tmp_path / "out")]
    assert main(["reproduce", "swinfreq", *arguments]) == 0
    assert "6 given pulses of 32 samples" in capsys.readouterr().out
    assert (tmp_path / "out" / "imaging.png").exists()


def test_experiments_that_need_pytorch_say_so_without_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    for paper, name in (("swinfreq", "parameters"), ("ldnadmm", "sweeps")):
        assert "sharpline[train]" in next(reproduce(paper, name)).markdown()


@pytest.mark.parametrize(
    ("paper", "options", "message"),
    [
        ("deepfreq", {}, "unknown paper"),
        ("swinfreq", {"only": ["beam"]}, "no experiment 'beam'"),
        ("swinfreq", {"trials": 1}, "at least 2"),
        ("swinfreq", {"pulses": np.ones(64)}, "matrix of pulses"),
        ("swinfreq", {"scenes": __file__}, "not a .npz file"),
        ("ldnadmm", {"scenes": __file__}, "only by swinfreq"),
    ],
)
def test_bad_requests_are_refused_before_any_work(paper, options, message):
    with pytest.raises(InputError, match=message):
        reproduce(paper, **options)


def test_a_table_prints_margins_gaps_and_only_the_chosen_columns():
    table = Table("Title", "x", printed=[1, 3])
    for column, score in {1: Score(0.5, 0.011), 2: Score(1), 3: Score(np.nan)}.items():
        table.add("ours", column, score)
    table.add_published({"theirs": {3: 0.25, 4: 1}})
    assert table.markdown().splitlines()[2:] == [
        "| x | 1 | 3 |",
        "| --- | ---: | ---: |",
        "| ours | 0.50 ± 0.01 | - |",
        "| theirs (published) |  | 0.25 |",
    ]


def test_intervals_cover_the_truth():
    rng = np.random.default_rng(0)
    shares = [Score.share(rng.random(100) < 0.98) for _ in range(1000)]
    assert np.mean([abs(value - 0.98) < margin for value, margin in shares]) > 0.93
    errors = [Score.rms(rng.normal(0, 3, (200, 2))) for _ in range(1000)]
    assert np.mean([abs(value - 3) < margin for value, margin in errors]) == pytest.approx(0.95, abs=0.025)


def test_the_control_passes_a_fixed_separation_more_often_than_a_drawn_one():
    settings = Settings(500, False, np.random.default_rng(0))
    table = Table("Resolved", "separation")
    for gap in (2, protocol.ANY_SEPARATION):
        angles = protocol.angles(gap, settings)
        scenes = simulate.direction_scenes(angles, 10, zero_phase=True, seed=settings.rng)
        trials.score(trials.control(scenes, angles), angles, gap, table)
    fixed, drawn = table.rows[CONTROL].values()
    assert fixed.value > 0.95
    assert drawn.value < 0.85
