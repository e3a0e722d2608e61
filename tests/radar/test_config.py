import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sharpline.errors import InputError
from sharpline.radar.config import RadarConfig

CFG = """% Platform:xWR18xx
sensorStop
channelCfg 15 7 0
adcCfg 2 1
adcbufCfg -1 0 1 1 1
profileCfg 0 77 20 5 60 0 0 40 1 256 5000 0 0 30
chirpCfg 0 0 0 0 0 0 0 1
chirpCfg 1 1 0 0 0 0 0 2
chirpCfg 2 2 0 0 0 0 0 4
frameCfg 0 2 16 0 100 1 0
sensorStart
"""
TOML = """start_frequency_ghz = 77
slope_mhz_per_us = 30
sample_rate_msps = 2
chirp_period_us = 60
tx = [0, 4]
rx = [0, 1, 2, 3]
"""


@pytest.fixture
def read(tmp_path):
    def read(text, suffix=".cfg", **options):
        (tmp_path / f"radar{suffix}").write_bytes(text.encode())
        return RadarConfig.load(tmp_path / f"radar{suffix}", **options)

    return read


def test_a_ti_configuration(read):
    config = read(CFG)
    assert config.start_frequency_ghz == pytest.approx(77.2)  # 5 us up a ramp of 40 MHz/us
    assert (config.chirp_period_us, config.samples, config.loops, config.frame_period_ms) == (80, 256, 16, 100)
    assert (config.lanes, config.iq_order) == (2, "qi")
    assert config.range_bin(256) == pytest.approx(299792458 / (2 * 2.048e9))
    assert config.azimuth_row.tolist() == [0, 1, 2, 3, 8, 9, 10, 11]
    assert config.positions(256)[config.azimuth_row].tolist() == [k / 2 for k in range(8)]


def test_line_ends_case_and_comments_change_nothing(read):
    assert read("\ufeff" + CFG.upper().replace("\n", "  % note\r\n")) == read(CFG)
    assert read("\ufeff" + TOML.replace("\n", "\r\n"), ".TOML") == read(TOML, ".toml")


def test_firing_order_and_the_older_four_lane_board(read):
    config = read(
        CFG.replace("xWR18xx", "xWR14xx").replace("-1 0 1 1 1", "0 0 0 1").replace("Cfg 0 2 16", "Cfg 1 2 16")
    )
    assert (config.tx, config.lanes, config.iq_order) == ((2, 4), 4, "iq")


def test_two_transmitters_on_an_unnamed_board_need_its_name(read):
    text = CFG.partition("\n")[2].replace("frameCfg 0 2", "frameCfg 0 1")
    with pytest.raises(InputError, match="--board"):
        read(text)
    assert read(text, board="xwr16xx").azimuth_row.size == 8
    assert read(text, board="xwr18xx").azimuth_row.size == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("xWR18xx", "xWR18xx_AOP", "layout of xWR18xx_AOP is not known"),
        ("xWR18xx", "xWR16xx", "TX3"),
        ("frameCfg 0 2", "frameCfg 0 3", "chirp 3"),
        ("frameCfg", "advFrameCfg", "line 10: advFrameCfg is not supported"),
        ("0 0 0 0 0 4", "0 0 0 0 0 5", "one transmitter"),
        ("0 0 0 0 0 4", "0 0 0 9 0 4", "share one profile"),
        ("256 5000 0 0 30", "256", "line 6: profileCfg needs"),
        ("256 5000", "256 2000", "longer than the chirp period"),
        ("adcCfg 2 1", "adcCfg 2 0", "complex"),
        ("channelCfg", "%", "no channelCfg"),
    ],
)
def test_a_wrong_ti_configuration_is_explained(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(CFG.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("= 77", "= 77e9", "start_frequency_ghz must be a number from"),
        ("= 77", '= "77"', "start_frequency_ghz must be a number from"),
        ("slope_mhz_per_us", "slope", "unknown setting 'slope'"),
        ("tx = [0, 4]", "", "missing settings: tx"),
        ("tx = [0, 4]", "tx = 2", "tx must be a list"),
        ("tx = [0, 4]", "tx = [0, 4]\ntx_height = [0]", "one entry for each"),
        ("tx = [0, 4]", "tx = [0, 4", "radar.toml"),
    ],
)
def test_a_wrong_toml_file_is_explained(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(TOML.replace(old, new), ".toml")


WORDS = st.sampled_from(["", "0", "-1", "2", "0.5", "1e30", "9" * 400, "nan", "inf", "x", "[]", "[[1]]", "true", "\n"])


@settings(max_examples=200, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([(CFG, ".cfg"), (TOML, ".toml")]), st.dictionaries(st.integers(0, 70), WORDS, max_size=3))
def test_any_edit_gives_a_usable_radar_or_a_reason(read, file, edits):
    words = file[0].replace("\n", " \n ").split(" ")
    for place, word in edits.items():
        words[place % len(words)] = word
    try:
        config = read(" ".join(words), file[1])
    except InputError as error:
        assert isinstance(error.__cause__, InputError) or "TOML" in type(error.__cause__).__name__
    else:
        assert 0 < config.range_bin(64) < 1e12
        assert 0 < config.speed_bin(64, 8) < 1e12


def test_a_position_too_large_for_a_float_is_refused(read):
    with pytest.raises(InputError, match="tx must be a list"):
        read(TOML.replace("[0, 4]", f"[0, {'9' * 400}]"), ".toml")
