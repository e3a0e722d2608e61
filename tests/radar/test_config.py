import json

import numpy as np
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
    assert config.positions(256)[config.azimuth_row].tolist() == pytest.approx(
        [k * 1.9e-3 / config.wavelength(256) for k in range(8)]
    )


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
        ("xWR18xx", "AWR2944", "layout of AWR2944 is not known"),
        ("channelCfg 15", "channelCfg 0", "four receivers"),
        ("sensorStart", "antGeometry0 0 -1", "one entry each"),
        ("sensorStart", "antPhaseRot 1 0", "1 or -1"),
        ("sensorStart", "antPhaseRot 1 -1", "2 entries for 12"),
        ("sensorStart", "compRangeBiasAndRxChanPhase 0" + " 1 0" * 5, "8 numbers for each"),
        ("sensorStart", "compRangeBiasAndRxChanPhase 0" + " 0 0" + " 1 0" * 11, "lacks a gain"),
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
        ("tx = [0, 4]", "tx = [0, 4]\ngains = [1, 1]", "gains must list 8"),
        ("tx = [0, 4]", "tx = [0]\ngains = [1, 1, 0, 1]", "none zero"),
        ("tx = [0, 4]", "tx = [0, 4]\nnotes = []", "unknown setting 'notes'"),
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


SIXTY = CFG.replace("xWR18xx", "xWR68xx").replace("Cfg 0 77", "Cfg 0 60")
ODS_ACROSS, ODS_UP = [0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3], [0, 1, 1, 0, 0, 1, 1, 0, 2, 3, 3, 2]


def command(name, values):
    return f"{name} {' '.join(map(str, values))}\n"


def geometry(across, up):
    return command("antGeometry0", -np.array(across)) + command("antGeometry1", -np.array(up))


def calibration(factors, bias=0):
    return command("compRangeBiasAndRxChanPhase", [bias, *np.array(factors, complex).view(float)])


def test_stated_places_and_signs_give_the_board_with_its_pitch(read):
    config = read(SIXTY + geometry(ODS_ACROSS, ODS_UP) + command("antPhaseRot", [1, -1, -1, 1] * 3))
    assert config.places(256) * config.wavelength(256) == pytest.approx(2.5e-3 * np.transpose([ODS_ACROSS, ODS_UP]))
    assert config.channel_gains.tolist() == [1, -1, -1, 1] * 3
    assert config == read(SIXTY, board="IWR6843ISK-ODS")
    assert config.possible_boards is None


def test_a_known_table_follows_the_transmitters_that_are_fired(read):
    config = read(SIXTY.replace("frameCfg 0 2", "frameCfg 1 2") + geometry(ODS_ACROSS, ODS_UP))
    assert (config.tx, config.tx_height) == ((2, 2), (0, 2))


def test_a_board_of_ones_own(read):
    across, up = np.add.outer([0, 8, 1], [0, 2, 4, 6]).ravel(), np.repeat([0, 0, 3], 4)
    assert read(SIXTY + geometry(across, up)).places(256) == pytest.approx(np.transpose([across, up]) / 2)
    across[-1] += 1
    with pytest.raises(InputError, match="not sums"):
        read(SIXTY + geometry(across, up))


@pytest.mark.parametrize(
    ("signs", "board"),
    [([1, -1, -1, 1], "xwr68xx_ods"), ([1, -1, 1, -1], "xwr68xx_aop"), ([-1, 1, -1, 1], "xwr68xx_aop")],
)
def test_the_signs_of_the_calibration_line_give_the_board_away(read, signs, board):
    assert read(SIXTY + calibration(signs * 3)) == read(SIXTY, board=board) != read(SIXTY)
    measured = np.array(signs * 3) * np.exp(0.2j * np.arange(12))
    assert read(SIXTY + calibration(measured)).rx_height == read(SIXTY, board=board).rx_height


def test_the_calibration_line_goes_by_antenna_number_and_is_a_correction(read):
    factors = np.linspace(0.5, 1, 12) * np.exp(0.1j * np.arange(12))
    text = CFG.replace("0 0 2\n", "0 0 4\n", 1).replace("2 2 0 0 0 0 0 4", "2 2 0 0 0 0 0 2").replace("Cfg 15", "Cfg 9")
    config = read(text + calibration(factors, bias=0.07))
    assert config.channel_gains * factors[[0, 3, 8, 11, 4, 7]] == pytest.approx(np.ones(6))
    assert config.range_bias_m == 0.07


