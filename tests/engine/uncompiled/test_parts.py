"""The noise, the fit and the score against dense linear algebra and brute force."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import toeplitz
from scipy.special import logsumexp

from sharpline.core.problem import COMPONENT, Problem
from sharpline.core.sampling import Sampling
from sharpline.engine import exchange, solver, state, whole
from sharpline.engine.model import autoregression, linear, noise
from sharpline.engine.model.score import LEVEL_RANGE, LOWEST_LEVEL, score
from sharpline.engine.model.space import on_line
from sharpline.engine.plans.plan import make_plan
from sharpline.engine.search import noise_fit, refine, scan
from sharpline.engine.search.edits import append
from sharpline.simulate import complex_noise

EVEN = np.arange(24.0)
UNEVEN = np.append(0, np.sort(np.random.default_rng(0).uniform(0, 24, 23)))
KINDS = pytest.mark.parametrize("real", [False, True])


def loaded(x, positions=EVEN):
    real, step = np.isrealobj(x), 1.0 if np.array_equal(positions, np.rint(positions)) else None
    domain = (0.0 if real else -0.5, 0.5)
    plan = make_plan(Problem(Sampling(positions, step, domain, domain, real)))
    s = solver.state_in(whole.allocate(plan, whole.DEFAULT_PRIOR))
    exchange.load(s, x[None] + 0j, np.zeros(3), np.empty(0, COMPONENT), np.zeros((12, 1)))
    return s


def data(real, size=24):
    x = complex_noise((size,), 1)
    return x.real if real else x


def whitener(s):
    noise.design(s)
    columns = []
    for m in range(s.settings.samples):
        wave = np.zeros_like(s.waves[0])
        wave[0, m] = 1
        noise.whiten(s, wave)
        columns.append((wave[0] + 1j * wave[1])[: s.settings.samples])
    return np.array(columns).T


def check_whitens(s, covariance):
    w = whitener(s)
    assert_allclose(w @ covariance @ w.conj().T, np.eye(len(w)), atol=1e-6)
    assert s.work.log_det == pytest.approx(np.linalg.slogdet(covariance)[1] * (0.5 if s.settings.is_real else 1))


@KINDS
@pytest.mark.parametrize("positions", [EVEN, UNEVEN])
def test_a_section_whitens_a_lorentzian_over_white_noise(real, positions):
    s = loaded(data(real), positions)
    noise_fit.add_section(s, 5.3, 2.0, 40.0, False)
    centre, log_width, log_drive = s.fit.noise[0].value[state.FIRST_SECTION :][:3]
    lag = np.subtract.outer(positions, positions) / s.settings.extent
    hump = np.exp(log_drive - log_width - np.pi * np.exp(log_width) * np.abs(lag) + 2j * np.pi * centre * lag)
    check_whitens(s, np.eye(24) + (hump.real if real else hump))


def test_an_autoregression_has_its_exact_likelihood_and_can_be_broadened():
    s = loaded(data(False))
    fitted = s.fit.noise[0]
    fitted.order, fitted.reflection[:3] = 3, [-0.8j, 0.5, 0.2 - 0.3j]
    autoregression.design_predictors(s)
    polynomial = np.append(1, s.work.predictor[3, :3])
    lags = np.fft.ifft(1 / np.abs(np.fft.fft(polynomial, 4096)) ** 2)[:24]
    check_whitens(s, toeplitz(lags, lags.conj()))
    autoregression.broaden(s, 1.0)
    autoregression.design_predictors(s)
    moved = np.roots(np.append(1, s.work.predictor[3, :3]))
    assert_allclose(np.sort(moved), np.sort(np.roots(polynomial) * np.exp(-np.pi / 24)), atol=1e-9)


def atoms(s, positions):
    t = positions / s.settings.extent
    bend = t * (t - (positions[-1] + 1 if s.settings.is_even else s.settings.extent) / s.settings.extent) / 2
    return np.array(
        [np.exp(2j * np.pi * (u * t + c * bend) - d * t) for u, d, c, *_ in s.fit.parts[: s.fit.count]["theta"]]
    ).T


def least_squares(s, x, positions):
    columns = atoms(s, positions)
    if np.isrealobj(x):
        columns = np.c_[columns.real, columns.imag, np.ones(len(x))]
    w = whitener(s)
    return np.sum(np.abs(w @ (x - columns @ np.linalg.lstsq(w @ columns, w @ x)[0])) ** 2)


@KINDS
@pytest.mark.parametrize(("positions", "coloured"), [(EVEN, False), (EVEN, True), (UNEVEN, True)])
def test_the_residual_and_its_gradient_are_those_of_least_squares(real, positions, coloured):
    x = data(real)
    s = loaded(x, positions)
    for location, *shape in [(3.2, 0, 0), (3.9, 0, 0), (7.5, 2.0, 0), (10.1, 0, 1.5)]:
        append(s, on_line(location), *shape, False)
    if coloured:
        noise_fit.add_section(s, 0.0, 3.0, 20.0, True)
    s.work.ridge = 0.0
    linear.evaluate(s)
    refine.linearise(s)
    assert s.fit.rss == pytest.approx(least_squares(s, x, positions))
    for p in range(s.work.parameters):
        theta, d, sides = s.fit.parts[s.work.owner[p]].theta, s.work.dimension[p], []
        for change in (1e-5, -2e-5, 1e-5):
            theta[d] += change
            sides.append(least_squares(s, x, positions))
        assert -2 * s.work.gradient[p] == pytest.approx((sides[0] - sides[1]) / 2e-5, rel=1e-4, abs=1e-6)


@KINDS
def test_the_closed_form_equals_the_sums(real):
    s = loaded(data(real))
    for location in (1.3, 1.45, 7.0, 11.6):
        append(s, on_line(location), 0, 0, False)
    s.work.ridge = 0.0
    linear.evaluate(s)
    slots = s.settings.trend_slots + np.arange(4)
    assert s.work.has_slopes[np.ix_(slots, slots)].all()
    for i in slots:
        for j in slots[slots <= i]:
            slope_i, slope_j = (linear.slope_wave(s.settings, slot, state.LOCATION) for slot in (i, j))
            for a, b in [(i, j), (i, slope_j), (j, slope_i), (slope_i, slope_j)]:
                assert_allclose(s.work.gram[a, b], linear.column_products(s.waves[a], s.waves[b], real), atol=1e-10)


def test_the_scan_of_few_real_samples_is_the_gain_of_least_squares():
    x = data(True)
    s = loaded(x, UNEVEN)
    linear.evaluate(s)
    scan.scan(s, s.settings.residual_at, 0.0, 0.0)
    gains = []
    for cell in (cells := np.arange(8, s.settings.cells, 5)):
        s.fit.count, s.fit.parts[0].theta = 1, (cell * s.settings.cell_width, 0, 0, 0, 0, 0)
        gains.append(s.fit.rss - least_squares(s, x, UNEVEN))
    assert_allclose(s.power[state.GAIN, cells + 1] * s.fit.variance, gains, atol=0.06 * max(gains))


@pytest.mark.parametrize("amplitude", [0.8, 3.0, 30.0])
def test_the_score_of_a_line_is_its_bayes_factor(amplitude):
    """Integrated by brute force over its location and level, and in closed form over the rest."""
    positions = np.arange(48.0)
    x = amplitude * np.exp(0.4j * np.pi * positions) + complex_noise((48,), 2)
    s = loaded(x, positions)
    beliefs = []
    for count in (0, 1):
        if count:
            append(s, on_line(9.6), 0, 0, False)
        refine.refine(s, refine.FINE, np.inf)
        score(s)
        beliefs.append(s.fit.belief)

    bins, log_level = np.linspace(8.6, 10.6, 20001), np.linspace(0, 16, 321)[:, None]
    share = np.abs(np.exp(-2j * np.pi * np.outer(bins, positions) / 48) @ x) ** 2 / (48 * np.vdot(x, x).real)
    level = LOWEST_LEVEL * np.exp(log_level)
    log_prior = -np.log(LEVEL_RANGE * (1 + log_level / LEVEL_RANGE) ** 2) + np.log(s.prior.first / 48)
    integrand = log_prior - np.log1p(level) - 48 * np.log1p(-share * level / (1 + level))
    assert beliefs[0] - beliefs[1] == pytest.approx(logsumexp(integrand) + np.log(1e-4 * 0.05), abs=0.5)
