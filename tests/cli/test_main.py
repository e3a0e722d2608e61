"""What every command promises: help, one plain error, and files that are whole or untouched."""

import signal
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
import pytest

from sharpline.cli import COMMANDS
from sharpline.cli.interrupt import discard_unfinished
from sharpline.cli.output import open_output


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_an_example(shell, command):
    assert f"  sharpline {command} " in shell.text(command, "--help")


def test_help_imports_no_numpy():
    script = """if True:
        import contextlib, sys
        from sharpline.cli import COMMANDS, main
        for command in COMMANDS:
            with contextlib.suppress(SystemExit):
                main([command, "--help"])
        sys.exit("numpy" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("freq missing.csv", "missing.csv: No such file"),
        ("freq examples", "Is a directory"),
        ("freq nan.npy", "NaN"),
        ("freq pickle.npy", "pickled"),
        ("freq tall.npy", "--transpose"),
        ("freq examples/two_tones.csv --method best", "unknown method 'best'"),
        ("freq examples/two_tones.csv --count two", "--count"),
        ("freq examples/two_tones.csv --hop 4", "--hop goes with --frame"),
        ("freq examples/two_tones.csv --frame 100", "longer than the recording"),
        ("freq examples/two_tones.csv --device cuda", "CPU only"),
        ("freq examples/two_tones.csv --plot out.txt", ".png"),
        ("freq examples/two_tones.csv --output nowhere/out.csv", "does not exist"),
        ("freq nan.npy --output nan.npy", "already in use"),
        ("doa examples/two_sources.csv", "--ula"),
        ("doa examples/two_sources.csv --ula 8", "8 elements"),
        ("doa examples/two_sources.csv --positions 0 1 2", "--wavelength"),
        ("doa examples/two_tones.csv --ula 64", "real numbers"),
        ("doa tall.npy --ula 3", "--rows snapshots"),
        ("doa tall.npy --ula 40", "--transpose"),
        ("radar tall.npy --config examples/radar.toml", "shape (40, 3)"),
        ("radar tall.npy --config examples/two_tones.csv", "profileCfg"),
        ("image tall.npy", "--plot"),
        ("limits --samples 64 --snr nan", "finite"),
        ("simulate freq --frequency 100", "half the sample rate"),
    ],
)
def test_bad_input_gets_one_plain_message(shell, command, cause):
    np.save("nan.npy", [1.0, np.nan] * 8)
    np.save("pickle.npy", np.array([{}, 1]))
    np.save("tall.npy", np.ones((40, 3), complex))
    assert cause in shell.refusal(command)


def test_existing_files_survive_a_run_that_fails_midway(shell):
    signals = np.exp(1j * np.outer(np.ones(40), np.arange(16)))
    signals[-1, 3] = np.nan
    np.save("x.npy", signals)
    for name in ("out.csv", "out.png"):
        Path(name).write_text("old")
    assert "counting from 16" in shell.refusal("freq x.npy --method ml --count 1 -o out.csv --plot out.png")
    assert Path("out.csv").read_text() == Path("out.png").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["examples", "out.csv", "out.png", "x.npy"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("work", ["time.sleep(600)", "hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)"])
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_python_and_compiled_work_and_leaves_no_file(tmp_path, work, number, status):
    script = f"""if True:
        import hashlib, signal, sys, time
        from sharpline.cli import main, methods, output
        def run(args):
            with output.open_output(args):
                print("working", flush=True)
                {work}
        methods.run = run
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.exit(main())
    """
    command = [sys.executable, "-c", script, "methods", "--output", tmp_path / "out.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            assert list(tmp_path.iterdir())
            process.send_signal(number)
            assert process.wait(timeout=60) == status
        finally:
            process.kill()
        assert b"Traceback" not in process.stderr.read()
    assert not list(tmp_path.iterdir())


def test_a_forced_exit_closes_files_before_deleting_them_as_windows_requires(tmp_path, monkeypatch):
    def unlink(path, missing_ok=False, unlink=Path.unlink):
        if not output.stream.closed:
            raise PermissionError(13, "The file is being used by another process")
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", unlink)
    with pytest.raises(KeyboardInterrupt), open_output(Namespace(output=tmp_path / "out.csv", format=None)) as output:
        discard_unfinished()
        assert not list(tmp_path.iterdir())
        raise KeyboardInterrupt


@pytest.mark.parametrize("when", ["before", "during", "between"])
def test_a_lost_scheduler_is_one_plain_message(when):
    distributed = pytest.importorskip("distributed")
    script = """if True:
        import sys, numpy
        from sharpline.cli import estimating, main, methods
        def wait():
            print("connected", flush=True)
            sys.stdin.readline()
        def blocks():
            if when == "between":
                wait()
            yield [0], numpy.ones((2, 8))
        def estimate(samples):
            if when == "during":
                print("connected", flush=True)
            return samples.compute()  # there is no worker, so this waits
        when, address = sys.argv[1:]
        estimating._CONNECT_SECONDS = 2
        methods.run = lambda args: list(estimating.estimate_blocks(blocks(), estimate, address))
        sys.exit(main(["methods"]))
    """
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=0, **local) as cluster:
        address = cluster.scheduler_address
        if when == "before":
            cluster.close()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([sys.executable, "-c", script, when, address], text=True, **pipes) as process:
            try:
                process.stdout.readline()
                cluster.close()
                said = process.communicate("\n", timeout=120)[1]
            finally:
                process.kill()
    fate = "cannot reach" if when == "before" else "lost"
    assert (process.returncode, said) == (2, f"sharpline: error: {fate} the Dask scheduler at {address}\n")


def test_commands_can_be_piped():
    command = [sys.executable, "-m", "sharpline"]
    made = subprocess.run([*command, "simulate", "freq", "--frequency", "-0.25"], capture_output=True, check=True)
    found = subprocess.run([*command, "freq", "-", "--format", "csv"], input=made.stdout, capture_output=True)
    assert float(found.stdout.splitlines()[1].split(b",")[1]) == pytest.approx(-0.25, abs=1e-3)


def test_methods_lists_what_each_is_for(shell):
    listed = {entry["name"]: entry for entry in shell.json("methods")["methods"]}
    assert (listed["swinfreq"]["frequencies"], listed["swinfreq"]["directions"]) == (True, False)
    assert "ldnadmm" in shell.text("methods")