@pytest.mark.parametrize("stale", ["xWR14xx", "xWR16xx", "xWR68xx"])
def test_the_commands_overrule_a_stale_platform(read, stale):
    config = read(CFG.replace("xWR18xx", stale))
    assert config == read(CFG)
    assert stale in config.notes[0]


def test_a_named_board_must_have_the_transmitters(read):
    with pytest.raises(InputError, match="TX3"):
        read(CFG, board="xwr16xx")


def test_a_raised_antenna_has_the_shorter_path_to_an_echo_from_above(read):
    assert read(CFG).places(256)[4, 1] < 0 == read(CFG).places(256)[0, 1]


def test_gains_bias_sign_and_pitch_in_toml(read):
    text = TOML.replace("[0, 4]", "[0]") + "gains = [1, -1, [0, 2], 0.5]\nrange_bias_m = 0.1\nsign = -1\n"
    config = read(text + "spacing_mm = 2\nrx_height = [0, 0, 0, 1]", ".toml")
    assert (config.channel_gains.tolist(), config.range_bias_m) == ([1, -1, 2j, 0.5], 0.1)
    assert config.places(64)[3] * config.wavelength(64) == pytest.approx([-6e-3, 2e-3])


@pytest.mark.parametrize(
    ("antennas", "azimuth", "elevation"),
    [
        ("rx = [0, 1, 2, 3]", 90, 90),
        ("rx = [1, 3, 7]", 30, 90),
        ("rx = [0, 2, 5]", 90, 90),
        ("rx = [0, 1.5, 3]\nrx_height = [0, 2, 0]", 41.81, 30),
        ("rx = [0, 0]\nrx_height = [0, 2]", 90, 30),
    ],
)
def test_the_sector_ends_where_angles_turn_ambiguous(read, antennas, azimuth, elevation):
    config = read(TOML.replace("[0, 4]", "[0]").replace("rx = [0, 1, 2, 3]", antennas), ".toml")
    assert np.ravel(config.sector(64)) == pytest.approx([-azimuth, azimuth, -elevation, elevation], abs=0.01)


def studio(listed=list, loops=16, last=2, lanes="0x3"):
    profile = {"profileId": 0, "startFreqConst_GHz": 77, "idleTimeConst_usec": 20, "adcStartTimeConst_usec": 5}
    profile |= {"rampEndTime_usec": 60, "freqSlopeConst_MHz_usec": 40, "numAdcSamples": 256, "digOutSampleRate": 5000}
    zeros = ["profileId", "startFreqVar_MHz", "freqSlopeVar_KHz_usec", "idleTimeVar_usec", "adcStartTimeVar_usec"]
    chirps = [dict.fromkeys(zeros, 0) | {"chirpStartIdx": n, "chirpEndIdx": n, "txEnable": hex(2**n)} for n in range(3)]
    radio = {
        "rlChanCfg_t": {"rxChannelEn": "0xF"},
        "rlAdcOutCfg_t": {"fmt": {"b2AdcBits": 2, "b2AdcOutFmt": 1}},
        "rlProfiles": listed([{"rlProfileCfg_t": profile}]),
        "rlChirps": [{"rlChirpCfg_t": chirp} for chirp in chirps],
        "rlFrameCfg_t": {"chirpStartIdx": 0, "chirpEndIdx": last, "numLoops": loops, "framePeriodicity_msec": 100},
    }
    capture = {"rlDevDataFmtCfg_t": {"iqSwapSel": 1, "chInterleave": 0}, "rlDevLaneEnable_t": {"laneEn": lanes}}
    return json.dumps({"mmWaveDevices": listed([{"rfConfig": radio, "rawDataCaptureConfig": capture}])})


def test_a_studio_file_reads_as_the_same_commands_do(read):
    assert read(studio(), ".mmwave.json") == read(studio(listed=lambda one: one[0]), ".json") == read(CFG)
    assert read(studio(lanes="0xF"), ".json").lanes == 4
    config = read(studio(loops=1, last=3), ".json")
    assert (len(config.tx), config.spare_chirps) == (3, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "radar.json"),
        ("[]", "not laid out"),
        ('{"DCA1000Config": {}}', "no mmWaveDevices"),
        (studio(listed=lambda one: one * 4), "cascade"),
        (studio(last=3), "chirp 3"),
        (studio(lanes="many"), "laneEn must be a number"),
        (studio().replace('"rlChanCfg_t"', '"waveformType": "advancedFrameChirp", "rlChanCfg_t"'), "advanced frames"),
    ],
    ids=range(7),
)
def test_a_wrong_studio_file_is_explained(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, ".json")
